#pragma once

#include "core/source/span.h"
#include "core/technique/launch/extent.h"
#include "core/technique/launch/stored_format.h"

namespace leeway {

/// Buffers that are held in another type than the workload declares. Those that swap or are copied to each other must
/// be changed alike.
struct StoredBuffers {
    std::vector<std::string> names; ///< In the workload.
    StoredFormat format;
    /// The kernels' and helpers' pointers to them, among `HostCode::holders`. These are given the new element type.
    std::vector<std::uint32_t> holders;

    bool operator==(const StoredBuffers&) const = default;
};

/// An `int` that a kernel takes before its own parameters.
struct AddedParameter {
    std::string name;
    Extent value = 0;

    bool operator==(const AddedParameter&) const = default;
};

/// A new kernel that is launched after each launch of another, with that one's old grid and block. It is defined
/// beside it, with the same template parameters and parameters, added ones included.
struct FollowingKernel {
    std::string name;    ///< Without a scope.
    std::string purpose; ///< A sentence for its comment.
    std::string body;    ///< In braces.

    bool operator==(const FollowingKernel&) const = default;
};

/// Another grid and block, more arguments, or a second kernel, for every launch of a kernel. Only one choice may set
/// them.
struct ShapeChange {
    FunctionId kernel = 0;
    std::array<Extent, 3> grid{Extent::grid(0), Extent::grid(1), Extent::grid(2)};
    std::array<Extent, 3> block{Extent::block(0), Extent::block(1), Extent::block(2)};
    std::vector<AddedParameter> parameters;
    std::optional<FollowingKernel> follower;
    std::string caveat; ///< A sentence for whoever applies the patch, if it holds only for some launches.

    bool operator==(const ShapeChange&) const = default;
};

/// A change of the kernels' interface, from which both the job and the patch's host code are made.
struct LaunchChange {
    std::vector<StoredBuffers> buffers;
    std::vector<ShapeChange> shapes;

    [[nodiscard]] bool empty() const { return buffers.empty() && shapes.empty(); }
    /// Null for a buffer that stays as it is declared.
    [[nodiscard]] const StoredFormat* formatOf(std::string_view buffer) const;
    [[nodiscard]] const ShapeChange* shapeOf(FunctionId kernel) const;
    bool operator==(const LaunchChange&) const = default;
};

} // namespace leeway
