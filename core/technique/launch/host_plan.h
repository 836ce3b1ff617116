#pragma once

#include "core/technique/launch/stored_edits.h"

namespace leeway {

/// Which of the host's pointers take a stored type along with the kernels' parameters that they are passed to.
struct HostPlan {
    /// An argument through which such a pointer goes to a parameter that keeps its declared type.
    struct Lent {
        const HostLaunch* launch = nullptr;
        Span argument;
    };

    HolderFormats followed;
    std::vector<Lent> lent;
    /// The changed parameters of kernels whose arguments stay in the declared type, each with the reason. There is
    /// none if the source has no launch of the kernel.
    std::map<HolderId, std::optional<Obstacle>> converted;
};

/// Pointers change together or not at all, so one use that cannot be followed leaves all that it is tied to alone.
[[nodiscard]] HostPlan planHostCode(const HolderFormats& deviceHolders, const SourceModel& source);

/// The holder that is a parameter of one of the model's functions, if it points at numbers or vectors.
[[nodiscard]] std::optional<HolderId> parameterHolder(FunctionId function, std::size_t position, const HostCode& host);

} // namespace leeway
