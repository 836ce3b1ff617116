#pragma once

#include "core/ptx/cfg.h"

/// Machine code, as nvdisasm lists it for compute capability 7.5 and above.
namespace leeway::sass {

inline constexpr int scoreboardCount = 6;

/// What ptxas tells the warp scheduler about an instruction. It is in the encoding, and not in the text.
struct Schedule {
    int stallCycles = 0;                ///< Until the warp's next instruction may start.
    std::optional<int> writeScoreboard; ///< Busy until the result is there.
    std::optional<int> readScoreboard;  ///< Busy until the operands have been read.
    unsigned waitMask = 0;              ///< A bit for each scoreboard that must be free before it starts.
};

struct Operand {
    std::string text;
    std::optional<int> reg; ///< The first general register in it: 4 for `-R4` and for `[R4.64+0x10]`.
    bool isAddress = false;
    bool isKept = false; ///< `.reuse`: the next instruction can have it without reading the register file.
};

struct Instruction {
    std::uint32_t address = 0;
    std::string guard;  ///< `!P0`, or empty.
    std::string opcode; ///< With its modifiers: `LDG.E.128`.
    std::vector<Operand> operands;
    std::vector<int> targets; ///< The instructions that a branch or a call goes to.
    Schedule schedule;
    int ptxLine = 0; ///< 0 if the cubin has no line information.

    [[nodiscard]] std::string_view mnemonic() const { return std::string_view(opcode).substr(0, opcode.find('.')); }
    [[nodiscard]] bool is(std::initializer_list<std::string_view> mnemonics) const;
    [[nodiscard]] bool has(std::string_view modifier) const;
    /// As nvdisasm prints it.
    [[nodiscard]] std::string text() const;
};

/// A kernel, followed by the functions that it calls, without the padding after them.
struct Function {
    std::string name; ///< As in the PTX.
    std::vector<Instruction> instructions;
    ptx::Cfg cfg; ///< A call has an edge to its function and one to the next block. A return has none.
};

struct Listing {
    std::vector<Function> functions;

    [[nodiscard]] const Function* find(std::string_view name) const;
};

/// Reads what `disassemble` gives. Lines that are not code are passed over.
[[nodiscard]] Listing parse(std::string_view text);

} // namespace leeway::sass
