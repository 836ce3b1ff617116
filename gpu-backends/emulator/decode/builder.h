#pragma once

#include "gpu-backends/emulator/decode/lanewise.h"
#include "gpu-backends/emulator/vector_unit.h"

namespace leeway::emulator {

/// Appends ops and segments to a program, and hands out its slots.
class Builder {
public:
    enum class Label : std::uint32_t {};
    struct Checkpoint {
        std::size_t ops = 0;
        std::size_t segments = 0;
        Segment open;
    };

    explicit Builder(VectorUnit unit);

    [[nodiscard]] Program& program() { return m_program; }
    [[nodiscard]] Program finish(Label entry);

    [[nodiscard]] Slot allocate(bool wide);
    /// Free again at the next instruction.
    [[nodiscard]] Slot temporary(bool wide);
    [[nodiscard]] Slot constant(U64 bits, bool wide = false);
    [[nodiscard]] Slot special(Special which);
    [[nodiscard]] Slot carry() const { return m_carry; }
    [[nodiscard]] Slot wideExchange() const { return m_wideExchange; }
    /// Four narrow slots in a row, for an op with more results than it can name. Every instruction gets the same.
    [[nodiscard]] std::array<Slot, 4> quad();
    /// The same for an op with many operands: `rowSlots` of one width.
    [[nodiscard]] std::span<const Slot> row(bool wide);
    static constexpr int rowSlots = 24;

    void beginInstruction(const ptx::Instruction& instruction);
    void releaseTemporaries() { m_temporariesUsed = {}; }
    [[nodiscard]] Checkpoint checkpoint() const;
    void rollBack(const Checkpoint& checkpoint);

    /// The op may read and write each slot, until it is told otherwise. The reference lasts until the next op.
    Op& emit(Handler handler, std::initializer_list<Slot> slots = {});
    template <Handler Function>
    [[nodiscard]] Handler vectorised() const {
        return Compiled<Function>::forUnit(m_unit);
    }

    /// Gives an access a footprint for its address register, which an earlier one may have measured.
    void assignFootprint(Op& access, Slot base);
    /// For a slot that has been written by other means than `move`.
    void forgetFootprint(Slot base);

    /// Computes a generic meaning (see Term), on sources of these types, into a temporary.
    template <typename... Sources, typename Lambda>
    [[nodiscard]] Slot calculate(Lambda /*meaning*/, std::same_as<Slot> auto... sources) {
        using Meaning = Calculation<Lambda, Sources...>;
        const Slot result = apply<&Meaning::call>(sources...);
        m_program.ops.back().kind = Op::Kind::Formula;
        m_program.ops.back().formula = &Meaning::formula();
        return result;
    }
    /// The same for a plain function (see Lanewise), which compiled code leaves to the interpreter.
    template <auto Meaning>
    [[nodiscard]] Slot apply(std::same_as<Slot> auto... sources) {
        using Loop = Lanewise<Meaning>;
        static_assert(sizeof...(sources) == Loop::sourceIsWide.size());
        return compute(vectorised<&Loop::run>(), Loop::isWide, Loop::sourceIsWide, {sources...});
    }
    template <typename Lambda>
    [[nodiscard]] Slot apply(Lambda /*meaning*/, std::same_as<Slot> auto... sources) {
        return apply<&AsFunction<Lambda>::call>(sources...);
    }
    /// The same for a meaning that is rare or cannot be vectorised, which is then compiled only once.
    template <auto Meaning>
    [[nodiscard]] Slot applyPlain(std::same_as<Slot> auto... sources) {
        using Loop = Lanewise<Meaning>;
        static_assert(sizeof...(sources) == Loop::sourceIsWide.size());
        return compute(&Loop::run, Loop::isWide, Loop::sourceIsWide, {sources...});
    }
    template <typename Lambda>
    [[nodiscard]] Slot applyPlain(Lambda /*meaning*/, std::same_as<Slot> auto... sources) {
        return applyPlain<&AsFunction<Lambda>::call>(sources...);
    }

    /// If the last op computed `from`, it writes to `to` instead, and `from` must not be used again.
    void move(Slot to, Slot from);
    /// Cuts a value to 32 bits, or extends it to 64.
    [[nodiscard]] Slot resize(Slot value, bool wide, bool isSigned = false);
    [[nodiscard]] Slot add(Slot a, Slot b);
    [[nodiscard]] Slot invert(Slot value);
    /// Ends the run of any lane that gets here.
    void fail(std::string message, std::string hint, ErrorKind kind);

    [[nodiscard]] Label newLabel();
    void place(Label label);
    void jump(Label target);
    void branch(Slot predicate, bool negated, Label target);
    /// Ends the open segment in any way but a jump or a branch. The next one follows it.
    void endSegment(Segment::End end, Slot operand = {});
    [[nodiscard]] Segment& openSegment() { return m_open; }

private:
    Slot compute(Handler handler, bool wide, std::span<const bool> sourceIsWide, std::initializer_list<Slot> sources);
    void close(Segment::End end, Label next);

    VectorUnit m_unit;
    Program m_program;
    Segment m_open;
    Slot m_carry;
    Slot m_wideExchange;
    std::optional<std::array<Slot, 4>> m_quad;
    std::array<std::vector<Slot>, 2> m_rows; ///< Narrow, then wide.
    std::optional<Slot> m_lastComputed;
    std::array<std::optional<Slot>, footprintCount> m_measured; ///< The first is kept for ops that remember none.
    std::size_t m_measurements = 0;
    std::array<std::vector<Slot>, 2> m_temporaries; ///< Narrow, then wide.
    std::array<std::size_t, 2> m_temporariesUsed{};
    std::map<std::pair<U64, bool>, Slot> m_constants;
};

/// Thrown while an instruction is decoded. It becomes an op that ends the run if it is reached.
struct Unsupported {
    std::string reason;
};

} // namespace leeway::emulator
