#pragma once

#include "core/source/polynomial.h"
#include "core/technique/technique.h"

#include <set>

// The analyses in this folder decline by throwing an Obstacle.
namespace leeway::perforating {

[[noreturn]] void decline(const Syntax& syntax, NodeId at, std::string reason);

/// One launch of a kernel, at one of the workload's sizes.
struct Sample {
    const LaunchStep* launch = nullptr;
    const KernelSignature* signature = nullptr;
    const JobBuffer* buffer = nullptr; ///< What it perforates.
    const Job* job = nullptr;
    std::vector<double> variables; ///< Of the job's steps. Without them, what depends on one is not known.
};

/// An element of a perforated buffer, or a member of one.
struct Place {
    NameId base = 0;    ///< The kernel's parameter.
    Polynomial index;   ///< Its variables are parameters, built-ins and the counters of loops around it.
    std::string member; ///< `.x`

    bool operator==(const Place&) const = default;
};

struct Store {
    NodeId statement = 0;
    Place place;
};

/// An instance of a kernel that writes buffers which are to be perforated.
struct Writer {
    const SourceModel* source = nullptr;
    InstanceId instance = 0;
    std::vector<Sample> samples;   ///< Those at the `[params]` size first.
    std::set<std::string> buffers; ///< All that it may be given for those parameters.
    std::uint32_t position = 0;    ///< Of the first such parameter.
    /// How many of the buffer's numbers are one element to the kernel: 4 for a `float4`.
    std::uint64_t lanes = 1;
    std::vector<Store> stores; ///< In source order.
    std::set<NodeId> reads;    ///< Of those buffers. Each is of an element that a store writes.

    [[nodiscard]] const Syntax& syntax() const { return *source->syntax; }
    [[nodiscard]] FunctionId function() const { return syntax().instances[instance].function; }
    [[nodiscard]] NodeId body() const { return syntax().instances[instance].body; }
    [[nodiscard]] const std::vector<NameId>& parameters() const { return syntax().instances[instance].parameters; }
    /// Whether a parameter can be named anywhere in the body, and has the value that it was passed.
    [[nodiscard]] bool isSteady(NameId parameter) const;
};

/// The kernels that write some buffers, or those that they swap with, and all other instances of their templates.
[[nodiscard]] std::vector<Writer> writersOf(std::span<const std::string> buffers, const Facts& facts);

} // namespace leeway::perforating
