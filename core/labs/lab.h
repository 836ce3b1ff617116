#pragma once

#include "core/technique/plan.h"
#include "core/workload/formula.h"

#include <array>
#include <filesystem>

// A guided lab, as its file has it. See docs/labs.md.
namespace leeway::labs {

inline constexpr std::string_view labSuffix = ".lab.toml";

/// The panels that a step can show, by their names in the window.
inline constexpr std::array<std::string_view, 23> panelNames{
    "Sites",  "Variants",  "Source",     "Patch",       "PTX",       "SASS",   "CFG",       "Lifetimes",
    "Output", "Histogram", "Iterations", "By variable", "Occupancy", "Time",   "Trade-off", "Limits",
    "Memory", "Reuse",     "Transit",    "Roofline",    "Monitor",   "Faults", "Notes"};

/// Markdown, in which each `{{formula}}` stands for its value.
struct Prose {
    struct Part {
        std::string text;
        std::optional<Formula> value; ///< It follows the text.
    };
    std::string source;
    std::vector<Part> parts;
};

/// What a step runs on.
struct Setup {
    std::filesystem::path workload;    ///< Absolute.
    std::vector<std::string> settings; ///< The `NAME=VALUE` texts of `--set`.
    std::string card;

    bool operator==(const Setup&) const = default;
};

/// One thing that must be true of a variant. A pattern is a choice that may leave out its sites, and any of its keys.
struct Goal {
    enum class Kind {
        Uses,  ///< The plan has each pattern.
        Only,  ///< The plan has nothing but the patterns.
        Holds, ///< The condition is true.
    };
    Kind kind = Kind::Holds;
    std::vector<Choice> patterns;
    Formula condition;
    Prose says;
    Location where;
};

struct Question {
    enum class Kind { Number, Choice, Written };
    /// One of the choices, or a wrong number that is to be expected.
    struct Reply {
        std::string text;
        Formula value; ///< Of a choice, whether it is right.
        Prose why;
    };
    Kind kind = Kind::Written;
    Prose ask;
    /// It is asked before the goals are met, takes any answer once, and is marked afterwards.
    bool isPrediction = false;
    Formula answer;
    std::string unit;
    std::optional<double> tolerance; ///< As a fraction of the answer.
    std::vector<Reply> replies;
    Prose why; ///< Shown once it is answered. Of a written one, the model answer.
    Location where;
};

struct Step {
    std::string title; ///< Unique in its lab.
    std::string name;  ///< By which later steps know its figures. May be empty.
    Setup setup;
    std::string panel; ///< Empty, or one of `panelNames`.
    std::string site;  ///< What the `site_` figures are about.
    Prose text;
    std::vector<Prose> hints;
    std::vector<Goal> goals; ///< One variant must meet them all.
    std::vector<Question> questions;
    Prose afterwards;
    std::optional<Plan> solution;
    std::vector<Formula> claims;   ///< What the text says of the solution's figures.
    std::vector<std::size_t> uses; ///< The figures that any formula takes from this step, by their index.
    Location where;
};

/// What one variable of a lab's formulas stands for.
struct Variable {
    std::size_t figure = 0;
    bool ofExact = false;
    std::optional<std::size_t> step; ///< Absent for the step that the formula is in.
};

struct Lab {
    std::filesystem::path path;
    std::string title;
    std::string summary;
    std::vector<Step> steps; ///< At least one.
    std::vector<Variable> variables;
};

[[nodiscard]] bool isLabPath(const std::filesystem::path& path);

/// Checks all that can be checked without running anything.
[[nodiscard]] Result<Lab> readLab(const std::filesystem::path& path);

} // namespace leeway::labs
