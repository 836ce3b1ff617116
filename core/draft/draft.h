#pragma once

#include "core/job/scalar.h"
#include "core/job/texture.h"

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

/// A workload that is yet to be written, as plain data. docs/workloads.md says what each key means.
namespace leeway::draft {

/// What is said beside an item. Either text may hold anything.
struct Note {
    std::string comment; ///< Goes above the item, a line for each of its own.
    std::string guess;   ///< If not empty, the item is marked as a guess, with this reason.

    [[nodiscard]] bool empty() const { return comment.empty() && guess.empty(); }
};

/// A number, a truth value or an expression. A number reads back with the same value; a NaN loses its payload.
struct Value {
    std::variant<std::int64_t, std::uint64_t, double, float, bool, std::string> held;

    Value() = default;
    template <std::signed_integral T>
    Value(T number) : held(static_cast<std::int64_t>(number)) {}
    template <std::unsigned_integral T>
    Value(T number) : held(static_cast<std::uint64_t>(number)) {}
    Value(bool truth) : held(truth) {}
    Value(double number) : held(number) {}
    Value(float number) : held(number) {} ///< Written with the few digits that an f32 needs.
    Value(std::string expression) : held(std::move(expression)) {}
    Value(const char* expression) : held(std::string(expression)) {}

    /// The value that these bytes hold.
    [[nodiscard]] static Value of(ScalarType type, const std::byte* bytes);
};

/// A param, an override in `[timing]`, or a define.
struct Named {
    std::string name;
    Value value;
    Note note;
};

struct Zeros {};
struct File {
    std::string path; ///< Relative to the workload's folder, or absolute.
};
struct Values {
    std::vector<Value> values;
    std::size_t perLine = 0; ///< 0 fills each line.
};
struct Fill {
    Value value;
};
struct Uniform {
    Value low;
    Value high;
};
struct Normal {
    Value mean;
    Value deviation;
};
struct Computed {
    std::string expression;
};
using Initialiser = std::variant<Zeros, File, Values, Fill, Uniform, Normal, Computed>;

/// A field of a buffer of structs.
struct Field {
    std::string path; ///< As `link.id`.
    Initialiser initialiser;
    std::optional<bool> output; ///< If absent, as the buffer.
    std::string metric;
    Note note;
};

struct Buffer {
    std::string name;
    ScalarType type = ScalarType::F32;
    std::string structName;   ///< If set, it holds these structs, and `type` does not count.
    std::vector<Value> shape; ///< Empty where the data gives it.
    Initialiser initialiser;
    std::vector<Field> fields;
    std::string symbol;
    bool output = false;
    std::string metric; ///< Empty for the default.
    bool matchNonFinite = false;
    Note note;
    Note typeNote;
    Note shapeNote;
    Note initialiserNote;
    Note outputNote;
};

struct Argument;

struct Null {};
struct Pointer {
    std::string buffer;
    std::optional<Value> offset;
    bool reinterpret = false;
};
struct TextureOf {
    std::string buffer;
    Texture settings; ///< Of `dimensions`, only whether it is 0 counts. The buffer's shape gives the extents.
};
/// A struct, if its items have names; else a list.
struct Members {
    std::vector<Argument> items;
};

struct Argument {
    std::variant<Value, Null, Pointer, TextureOf, Members> value;
    std::string field; ///< Its name in a struct.
    /// Goes beside the argument. The notes of a struct's members go there too, since a table takes one line.
    Note note;
};

struct Step;

struct Launch {
    std::string kernel;
    std::vector<Value> grid;
    std::vector<Value> block;
    std::optional<Value> sharedBytes;
    std::vector<Argument> arguments;
    Note gridNote;
    Note blockNote;
    Note sharedNote;
};
struct Repeat {
    Value count;
    std::string index;
    std::vector<Step> steps; ///< At least one.
};
struct Swap {
    std::string first;
    std::string second;
};
struct Copy {
    std::string from;
    std::string to;
};
struct FillBuffer {
    std::string buffer;
    Value value;
};
struct Read {
    std::string name;
    std::string buffer;
    std::vector<Value> at; ///< A flat index, or one for each axis.
    std::string field;
};

struct Step {
    std::variant<Launch, Repeat, Swap, Copy, FillBuffer, Read> action;
    Note note;
};

struct Draft {
    std::string heading; ///< A comment at the top of the file.
    std::string source;  ///< Relative to the workload's folder, or absolute.
    std::vector<std::string> options;
    Note optionsNote;
    std::vector<Named> params;
    std::vector<Named> defines;
    std::vector<Named> timing;
    std::vector<Buffer> buffers;
    std::vector<Step> steps;
};

/// The text of the workload file. It is TOML of the same structure whatever the draft's texts hold; whether its names
/// and values make sense is for `parseWorkload` to say.
[[nodiscard]] std::string toToml(const Draft& draft);

} // namespace leeway::draft
