#pragma once

#include "core/workload/search/search_sections.h"
#include "core/workload/sections.h"

namespace leeway {

struct UnseenSpec {
    std::string name;
    Location where;
    std::vector<std::string> settings;
    std::vector<BufferSpec> buffers; ///< In place of those of the same names.
};

struct SearchSections {
    // What the workload was read from, so that it can be read again with other params.
    std::string text;
    std::vector<std::string> settings;

    std::vector<Tunable> tunables;
    std::vector<Formula> conditions;
    std::vector<UnseenSpec> unseen;
};

/// The document has all its other sections.
[[nodiscard]] Result<std::shared_ptr<const SearchSections>> readSearchSections(const TomlNode& root, const Scope& scope,
                                                                               const WorkloadDocument& document,
                                                                               std::string_view text,
                                                                               std::span<const std::string> settings);

} // namespace leeway
