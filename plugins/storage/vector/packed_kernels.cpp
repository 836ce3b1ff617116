#include "plugins/storage/vector/packed_kernels.h"

#include "core/technique/buffer_pointers.h"
#include "core/technique/job_steps.h"
#include "core/technique/launch/stored_edits.h"
#include "plugins/storage/vector/packed_body.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace leeway::packing {

namespace {

constexpr DeviceHeader vectorHeader{
    "leeway_vector.cuh",
#include "leeway_vector.cuh.inc"
};

std::set<FunctionId> kernelsUsing(std::span<const std::string> buffers, const Facts& facts) {
    std::set<FunctionId> kernels;
    for (const std::string& buffer : buffers)
        for (const BufferPointers& reach : pointersTo(buffer, facts))
            for (FunctionId id = 0; id < facts.source.functions.size(); ++id)
                if (facts.source.functions[id].isKernelNamed(reach.kernel))
                    kernels.insert(id);
    return kernels;
}

std::optional<Obstacle> obstacleInBlocks(const Function& kernel, const Job& job, int lanes) {
    for (const LaunchStep* launch : actionsOf<LaunchStep>(job.steps)) {
        const Expression& width = launch->block[0];
        if (!kernel.isKernelNamed(launch->kernel))
            continue;
        if (width.varies())
            return Obstacle{kernel.where, "the width of its blocks changes while the workload runs"};
        if (std::fmod(evaluate(width), lanes) != 0)
            return Obstacle{kernel.where, fmt::format("its blocks are {} threads wide, which is no multiple of {}",
                                                      evaluate(width), lanes)};
    }
    return std::nullopt;
}

/// The one body that suits all of a kernel's instances.
std::variant<Code, Obstacle> bodyOf(FunctionId kernel, const Facts& facts, int lanes,
                                    std::optional<ScalarType> format) {
    const Function& function = facts.source.functions[kernel];
    if (auto obstacle = obstacleInBlocks(function, *facts.job, lanes))
        return std::move(*obstacle);
    std::optional<Code> common;
    const std::vector<Syntax::Instance>& instances = facts.source.syntax->instances;
    for (InstanceId instance = 0; instance < instances.size(); ++instance) {
        if (instances[instance].function != kernel)
            continue;
        auto body = packedBody(facts.source, instance, lanes, format);
        if (std::holds_alternative<Obstacle>(body))
            return body;
        if (common && *common != std::get<Code>(body))
            return Obstacle{function.where, "the instances of its template would each need another body"};
        common = std::get<Code>(std::move(body));
    }
    return std::move(*common);
}

/// A block of another width than a multiple gets none, so that its launch fails and does not skip elements.
ShapeChange narrowed(FunctionId kernel, int lanes) {
    ShapeChange shape{kernel};
    const Extent width = Extent::block(0);
    shape.block[0] = width / lanes * (width / lanes * lanes / width);
    return shape;
}

} // namespace

Result<void> packKernels(const Facts& facts, std::span<const std::string> buffers, StoredType stored, int lanes,
                         Form& form) {
    std::optional<ScalarType> format;
    if (stored == StoredType::F16 || stored == StoredType::BF16)
        format = carrierOf(stored);
    LaunchChange change;
    std::vector<std::string> packed;
    std::optional<Failure> firstRefusal;
    for (const FunctionId id : kernelsUsing(buffers, facts)) {
        const std::string& name = facts.source.functions[id].name;
        auto body = bodyOf(id, facts, lanes, format);
        if (const auto* obstacle = std::get_if<Obstacle>(&body)) {
            form.remarks.push_back(fmt::format("'{}' keeps one element for each thread: {} (line {})", name,
                                               obstacle->reason, obstacle->where.line));
            if (!firstRefusal)
                firstRefusal = badInput(obstacle->where,
                                        fmt::format("vector={} does not suit '{}': {}", lanes, name, obstacle->reason),
                                        "vector=1 changes only how the buffer is stored");
            continue;
        }
        form.rewrites.emplace_back(ReplaceBody{id, std::get<Code>(std::move(body)), true});
        change.shapes.push_back(narrowed(id, lanes));
        packed.push_back("'" + name + "'");
    }
    if (change.empty())
        return firstRefusal.value_or(badInput(
            {}, fmt::format("vector={} needs a kernel that takes '{}' as a parameter", lanes, buffers.front())));
    form.remarks.push_back(fmt::format(
        "each thread of {} takes {} elements{}; blocks must be launched with a width that is a multiple of {}",
        fmt::join(packed, ", "), lanes,
        format ? fmt::format(", and adds and multiplies in {} what it loads from any buffer", nameOf(*format)) : "",
        lanes));
    form.rewrites.emplace_back(std::move(change));
    form.headers = {storageHeaders().front(), vectorHeader};
    return {};
}

} // namespace leeway::packing
