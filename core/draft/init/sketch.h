#pragma once

#include "core/draft/init/sizes.h"
#include "core/source/survey.h"

#include <set>

namespace leeway::draft {

/// One way to guess. The drafter tries others when a sketch cannot be mended.
struct Approach {
    bool followsHost = true;
    std::int64_t threads = 0;    ///< In a block that the host does not give; 0 to judge by the kernel.
    double mostSize = 1 << 24;   ///< Of any param that is a size.
    std::int64_t plainValue = 1; ///< Of an integer or a `bool` of which nothing is known.
};

struct SketchedParam {
    std::string name;
    double value = 0;
    std::optional<double> hostValue;
    bool isReal = false;
    bool isSize = false; ///< It can be scaled.
    std::string guess;
    std::optional<double> timingValue;
};

/// Something that a kernel is given: a parameter, a symbol, or a member of one.
struct Input {
    enum class Kind { Integer, Real, Truth, Pointer, Texture, Array };
    Kind kind = Kind::Integer;
    Atom atom;
    std::string name; ///< Free to use in the workload.
    const Parameter* parameter = nullptr;
    const SurveyedSymbol* symbol = nullptr;
    const HostValue* host = nullptr;
    Polynomial value; ///< Of a number or a `bool`.
};

/// The integers that a buffer, or a field of its structs, may hold.
struct IntegerRange {
    enum class Use { Index, Count, RangeStart };
    Use use = Use::Index;
    Polynomial limit; ///< Excluded.
};

struct SketchedBuffer {
    Input input;
    ScalarType type = ScalarType::F32;
    const Parameter* structType = nullptr;
    std::vector<Polynomial> shape;
    Polynomial margin; ///< Elements before the one that the kernel is given.
    std::string shapeGuess;
    bool isRead = false;
    bool isOutput = false;
    bool matchesNonFinite = false;
    std::map<std::string, IntegerRange> ranges; ///< By field; by an empty name without structs.
    std::optional<Texture> texture;

    [[nodiscard]] Polynomial elements() const;
    [[nodiscard]] std::int64_t elementBytes() const;
};

/// A workload for one kernel, in a form that can still be scaled and mended.
struct Sketch {
    /// Each is tamer than the one before.
    enum class Data { Varied, Narrow, Flat };

    std::vector<SketchedParam> params;
    std::vector<Input> inputs;
    std::vector<SketchedBuffer> buffers;
    std::array<Polynomial, 3> grid{1, 1, 1};
    std::array<std::int64_t, 3> block{1, 1, 1};
    std::optional<Polynomial> sharedBytes;
    Note gridNote;
    Note blockNote;
    Note sharedNote;
    Data integers = Data::Varied;
    Data reals = Data::Varied;

    Polynomial work; ///< Roughly, the nodes of the source that all threads run.
    /// Sizes that must not pass a number, as an index into an array of a fixed size.
    std::vector<std::pair<Polynomial, double>> limits;
    std::set<std::string> names; ///< Those that are taken.

    [[nodiscard]] Numbers numbers() const;
    [[nodiscard]] SketchedParam& param(const std::string& name);
    [[nodiscard]] Polynomial threads() const;
    [[nodiscard]] Polynomial bytes() const;
    /// A name like `wanted` that a workload can use and this one does not.
    [[nodiscard]] std::string takeName(const std::string& wanted);
};

/// The kernel to draft for: the model's only one. A sketch refers to both.
struct Subject {
    const SourceModel& source;
    const SurveyedKernel& kernel;
};

[[nodiscard]] Sketch sketchOf(const Subject& subject, const Approach& approach);
/// Fills in all but the heading, the source and the options.
[[nodiscard]] Draft draftOf(const Sketch& sketch, const Subject& subject);

} // namespace leeway::draft
