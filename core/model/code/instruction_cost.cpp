#include "core/model/code/instruction_cost.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace leeway {

namespace {

constexpr std::array pipes{&InstructionCost::fp64,
                           &InstructionCost::fp32,
                           &InstructionCost::fp16,
                           &InstructionCost::integer,
                           &InstructionCost::integerMultiply,
                           &InstructionCost::special,
                           &InstructionCost::conversion,
                           &InstructionCost::conversion64,
                           &InstructionCost::loadStore,
                           &InstructionCost::other};

constexpr std::string_view halves = "f16 f16x2 bf16 bf16x2";
constexpr std::string_view integers = "s8 u8 s16 u16 s32 u32 s64 u64";

bool anyPart(std::string_view text, char separator, auto matches) {
    for (std::size_t begin = 0; begin < text.size();) {
        const std::size_t end = std::min(text.find(separator, begin), text.size());
        if (matches(text.substr(begin, end - begin)))
            return true;
        begin = end + 1;
    }
    return false;
}

bool among(std::string_view word, std::string_view names) {
    return anyPart(names, ' ', [word](std::string_view name) { return name == word; });
}

/// `m16n8k16`
double volumeOfPtxShape(std::string_view shape) {
    double volume = 1;
    const char* at = shape.data();
    const char* end = at + shape.size();
    for (const char letter : {'m', 'n', 'k'}) {
        int size = 0;
        if (at != end && *at == letter)
            at = std::from_chars(at + 1, end, size).ptr;
        volume *= size;
    }
    return volume;
}

/// `16816` or `16x8x16`. There are always 8 columns.
double volumeOfMachineShape(std::string_view shape) {
    for (const std::string_view start : {"16x8x", "168", "8x8x", "88"})
        if (int k = 0; shape.starts_with(start)) {
            std::from_chars(shape.data() + start.size(), shape.data() + shape.size(), k);
            return (start.front() == '1' ? 16.0 : 8.0) * 8 * k;
        }
    return 0;
}

InstructionCost conversionCost(const Opcode& opcode, int capability) {
    if (opcode.has("f64"))
        return {.conversion64 = 1};
    if (!opcode.has("f32") && !opcode.has(halves))
        return {.integer = 0.5}; // Narrowing and zero extension are a choice of register.
    if (opcode.endsIn("s32 u32") && capability >= 86)
        return {.integer = 1};
    if (opcode.has(integers) || opcode.has("rni rzi rmi rpi"))
        return {.conversion = 1};
    if (opcode.endsIn("f16"))
        return {.fp16 = 1};
    // Rounding has a fast instruction from sm_80 on, which ptxas does not use for a lone bf16 from sm_90 on.
    if (opcode.has(halves) && opcode.endsIn("f32") && (capability < 80 || (capability >= 90 && opcode.has("bf16"))))
        return {.conversion = 1};
    if (opcode.has(halves))
        return {.integer = 1};
    return {.fp32 = 1};
}

InstructionCost fp64Cost(const Opcode& opcode) {
    if (opcode.is("div sqrt"))
        return {.fp64 = 8, .integer = 4, .special = 1, .other = 3};
    if (opcode.is("rcp rsqrt"))
        return opcode.has("ftz") ? InstructionCost{.special = 1}
                                 : InstructionCost{.fp64 = 5, .integer = 3, .special = 1, .other = 3};
    if (opcode.is("selp copysign"))
        return {.integer = 2};
    return {.fp64 = 1};
}

InstructionCost fp32Cost(const Opcode& opcode) {
    if (opcode.is("add sub mul fma mad"))
        return {.fp32 = 1};
    // Newton steps, and a branch around the rare cases. A division finds those with FCHK, which is as slow as a
    // special function.
    if (opcode.is("div") && !opcode.has("approx full"))
        return {.fp32 = 5, .special = 2, .other = 3};
    if (opcode.is("sqrt rcp") && !opcode.has("approx"))
        return {.fp32 = 5, .integer = 1, .special = 1, .other = 3};
    if (!opcode.is("div sqrt rcp rsqrt ex2 lg2 sin cos tanh"))
        return {.integer = 1};
    const InstructionCost cost{.fp32 = opcode.is("div sin cos") ? 1.0 : 0.0, .special = 1};
    // Subnormal numbers are scaled before and after.
    if (!opcode.has("ftz") && !opcode.is("sin cos tanh"))
        return {.fp32 = cost.fp32 + 2, .integer = 1, .special = 1};
    return cost;
}

InstructionCost integerCost(const Opcode& opcode) {
    const bool wide = opcode.has("s64 u64 b64");
    if (opcode.is("div rem"))
        return {.integer = wide ? 40.0 : 10.0, .integerMultiply = wide ? 30.0 : 7.0, .special = 3};
    // An index is scaled by the instruction, or the two, that add it to a pointer.
    if ((opcode.is("mul") && opcode.has("wide")) || (opcode.is("shl") && wide))
        return {};
    if (opcode.is("add") && wide)
        return {.integer = 0.75, .integerMultiply = 0.75};
    if (opcode.is("mul mad mul24 mad24 dp4a dp2a"))
        return {.integerMultiply = wide ? 3.0 : 1.0};
    if (opcode.is("popc clz brev bfind"))
        return {.special = 1};
    // ptxas shares additions and left shifts between the two integer pipes.
    if (opcode.is("add sub neg shl") && !wide)
        return {.integer = 0.5, .integerMultiply = 0.5};
    return {.integer = wide ? 2.0 : 1.0};
}

} // namespace

double InstructionCost::issued() const {
    double sum = 0;
    for (const auto pipe : pipes)
        sum += this->*pipe;
    return sum;
}

bool Opcode::is(std::string_view names) const {
    return among(m_text.substr(0, m_text.find('.')), names);
}

bool Opcode::has(std::string_view names) const {
    return anyPart(m_text, '.',
                   [names](std::string_view part) { return among(part.substr(0, part.find(':')), names); });
}

bool Opcode::endsIn(std::string_view names) const {
    return among(m_text.substr(m_text.rfind('.') + 1), names);
}

double Opcode::matrixVolume() const {
    const bool isPtx = is("mma wmma") && has("mma");
    if (!isPtx && !is("HMMA IMMA QMMA BMMA DMMA"))
        return 0;
    double volume = 0;
    anyPart(m_text, '.', [&](std::string_view part) {
        volume = isPtx ? volumeOfPtxShape(part) : volumeOfMachineShape(part);
        return volume != 0;
    });
    // This shape of halves is four products side by side.
    return isPtx && has("m8n8k4") && !has("f64") ? 4 * volume : volume;
}

/// NVIDIA's data sheets give each type's rate as a multiple of that of halves, and twice the plain rate for doubles.
InstructionCost productCostOf(const Opcode& opcode) {
    const double volume = opcode.matrixVolume();
    if (opcode.has("f64 DMMA"))
        return {.fp64 = volume / 64};
    const double work = volume * (opcode.has("tf32 TF32")                   ? 2
                                  : opcode.has("b1 BMMA")                   ? 1.0 / 16
                                  : opcode.has("s4 u4 S4 U4")               ? 0.25
                                  : opcode.has("s8 u8 e4m3 e5m2 IMMA QMMA") ? 0.5
                                                                            : 1);
    return {.other = std::max(work / 2048, 1.0), .tensor = work};
}

InstructionCost costOf(const Opcode& opcode, int capability) {
    // These become operands, or modifiers, of the instructions that use them.
    if (opcode.is("mov cvta") || opcode.has("param") || (opcode.is("and or xor not") && opcode.has("pred")) ||
        (opcode.is("neg abs") && !opcode.has(integers)))
        return {};
    if (opcode.has("const"))
        return {.other = 0.5};
    if (opcode.matrixVolume() > 0)
        return productCostOf(opcode);
    if (opcode.is("ld ldu st atom red shfl cp ldmatrix stmatrix movmatrix wmma tex tld4"))
        return {.loadStore = 1};
    if (opcode.is("bra brx call ret exit bar barrier membar fence"))
        return {.other = 1};
    if (opcode.is("cvt"))
        return conversionCost(opcode, capability);
    if (opcode.has("f64"))
        return fp64Cost(opcode);
    if (opcode.has("f32"))
        return fp32Cost(opcode);
    if (opcode.has(halves))
        return opcode.is("ex2 tanh") ? InstructionCost{.special = 1} : InstructionCost{.fp16 = 1};
    return integerCost(opcode);
}

} // namespace leeway
