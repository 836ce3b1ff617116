#pragma once

#include "core/ptx/types.h"
#include "core/support/error.h"

#include <array>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace leeway::ptx {

struct Operand {
    enum class Kind : std::uint8_t {
        Register, ///< `index` is in Function::registers.
        Special,  ///< `%tid.x` and its like, by `name`.
        Integer,
        Float32,  ///< `value` holds the bits.
        Float64,  ///< Likewise.
        Variable, ///< The address of Module::variables[index], plus `value`.
        Function, ///< `index` is in Module::functions.
        Label,    ///< `index` is in Function::labels.
        Address,  ///< `[elements[0] + value]`. A texture's has more elements.
        List,     ///< `{a, b}` or `(a, b)`.
        Pair,     ///< `a|b`.
        Sink,     ///< `_`.
    };
    Kind kind = Kind::Integer;
    bool negated = false; ///< `!p`.
    bool generic = false; ///< `generic(name)`, in an initialiser.
    std::uint32_t index = 0;
    std::uint64_t value = 0;
    std::string name;
    std::vector<Operand> elements;
};

struct Instruction {
    std::string opcode; ///< With its modifiers: `ld.global.f32`.
    std::optional<Operand> guard;
    std::vector<Operand> operands;
    std::string text; ///< As written, on one line.
    int line = 0;
    std::optional<std::uint32_t> origin; ///< In Module::origins.

    /// The opcode without its modifiers.
    [[nodiscard]] std::string_view mnemonic() const { return std::string_view(opcode).substr(0, opcode.find('.')); }
    [[nodiscard]] bool is(std::initializer_list<std::string_view> mnemonics) const;
    [[nodiscard]] std::vector<std::string_view> modifiers() const;
    [[nodiscard]] bool has(std::string_view modifier) const;
    /// Those that its modifiers name. A conversion's result comes first.
    [[nodiscard]] std::vector<Type> types() const;
    /// Whether a register is the base of an address among its operands.
    [[nodiscard]] bool addressesBy(std::uint32_t reg) const;
};

/// What a `.loc` directive says.
struct Origin {
    int file = 0;
    int line = 0;
    int column = 0;
    std::optional<std::uint32_t> inlinedAt; ///< An earlier origin.
};

struct Variable {
    std::string name;
    Space space = Space::Global;
    Type type = Type::B8;
    std::uint64_t sizeBytes = 0; ///< 0 for `name[]`.
    std::uint32_t alignBytes = 1;
    bool isArray = false;
    bool isExtern = false;
    std::optional<std::uint32_t> function; ///< The one that declares it.
    std::vector<Operand> initialiser;      ///< One for each element from the first; the rest are zero.
    int line = 0;
};

struct Register {
    std::string name;
    Type type = Type::B32;
};

struct Label {
    std::string name;
    std::uint32_t instruction = 0;      ///< The one that follows it, which may be past the last.
    std::vector<std::uint32_t> targets; ///< The labels of a `.branchtargets` list.
};

struct Function {
    std::string name;
    bool isKernel = false;
    bool isDefined = false;
    std::vector<Operand> parameters; ///< Variables or registers.
    std::vector<Operand> results;
    std::optional<std::uint64_t> maxThreads;                   ///< `.maxntid`
    std::optional<std::array<std::uint32_t, 3>> requiredBlock; ///< `.reqntid`
    bool hasClusters = false;                                  ///< It asks for its blocks to be grouped.
    std::vector<Register> registers;                           ///< Those that are named, not all that are declared.
    std::vector<Label> labels;
    std::vector<Instruction> instructions;
    int line = 0;
};

/// A PTX file with every name resolved. Opcodes are not interpreted, so one that Leeway cannot run still parses.
struct Module {
    std::string fileName;
    std::vector<Variable> variables; ///< With those of functions, parameters included.
    std::vector<Function> functions;
    std::vector<Origin> origins;
    std::map<int, std::string> files;

    [[nodiscard]] const Function* findKernel(std::string_view name) const;
    /// The lines of `sourceFiles` that an instruction comes from: the innermost, then the calls it was inlined at.
    [[nodiscard]] std::vector<Location> sourceOf(const Instruction& instruction,
                                                 std::span<const std::string> sourceFiles) const;
};

} // namespace leeway::ptx
