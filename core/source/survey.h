#pragma once

#include "core/source/parse.h"

#include <array>

namespace leeway {

/// A number in host code, as far as its text tells. Nothing is run to find it.
struct HostValue {
    enum class Kind {
        Unknown,
        Number,
        Variable, ///< `text` is its name. Its operand, if it has one, is the value that it was last given.
        /// `text` of the operands: an operator, `?`, `min`, `max`, `ceil`, `floor`, `sqrt`, or `ratio` for the
        /// division of real numbers.
        Operation,
    };
    Kind kind = Kind::Unknown;
    double number = 0;
    std::string text;
    std::uint32_t variable = 0; ///< Tells variables of one name apart.
    std::vector<HostValue> operands;
};

struct SurveyedLaunch {
    Location where;
    std::array<HostValue, 3> grid;
    std::array<HostValue, 3> block;
    HostValue sharedBytes;
    std::map<std::string, HostValue> arguments; ///< By position, and then by member: `2`, `3.width`.
};

/// A `__constant__` or `__device__` variable with no initialiser.
struct SurveyedSymbol {
    Parameter pointer; ///< Named as a workload names it.
    Location where;
    std::vector<std::uint64_t> extents;
    std::map<std::string, HostValue> values; ///< What the host copies to it, by member: empty, or `.width`.
};

/// A kernel, or an instance of a template.
struct SurveyedKernel {
    std::string name; ///< As a workload names it.
    Location where;
    int lineCount = 0;
    bool argumentsAreGuessed = false;     ///< It is a template of which the source makes no instance.
    std::uint32_t mostThreads = 0;        ///< From `__launch_bounds__`; 0 without.
    std::optional<SurveyedLaunch> launch; ///< The first.
    std::vector<SurveyedSymbol> symbols;  ///< Those that it reaches.
};

/// What a source offers, before any workload names a part of it.
struct Survey {
    std::vector<SurveyedKernel> kernels;
    /// Folders nearby that hold headers which were missing, relative to the request's folder.
    std::vector<std::string> foundFolders;
};

struct SurveyRequest {
    ParseRequest source; ///< It names no kernels or symbols.
};

/// Like `parseSource`, this is in the library that only the compile worker links.
[[nodiscard]] Result<Survey> surveySource(const SurveyRequest& request);

} // namespace leeway
