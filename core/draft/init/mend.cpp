#include "core/draft/init/mend.h"

#include <algorithm>
#include <cmath>
#include <regex>

namespace leeway::draft {

namespace {

struct Overrun {
    std::string region; ///< As `buffer 'a'`.
    double position = 0;
    bool countsBytes = false;
};

/// The emulator is in another process, and its faults come only as words.
std::optional<Overrun> overrunIn(const std::string& message) {
    static const std::regex pattern(
        R"(out-of-bounds .* (element|elements -?\d+ to|at byte) (-?\d+) of (.+), which has \d+)");
    std::smatch match;
    if (const std::string start = message.substr(0, 1000); std::regex_search(start, match, pattern))
        return Overrun{match[3], std::stod(match[2]), match[1] == "at byte"};
    return std::nullopt;
}

bool tameIntegers(Sketch& sketch) {
    const bool readsIntegers = std::ranges::any_of(sketch.buffers, [](const SketchedBuffer& buffer) {
        return buffer.isRead && (buffer.structType || !isFloat(buffer.type));
    });
    if (!readsIntegers || sketch.integers == Sketch::Data::Flat)
        return false;
    sketch.integers = sketch.integers == Sketch::Data::Varied ? Sketch::Data::Narrow : Sketch::Data::Flat;
    return true;
}

/// A fault names the first element that was out of reach, not the last, so the buffer at least doubles.
bool grow(SketchedBuffer& buffer, double element, const Sketch& sketch) {
    constexpr double mostBytes = 128 << 20;
    const Numbers numbers = sketch.numbers();
    const double have = numberOf(buffer.elements(), numbers);
    const double row = have / numberOf(buffer.shape.front(), numbers);
    if (2 * std::max(std::abs(element), have) * static_cast<double>(buffer.elementBytes()) > mostBytes)
        return false;
    if (element < 0) {
        const auto rows = static_cast<std::int64_t>(std::ceil((numberOf(buffer.margin, numbers) - 2 * element) / row));
        Polynomial added = rows;
        for (const Polynomial& extent : buffer.shape | std::views::drop(1))
            added = added * extent;
        buffer.margin = buffer.margin + added;
        buffer.shape.front() = buffer.shape.front() + rows;
    } else {
        const double wanted = std::max(element + 1, 2 * have);
        // Another buffer's shape says more to a reader than a multiple does.
        const SketchedBuffer* like = nullptr;
        for (const SketchedBuffer& other : sketch.buffers)
            if (const double count = numberOf(other.elements(), numbers);
                count >= wanted && !other.input.symbol && (!like || count < numberOf(like->elements(), numbers)))
                like = &other;
        if (like && buffer.margin == 0 && buffer.input.parameter->members.empty())
            buffer.shape = like->shape;
        else
            buffer.shape.front() =
                buffer.shape.front() *
                (std::int64_t{1} << static_cast<int>(std::ceil(std::log2(std::max(wanted, 64.0) / have))));
    }
    buffer.shapeGuess = "grown until the kernel ran";
    return true;
}

bool growSharedMemory(Sketch& sketch, double byte) {
    constexpr double mostBytes = 48 << 10;
    const double have = numberOf(sketch.sharedBytes.value_or(0), sketch.numbers());
    if (byte < 0 || byte >= mostBytes || have >= mostBytes)
        return false;
    const double wanted = std::exp2(std::ceil(std::log2(std::max({byte + 16, 2 * have, 1024.0}))));
    sketch.sharedBytes = static_cast<std::int64_t>(std::min(wanted, mostBytes));
    sketch.sharedNote.guess = "grown until the kernel ran";
    return true;
}

} // namespace

bool mend(Sketch& sketch, const Error& fault) {
    if (fault.kind != ErrorKind::KernelFault)
        return false;
    const std::optional<Overrun> overrun = overrunIn(fault.message);
    if (overrun && overrun->region.starts_with("dynamic") && growSharedMemory(sketch, overrun->position))
        return true;
    for (SketchedBuffer& buffer : sketch.buffers) {
        if (!overrun || buffer.input.symbol || overrun->region != "buffer '" + buffer.input.name + "'")
            continue;
        const double bytes = overrun->countsBytes ? static_cast<double>(buffer.elementBytes()) : 1;
        if (grow(buffer, std::floor(overrun->position / bytes), sketch))
            return true;
    }
    return tameIntegers(sketch);
}

} // namespace leeway::draft
