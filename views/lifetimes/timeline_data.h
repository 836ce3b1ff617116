#pragma once

#include "views/lifetimes/alignment.h"
#include "views/state/held_registers.h"

#include <QString>

namespace leeway::views {

/// How many registers something holds after each instruction.
struct Track {
    struct Run {
        int begin = 0;
        int end = 0; ///< Excluded.
        double registers = 0;
    };
    std::vector<Run> runs; ///< Sorted and disjoint.
    double most = 0;
    double area = 0;

    [[nodiscard]] double at(int instruction) const;
};

/// What the timeline paints, worked out once.
struct TimelineData {
    /// A variable, or the variables that share merged words, opens into registers. The values without a name are in
    /// three groups, which open into expressions and those into registers.
    struct Row {
        Holder::Kind kind = Holder::Kind::Variable;
        QString key; ///< The same in every variant.
        QString label;
        QString detail;
        std::vector<Holder> holders;              ///< None for a group.
        const HeldCode::Tenure* tenure = nullptr; ///< Of a register's row.
        Track track;
        std::vector<Track> exact; ///< In an overlay, the baseline's: one for each variable of a merged row.
        std::vector<int> writes;
        std::vector<int> reads;
        int depth = 0;
        std::vector<int> children;

        [[nodiscard]] bool has(const std::string& site) const;
    };

    SharedRegisters kernel;
    const HeldCode* code = nullptr;
    SharedRegisters exactKernel; ///< Null unless the baseline is laid over a variant.
    const HeldCode* exactCode = nullptr;
    Alignment alignment;

    std::vector<Row> rows;
    std::vector<int> roots;
    std::vector<LoopBand> loops;
    int peak = 0;
    int allocated = 0;
    int scale = 1; ///< The count at the top of the pressure curve.

    /// The baseline's instruction that corresponds to one of the variant's. The two peaks correspond.
    [[nodiscard]] int exactInstructionAt(int instruction) const;
};

enum class Level { Best, Ptx };

/// `exact` may be null.
[[nodiscard]] TimelineData prepareTimeline(SharedRegisters kernel, SharedRegisters exact, Level level);

/// `24`, `24½`.
[[nodiscard]] QString registersText(double registers);

} // namespace leeway::views
