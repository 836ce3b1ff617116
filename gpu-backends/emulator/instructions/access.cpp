#include "gpu-backends/emulator/instructions/access.h"

#include <fmt/core.h>

#include <algorithm>

namespace leeway::emulator {
namespace {

struct Request {
    Space space;
    U64 address;
    U64 sizeBytes;
    U32 alignBytes;
    Access::Kind kind;
};

bool isAllowed(const Request& request, const Region* region) {
    if (!region || (request.kind != Access::Kind::Load && region->space >= Space::Const))
        return false;
    const U64 offset = request.address - originOf(*region, request.space);
    return offset <= region->sizeBytes && request.sizeBytes <= region->sizeBytes - offset &&
           offset % request.alignBytes == 0;
}

std::string describeProblem(const Request& request, const Region* region) {
    constexpr std::array<std::string_view, 3> kinds{"read", "write", "atomic update"};
    const std::string_view kind = kinds[static_cast<std::size_t>(request.kind)];
    if (!region && request.address < 1 << 20 && request.space <= Space::Global)
        return fmt::format("{} through a null pointer", kind);
    if (!region)
        return fmt::format("{} at the {} address {:#x}, which is in no buffer or variable", kind,
                           ptx::nameOf(request.space), request.address);
    if (request.kind != Access::Kind::Load && region->space >= Space::Const)
        return fmt::format("{} of {}, which kernels can only read", kind, region->name);

    const auto offset = static_cast<S64>(request.address - originOf(*region, request.space));
    if (offset % request.alignBytes != 0)
        return fmt::format("misaligned {} of {} bytes at byte {} of {}, which is not a multiple of {}", kind,
                           request.sizeBytes, offset, region->name, request.alignBytes);
    const S64 element = region->elementBytes;
    if (element == 1 || (offset % element != 0 && element <= 8))
        return fmt::format("out-of-bounds {} of {} bytes at byte {} of {}, which has {} bytes", kind, request.sizeBytes,
                           offset, region->name, region->sizeBytes);
    const S64 count = static_cast<S64>(request.sizeBytes) / element;
    // An access to a struct's field may start inside an element, and before the first one too.
    const S64 first = (offset < 0 ? offset - element + 1 : offset) / element;
    return fmt::format("out-of-bounds {} of {} of {}, which has {} elements", kind,
                       count > 1 ? fmt::format("elements {} to {}", first, first + count - 1)
                                 : fmt::format("element {}", first),
                       region->name, region->sizeBytes / element);
}

[[noreturn]] void refuse(const Op& op, int lane, const Request& request, const Region* region) {
    Fault fault{op.instruction, lane, describeProblem(request, region)};
    if (region && region->space == Space::Local)
        fault.hint = "an index is past the end of a local array, or recursion went too deep";
    else if (region && region->name.starts_with("dynamic"))
        fault.hint = "the step's 'shared_bytes' gives its size";
    throw fault;
}

} // namespace

void locateByLane(const Op& op, const std::byte* addresses, bool wide, Machine& machine, Access& access) {
    const LaneMask wanted = std::exchange(access.lanes, 0);
    Footprint& footprint = machine.footprints.front() = Footprint::unknown();
    access.footprint = &footprint;
    forEachLane(wanted, [&](int lane) {
        const U64 address = wide ? reinterpret_cast<const U64*>(addresses)[lane] + op.immediate
                                 : static_cast<U32>(reinterpret_cast<const U32*>(addresses)[lane] + op.immediate);
        const Request request{op.space, address, access.sizeBytes, access.sizeBytes, access.kind};
        const Region* region = regionAt(machine, op.space, address);
        if (!isAllowed(request, region)) {
            if (!machine.forgiving)
                refuse(op, lane, request, region);
            region = nullptr;
        }
        const auto offset = static_cast<U32>(region ? address - originOf(*region, op.space) : 0);
        if (access.lanes == 0) {
            access.region = region;
            access.firstOffset = offset;
        }
        if (region == access.region) {
            access.lanes |= laneBits[lane];
            footprint.distances[lane] = static_cast<S32>(offset - access.firstOffset);
        }
    });
}

void spreadOverLanes(Machine& machine, Access& access) {
    Footprint spread = Footprint::unknown();
    for (U32 lane = 0; lane < warpSize; ++lane)
        spread.distances[lane] = static_cast<S32>(access.footprint->distances[lane] + lane * access.region->laneStride);
    access.footprint = &(machine.footprints.front() = spread);
}

std::byte* locateOne(const Op& op, Machine& machine, int lane, Space space, U64 address, U64 sizeBytes, U32 alignBytes,
                     Access::Kind kind) {
    const Request request{space, address, sizeBytes, alignBytes, kind};
    const Region* region = regionAt(machine, space, address);
    if (!isAllowed(request, region))
        refuse(op, lane, request, region);
    if (region->space == Space::Global && machine.turn->mayHaveDeferred(*region))
        machine.turn->await();
    return region->data + (address - originOf(*region, space)) + lane * region->laneStride;
}

Op& emitAccess(Builder& ops, Handler handler, const Address& address, std::span<const Slot> values) {
    if (values.size() >= Op{}.slots.size())
        throw Unsupported{"it has too many elements"};
    Op& op = ops.emit(handler, {address.base});
    std::ranges::transform(values, op.slots.begin() + 1, &Slot::offset);
    op.reads = (2U << values.size()) - 1;
    op.writes = op.reads - 1;
    op.immediate = address.offset;
    op.space = address.space;
    ops.assignFootprint(op, address.base);
    op.count = static_cast<std::uint8_t>(values.size());
    return op;
}

} // namespace leeway::emulator
