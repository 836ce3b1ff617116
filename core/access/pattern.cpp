#include "core/access/pattern.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <tuple>

namespace leeway {

namespace {

std::string_view meaningOf(AccessPattern pattern, bool writes) {
    switch (pattern) {
    case AccessPattern::Element: return writes ? "each result is one element" : "one element for each result";
    case AccessPattern::Neighbourhood: return "a window for each result, which overlaps those of nearby results";
    case AccessPattern::Chunk:
        return writes ? "each thread has runs of several elements to itself"
                      : "several elements for each result, such as a row, and no sliding window";
    case AccessPattern::Full: return "the same elements for every result";
    case AccessPattern::Shared: return "several threads write to the same elements";
    }
    return {};
}

} // namespace

std::string_view nameOf(AccessPattern pattern) {
    return std::array{"element", "neighbourhood", "chunk", "full", "shared"}[static_cast<std::size_t>(pattern)];
}

std::vector<BufferAccess> checkedAgainst(std::vector<BufferAccess> fromSource, std::span<const BufferAccess> traced) {
    const auto keyOf = [](const BufferAccess& one) {
        return std::tie(one.buffer, one.kernel, one.stepLine, one.writes);
    };
    for (const BufferAccess& seen : traced) {
        const auto known = std::ranges::find_if(
            fromSource, [&](const BufferAccess& one) { return !one.traced && keyOf(one) == keyOf(seen); });
        if (known != fromSource.end())
            known->traced = seen.traced;
        else
            fromSource.emplace_back(seen).doubt = "the way from the kernel to the buffer cannot be followed";
    }
    std::vector<BufferAccess> distinct;
    for (const BufferAccess& access : fromSource) {
        const auto isAlike = [&](BufferAccess other) {
            other.stepLine = access.stepLine;
            return other == access;
        };
        if (std::ranges::none_of(distinct, isAlike))
            distinct.push_back(access);
    }
    return distinct;
}

std::vector<BufferAccess> accessesTo(std::string_view buffer, std::span<const BufferAccess> all) {
    std::vector<BufferAccess> found;
    std::ranges::copy_if(all, std::back_inserter(found), [&](const BufferAccess& one) { return one.buffer == buffer; });
    return found;
}

std::string basisOf(const BufferAccess& access) {
    if (access.isDisputed())
        return fmt::format("from the trace; the source disagrees, and gives {}", nameOf(*access.fromSource));
    if (access.fromSource)
        return access.traced ? "from the source, and the trace agrees" : "from the source, and no trace confirms it";
    return fmt::format("{}the source cannot tell, because {}", access.traced ? "from the trace of this input; " : "",
                       access.doubt);
}

std::string describe(const BufferAccess& access) {
    const std::string subject = fmt::format("'{}' {} it", access.kernel, access.writes ? "writes" : "reads");
    const std::optional<AccessPattern> pattern = access.pattern();
    if (!pattern)
        return fmt::format("How {} is not known: {}.", subject, basisOf(access));
    return fmt::format("{} in the {} pattern: {}. This is {}.", subject, nameOf(*pattern),
                       meaningOf(*pattern, access.writes), basisOf(access));
}

std::string summaryOf(std::span<const BufferAccess> accesses) {
    std::vector<std::string> sides;
    for (const bool writes : {false, true}) {
        std::vector<std::string> names;
        for (const BufferAccess& access : accesses) {
            const std::optional<AccessPattern> pattern = access.pattern();
            const std::string name =
                fmt::format("{}{}", pattern ? nameOf(*pattern) : "", !pattern || access.isDisputed() ? "?" : "");
            if (access.writes == writes && std::ranges::count(names, name) == 0)
                names.push_back(name);
        }
        if (!names.empty())
            sides.push_back(fmt::to_string(fmt::join(names, ", ")));
    }
    if (sides.size() == 2 && sides[0] == sides[1])
        sides.pop_back();
    return fmt::to_string(fmt::join(sides, " → "));
}

} // namespace leeway
