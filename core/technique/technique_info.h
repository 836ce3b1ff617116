#pragma once

#include "core/support/error.h"

#include <optional>
#include <string>
#include <vector>

namespace leeway {

/// One key of a technique: a word from a list or, where `most` is set, a whole number. Where both will do, the list
/// has the one word, and then the usual numbers.
struct OptionSpec {
    std::string key;
    std::string help;
    std::vector<std::string> words;
    int least = 0;
    int most = 0;
    std::optional<std::string> byDefault; ///< Absent if the user must give it.
    /// If set, the value is free text, and `words` are examples. This gives the text as a plan spells it, or its fault.
    Result<std::string> (*checkText)(std::string_view) = nullptr;
    /// An earlier key and its value, without which this key means nothing and is left out of a plan.
    std::optional<std::pair<std::string, std::string>> onlyWith;
};

/// What the window and the command line need to present a technique.
struct TechniqueInfo {
    std::string name;
    std::string summary;
    std::vector<OptionSpec> options;
    /// The sites of one choice act together, so toggling another site joins the choice with the same options.
    bool groupsSites = false;
    /// Its patches change the types or the grid that kernels are launched with, and so the host code too.
    bool changesInterface = false;
};

/// A technique's answer about one site of a kind that it deals with.
struct Offer {
    std::string technique;
    std::optional<std::string> declined; ///< Why not.
    /// `KEY=VALUE` settings to start from, where the defaults would not do for this site: `to=f32`, `rescale=false`.
    std::vector<std::pair<std::string, std::string>> suggested;
    bool isAdvisable = true; ///< If not, it works but is likely to ruin the output, and is not suggested to the user.
};

} // namespace leeway
