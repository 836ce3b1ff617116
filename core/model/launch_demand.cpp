#include "core/model/launch_demand.h"

#include <algorithm>

namespace leeway {

namespace {

constexpr double sectorsPerPass = 4;

double registersLoaded(const Opcode& opcode) {
    const double elements = opcode.has("v4") ? 4 : opcode.has("v2") ? 2 : 1;
    return opcode.has("f64 b64 s64 u64") ? 2 * elements : elements;
}

/// The compiler leaves `a * b - c` as two PTX instructions with no rounding modifier, and ptxas makes them one.
/// Subtractions that come straight after multiplications are taken to be such pairs.
class FusionFinder {
public:
    /// Takes each instruction in order, and says whether it joins an earlier one.
    bool fuses(const Opcode& opcode) {
        const bool isPlainFloat = opcode.has("f32 f64") && !opcode.has("rn rz rm rp");
        const bool fused = isPlainFloat && opcode.is("sub") && m_products > 0;
        if (fused)
            --m_products;
        else
            m_products = isPlainFloat && opcode.is("mul") ? m_products + 1 : 0;
        return fused;
    }

private:
    int m_products = 0;
};

/// Counts waits on one kind of memory. ptxas starts the loads of straight code together, as far as there are
/// registers to take them.
class WaitCounter {
public:
    explicit WaitCounter(double registers) : m_registers(registers) {}

    void load(double registers, double warps) {
        if (m_free < registers) {
            m_waits += warps;
            m_free = m_registers;
        }
        m_free -= registers;
    }
    /// No later load can move above this point.
    void fence() { m_free = 0; }
    [[nodiscard]] double waits() const { return m_waits; }

private:
    double m_registers;
    double m_free = 0;
    double m_waits = 0;
};

/// ptxas gives the size of the spill code, but not its place. Registers run out where the work is, so a reload is
/// taken to run as often as the typical executed instruction. Many spilled values are stored once, before a loop, so a
/// store is taken to run as often as the typical instruction of the text.
void addSpills(LaunchDemand& demand, const LaunchProfile& profile, const KernelResources& resources,
               double registersInFlight) {
    double executed = 0;
    double squares = 0;
    for (const LaunchProfile::InstructionCount& instruction : profile.instructions) {
        const auto warps = static_cast<double>(instruction.warps);
        executed += warps;
        squares += warps * warps;
    }
    if (executed == 0)
        return;
    const double loads = resources.spillLoadBytes / 4.0 * squares / executed;
    const double stores = resources.spillStoreBytes / 4.0 * executed / static_cast<double>(profile.instructions.size());
    demand.spillAccesses = loads + stores;
    demand.instructions.loadStore += demand.spillAccesses;
    demand.l1Passes += demand.spillAccesses;
    demand.sharedWaits += loads / registersInFlight;
}

} // namespace

LaunchDemand demandOf(const LaunchProfile& profile, const KernelResources& resources, const GpuDescription& gpu) {
    // About half of a thread's registers hold addresses, indices and sums.
    const double registersInFlight = std::max(resources.registers / 2.0, 4.0);
    WaitCounter global(registersInFlight);
    WaitCounter shared(registersInFlight);
    LaunchDemand demand;
    double globalAccesses = 0;
    bool stored = false;
    FusionFinder fusion;
    for (const LaunchProfile::InstructionCount& instruction : profile.instructions) {
        const Opcode opcode(instruction.opcode);
        const auto warps = static_cast<double>(instruction.warps);
        const InstructionCost cost = costOf(opcode, gpu.computeMajor * 10 + gpu.computeMinor);
        if (!fusion.fuses(opcode))
            demand.instructions.add(cost, warps);
        if (opcode.is("bra brx call ret bar barrier membar fence")) {
            global.fence();
            shared.fence();
        }
        if (cost.loadStore == 0 || warps == 0)
            continue;
        if (opcode.has("shared local shfl")) {
            if (opcode.is("ld atom shfl"))
                shared.load(registersLoaded(opcode), warps);
            if (!opcode.has("shared"))
                demand.l1Passes += warps * registersLoaded(opcode);
            continue;
        }
        globalAccesses += warps;
        // Only a load of read-only data can pass a store that might be to the same place.
        if (opcode.is("ld ldu atom")) {
            if (stored && !opcode.has("nc"))
                global.fence();
            global.load(registersLoaded(opcode), warps);
        }
        stored = !opcode.is("ld ldu");
    }
    const Counters counters = profile.counters.value_or(Counters{});
    demand.l1Passes += static_cast<double>(counters.sharedPasses) +
                       std::max(globalAccesses, static_cast<double>(counters.globalSectors()) / sectorsPerPass);
    demand.globalWaits = global.waits();
    demand.sharedWaits = shared.waits();
    addSpills(demand, profile, resources, registersInFlight);
    return demand;
}

} // namespace leeway
