// tex, tld4 and txq, on texture objects, as the CUDA programming guide's appendix on texture fetching defines them.

#include "gpu-backends/emulator/instructions/access.h"
#include "gpu-backends/emulator/instructions/families.h"
#include "gpu-backends/emulator/instructions/float_math.h"

#include <fmt/core.h>

#include <cstring>

namespace leeway::emulator {
namespace {

using AddressMode = Texture::AddressMode;

/// What an instruction asks for. It travels as the op's immediate.
struct alignas(8) Fetch {
    std::uint8_t dimensions = 1;
    bool layered = false;
    bool hasIntegerCoordinates = false;
    bool givesFloats = false;
    bool gathers = false;
    std::uint8_t channel = 0; ///< That it gathers.
    std::array<std::uint8_t, 2> unused{};
};

constexpr S64 outside = -1;
constexpr int weightBits = 8;
constexpr S64 wholeWeight = 1 << weightBits;

/// The texel that an index stands for along one axis.
S64 addressed(S64 index, S64 extent, AddressMode mode) {
    if (index >= 0 && index < extent)
        return index;
    if (mode == AddressMode::Clamp)
        return index < 0 ? 0 : extent - 1;
    if (mode == AddressMode::Border)
        return outside;
    const S64 period = mode == AddressMode::Wrap ? extent : 2 * extent;
    const S64 within = (index % period + period) % period;
    return within < extent ? within : period - 1 - within;
}

/// The two texels about a coordinate, and the weight of the second in 256ths.
struct Neighbours {
    std::array<S64, 2> texels{};
    S64 weight = 0;
};

Neighbours neighboursOf(const Texture& texture, std::size_t axis, U32 bits, const Fetch& fetch) {
    const S64 extent = texture.extents[axis];
    if (axis == texture.dimensions && texture.layered)
        return {{std::min<S64>(bits, extent - 1)}};
    // Linear memory gives zero beyond its ends.
    const AddressMode mode = texture.dimensions == 0 ? AddressMode::Border : texture.addressModes[axis];
    if (fetch.hasIntegerCoordinates)
        return {{addressed(static_cast<S32>(bits), extent, mode)}};
    double x = std::bit_cast<float>(bits);
    if (mode == AddressMode::Wrap || mode == AddressMode::Mirror)
        x = std::fmod(x, 2);
    x = std::isnan(x) ? 0 : std::clamp(texture.normalizedCoordinates ? x * static_cast<double>(extent) : x, -1e9, 1e9);
    if (texture.filter == Texture::Filter::Point && !fetch.gathers)
        return {{addressed(static_cast<S64>(std::floor(x)), extent, mode)}};
    const auto fixed = static_cast<S64>(std::floor((x - 0.5) * wholeWeight + 0.5));
    const S64 first = fixed >> weightBits;
    return {{addressed(first, extent, mode), addressed(first + 1, extent, mode)}, fixed & (wholeWeight - 1)};
}

/// One channel of a texel, as the register that a fetch returns it in.
U32 channelAt(const TextureObject& object, U64 offset) {
    const std::byte* at = (object.snapshot.empty() ? object.region->data : object.snapshot.data()) + offset;
    if (sizeOf(object.type) == 4) {
        U32 bits = 0;
        std::memcpy(&bits, at, sizeof bits);
        return bits;
    }
    const double value = loadScalar(object.type, at);
    if (isFloat(object.type))
        return bitsOf(static_cast<float>(value));
    if (!object.texture.readsNormalized)
        return static_cast<U32>(static_cast<S32>(value));
    const bool isSigned = object.type == ScalarType::I8 || object.type == ScalarType::I16;
    return bitsOf(static_cast<float>(std::max(value / ((1 << (8 * sizeOf(object.type) - isSigned)) - 1), -1.0)));
}

const TextureObject& objectOf(const Op& op, const Machine& machine, int lane, U64 handle) {
    if (const TextureObject* object = machine.memory->textures().find(handle))
        return *object;
    throw Fault{op.instruction, lane,
                handle == 0 ? "the texture object is null" : fmt::format("{:#x} is not a texture object", handle),
                R"(give the kernel one as {"$texture" = "BUFFER"})"};
}

std::string describeGeometry(U32 dimensions, bool layered) {
    return dimensions == 0 ? "linear memory" : fmt::format("a {}{}-D array", layered ? "layered " : "", dimensions);
}

/// A card would give arbitrary bits for any of these.
void checkFits(const Op& op, int lane, const TextureObject& object, const Fetch& fetch) {
    const Texture& texture = object.texture;
    const bool readsLinearMemory = fetch.dimensions == 1 && !fetch.layered && fetch.hasIntegerCoordinates;
    if (texture.dimensions == 0 ? !readsLinearMemory
                                : texture.dimensions != fetch.dimensions || texture.layered != fetch.layered)
        throw Fault{op.instruction, lane,
                    fmt::format("this fetch reads {}, but the texture of {} is {}",
                                describeGeometry(readsLinearMemory ? 0 : fetch.dimensions, fetch.layered),
                                object.region->name, describeGeometry(texture.dimensions, texture.layered)),
                    "the buffer's shape and the texture's 'memory', 'channels' and 'layered' decide which it is"};
    if (fetch.givesFloats != (isFloat(object.type) || texture.readsNormalized))
        throw Fault{op.instruction, lane,
                    fmt::format("this fetch reads {}, but the texture of {} gives {}",
                                fetch.givesFloats ? "floats" : "integers", object.region->name,
                                fetch.givesFloats ? "integers" : "floats"),
                    isFloat(object.type) ? "" : R"(read = "normalized_float" makes a texture of integers give floats)"};
}

/// One instruction's work for the lanes that name one texture. The op's slots are the first of four results in a row,
/// the handle, and the coordinates, with the layer after them.
class Sampler {
public:
    Sampler(const Op& op, std::byte* registers, Machine& machine, const TextureObject& object, LaneMask lanes)
        : m_op(op), m_machine(machine), m_object(object), m_texture(object.texture),
          m_fetch(std::bit_cast<Fetch>(op.immediate)), m_lanes(lanes), m_results(lanesAt<U32>(registers, op.slots[0])) {
        forEachLane(lanes, [&](int lane) {
            for (std::size_t axis = 0; axis < m_fetch.dimensions + U32{m_fetch.layered}; ++axis)
                m_near[lane][axis] =
                    neighboursOf(m_texture, axis, lanesAt<U32>(registers, op.slots[2 + axis])[lane], m_fetch);
            for (U32 channel = 0; channel < 4; ++channel)
                result(channel, lane) = 0;
        });
    }

    void run() {
        if (m_fetch.gathers)
            return gather();
        if (m_texture.filter == Texture::Filter::Linear && !m_fetch.hasIntegerCoordinates)
            return blend();
        forEachTexel(0, [&](int lane, U64 offset) {
            for (U32 channel = 0; channel < m_texture.channels; ++channel)
                result(channel, lane) = valueAt(offset, channel);
        });
    }

private:
    U32& result(U32 index, int lane) { return m_results[index * warpSize + lane]; }
    [[nodiscard]] U32 valueAt(U64 offset, U32 channel) const {
        return channelAt(m_object, offset + channel * sizeOf(m_object.type));
    }

    void gather() {
        constexpr std::array<U32, 4> corners{0b10, 0b11, 0b01, 0b00};
        for (U32 i = 0; i < corners.size() && m_fetch.channel < m_texture.channels; ++i)
            forEachTexel(corners[i], [&](int lane, U64 offset) { result(i, lane) = valueAt(offset, m_fetch.channel); });
    }

    void blend() {
        std::array<std::array<double, 4>, warpSize> sums{};
        for (U32 corner = 0; corner < 1U << m_fetch.dimensions; ++corner) {
            forEachTexel(corner, [&](int lane, U64 offset) {
                double weight = 1;
                for (std::size_t axis = 0; axis < m_fetch.dimensions; ++axis) {
                    const S64 second = m_near[lane][axis].weight;
                    weight *= static_cast<double>(corner >> axis & 1 ? second : wholeWeight - second) / wholeWeight;
                }
                // An infinity that has no weight must not make a NaN.
                for (U32 channel = 0; weight != 0 && channel < m_texture.channels; ++channel)
                    sums[lane][channel] += weight * std::bit_cast<float>(valueAt(offset, channel));
            });
        }
        forEachLane(m_lanes, [&](int lane) {
            for (U32 channel = 0; channel < m_texture.channels; ++channel)
                result(channel, lane) = bitsOf(canonical(static_cast<float>(sums[lane][channel])));
        });
    }

    /// Visits one of each lane's neighbours, chosen by a bit for each axis, unless it is in the border. To an observer
    /// that is one load.
    void forEachTexel(U32 corner, auto visit) {
        const auto texelBytes = static_cast<U32>(m_texture.channels * sizeOf(m_object.type));
        Footprint footprint = Footprint::unknown();
        Access access{.region = m_object.region,
                      .footprint = &footprint,
                      .sizeBytes = texelBytes,
                      .instruction = m_op.instruction,
                      .kind = Access::Kind::Load};
        forEachLane(m_lanes, [&](int lane) {
            U64 offset = 0;
            for (std::size_t axis = 3; axis-- > 0;) {
                const S64 texel = m_near[lane][axis].texels[corner >> axis & 1];
                if (texel == outside)
                    return;
                offset = offset * m_texture.extents[axis] + texel;
            }
            offset *= texelBytes;
            if (access.lanes == 0)
                access.firstOffset = static_cast<U32>(offset);
            access.lanes |= laneBits[lane];
            footprint.distances[lane] = static_cast<S32>(offset - access.firstOffset);
            visit(lane, offset);
        });
        if (m_machine.observer && access.lanes != 0 && m_object.region->space == Space::Global)
            m_machine.observer->accessed(access);
    }

    const Op& m_op;
    Machine& m_machine;
    const TextureObject& m_object;
    const Texture& m_texture;
    Fetch m_fetch;
    LaneMask m_lanes;
    U32* m_results;
    std::array<std::array<Neighbours, 3>, warpSize> m_near{};
};

void fetchTexels(const Op& op, std::byte* registers, Machine& machine) {
    const U64* handles = lanesAt<U64>(registers, op.slots[1]);
    for (LaneMask left = machine.active; left != 0;) {
        const int first = std::countr_zero(left);
        const TextureObject& object = objectOf(op, machine, first, handles[first]);
        checkFits(op, first, object, std::bit_cast<Fetch>(op.immediate));
        LaneMask lanes = 0;
        forEachLane(left, [&](int lane) { lanes |= handles[lane] == handles[first] ? laneBits[lane] : 0; });
        Sampler(op, registers, machine, object, lanes).run();
        left &= ~lanes;
    }
}

const std::vector<ptx::Operand>& bracketed(Decoding& d, std::size_t count) {
    const ptx::Operand& operand = d.operand(1);
    if (operand.kind != ptx::Operand::Kind::Address || operand.elements.size() != count ||
        operand.elements.front().kind != ptx::Operand::Kind::Register)
        throw Unsupported{"it takes a texture object in a register, with no sampler"};
    return operand.elements;
}

void writeResults(Decoding& d, Type type, const std::array<Slot, 4>& values) {
    const bool tellsResidence = d.operand(0).kind == ptx::Operand::Kind::Pair;
    const std::span<const ptx::Operand> results =
        tellsResidence ? std::span(d.operand(0).elements.front().elements) : d.elements(0);
    if (results.size() != values.size() / partsOf(type))
        throw Unsupported{};
    const auto value = [&](std::size_t i) { return isHalf(type) ? narrowToHalf(d.ops, type, values[i]) : values[i]; };
    for (std::size_t i = 0; i < results.size(); ++i)
        if (!d.isUnused(results[i]))
            d.write(results[i], partsOf(type) == 2 ? packHalves(d.ops, value(2 * i), value(2 * i + 1)) : value(i));
    if (tellsResidence)
        d.write(d.elements(0).back(), d.ops.constant(truth(true)));
}

void fetch(Decoding& d) {
    Fetch fetch{.gathers = d.mnemonic() == "tld4"};
    if (fetch.gathers)
        fetch.channel = d.requireOneOf({"r", "g", "b", "a"});
    // A texture has one level, which every level of detail selects.
    const std::size_t detailOperands = d.takeOneOf({"base", "level", "grad"}).value_or(0);
    const std::size_t geometry = d.requireOneOf({"1d", "2d", "3d", "a1d", "a2d"});
    fetch.dimensions = geometry % 3 + 1;
    fetch.layered = geometry >= 3;
    d.requireOneOf({"v2", "v4"});
    const Type type = d.takeType();
    fetch.givesFloats = ptx::isFloat(type);
    fetch.hasIntegerCoordinates = d.takeType() == Type::S32;
    if (d.operandCount() != 2 + detailOperands)
        throw Unsupported{"it takes no offset or depth to compare with"};

    const std::vector<ptx::Operand>& parts = bracketed(d, 2);
    const auto given = parts[1].elements.empty() ? std::span(&parts[1], 1) : std::span(parts[1].elements);
    if (given.size() < fetch.dimensions + U32{fetch.layered} || (fetch.gathers && fetch.dimensions != 2))
        throw Unsupported{};
    std::array<Slot, 3> at{};
    for (std::size_t axis = 0; axis < fetch.dimensions; ++axis)
        at[axis] = d.read(given[axis + fetch.layered], Type::B32);
    if (fetch.layered)
        at[fetch.dimensions] = d.read(given.front(), Type::U32);
    const std::array<Slot, 4> values = d.ops.quad();
    d.ops.emit(&fetchTexels, {values[0], d.read(parts[0], Type::U64), at[0], at[1], at[2]}).immediate =
        std::bit_cast<U64>(fetch);
    writeResults(d, type, values);
}

/// The slots are the result and the handle.
void answerQuery(const Op& op, std::byte* registers, Machine& machine) {
    forEachLane(machine.active, [&](int lane) {
        const Texture& texture = objectOf(op, machine, lane, lanesAt<U64>(registers, op.slots[1])[lane]).texture;
        const auto extent = [&](U32 axis) {
            return axis > 0 && axis >= texture.dimensions ? 1 : texture.extents[axis];
        };
        lanesAt<U32>(registers, op.slots[0])[lane] =
            std::array<U32, 6>{extent(0),
                               extent(1),
                               extent(2),
                               texture.layered ? texture.extents[texture.dimensions] : 0,
                               texture.normalizedCoordinates,
                               static_cast<U32>(texture.filter)}[op.immediate];
    });
}

void query(Decoding& d) {
    const U64 what = d.requireOneOf({"width", "height", "depth", "array_size", "normalized_coords", "filter_mode"});
    d.takeType();
    const Slot result = d.ops.temporary(false);
    d.ops.emit(&answerQuery, {result, d.read(bracketed(d, 1).front(), Type::U64)}).immediate = what;
    d.write(result);
}

constexpr auto rules = std::to_array<Rule>({{"tex", fetch}, {"tld4", fetch}, {"txq", query}});

} // namespace

Rules textureRules() {
    return rules;
}

} // namespace leeway::emulator
