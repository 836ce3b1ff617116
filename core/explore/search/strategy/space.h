#pragma once

#include "core/technique/plan.h"

#include <optional>

namespace leeway::search {

using MoveId = std::uint32_t;

/// A plan of a space: its moves in rising order, and at most one of each knob.
using Point = std::vector<MoveId>;

/// What a move is expected to do before anything has run. Results soon outweigh it.
struct Guess {
    double promise = 0.1;     ///< The logarithm of its speed-up, if what it saves is all that limits the kernel.
    double error = 0;         ///< 0 for an exact move.
    double errorSpread = 1.5; ///< Of the error's logarithm.
    double cost = 1;          ///< Of trying a plan that has it, against one that does not.
    bool skipsWork = false;
};

/// One setting of a knob.
struct Move {
    Plan choices; ///< One, but for a merge in two formats.
    std::size_t knob = 0;
    Guess guess;

    [[nodiscard]] std::string text() const { return choicesText(choices); }
};

/// One technique at one site. It is off unless a point has one of its moves.
struct Knob {
    std::string name;          ///< `perforate-loop:loop@14`.
    std::vector<MoveId> moves; ///< The first is tried alone, which gives the site's sensitivity.
    /// A knob for more code, this one's included. This one is tried only if that gains but costs too much error.
    std::optional<std::size_t> partOf;
};

/// The plans that a search chooses from: every combination of moves that does not conflict.
struct Space {
    Plan base; ///< What all of them start from.
    std::vector<Knob> knobs;
    std::vector<Move> moves;                     ///< Knob by knob.
    std::vector<std::string> groupingTechniques; ///< As `TechniqueInfo::groupsSites`.

    /// Nothing is added if there are no moves.
    std::optional<std::size_t> addKnob(std::string name, std::vector<Move> settings,
                                       std::optional<std::size_t> partOf = {});
    [[nodiscard]] Plan planOf(const Point& point) const;
    /// The point with a move, in place of any other of its knob.
    [[nodiscard]] Point with(Point point, MoveId move) const;
    /// Of the combinations, conflicts included.
    [[nodiscard]] double size() const;
};

} // namespace leeway::search
