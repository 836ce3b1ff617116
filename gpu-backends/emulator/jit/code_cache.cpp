#include "gpu-backends/emulator/jit/code_cache.h"

#include "core/support/blob.h"

#include <algorithm>

namespace leeway::emulator::jit {
namespace {

constexpr std::size_t mostKernels = 64;

/// Of all that a plan depends on. Source lines are no part of that, so a kernel that a choice leaves alone keeps its
/// code.
std::string keyOf(const Program& program, const Specialisation& specialisation) {
    std::string bytes;
    const auto add = [&](const auto&... fields) {
        (bytes.append(reinterpret_cast<const char*>(&fields), sizeof fields), ...); // NOLINT(*-sizeof-expression)
    };
    add(program.ops.size(), program.segments.size(), program.constants.size(), program.specials.size(),
        program.zeroed.size(), program.slots.size(), program.entry, program.localBytes, specialisation.block,
        specialisation.counts);
    for (const Op& op : program.ops)
        add(op.run, op.slots, op.instruction, op.immediate, op.space, op.count, op.footprint, op.ordered, op.formula);
    for (const Segment& segment : program.segments)
        add(segment.endOp, segment.end, segment.barrier, segment.polls, segment.operand, segment.threadCount,
            segment.taken, segment.next);
    for (const auto& [slot, bits] : program.constants)
        add(slot.offset, bits);
    for (const auto& [slot, special] : program.specials)
        add(slot.offset, special);
    for (const auto* slots : {&program.zeroed, &program.slots})
        for (const Slot slot : *slots)
            add(slot.offset, slot.wide);
    for (const std::optional<std::uint32_t> word : specialisation.parameters)
        add(word.has_value(), word.value_or(0));
    return contentHash(bytes);
}

/// The program's module may be gone, so its instructions are not looked at.
std::shared_ptr<const Kernel> build(CodeGenerator generator, const Program& program,
                                    const Specialisation& specialisation, const Lessons& lessons) {
    std::optional<KernelPlan> plan = planKernel(program, specialisation, lessons);
    if (!plan)
        return nullptr;
    const auto kernel = std::make_shared<Kernel>(Kernel{std::move(*plan)});
    if (specialisation.counts)
        for (const Stretch& stretch : kernel->plan.stretches)
            kernel->counts.emplace_back(stretch);
    kernel->code = generator(*kernel);
    return kernel->code.entry ? kernel : nullptr;
}

} // namespace

std::optional<CodeCache::Compilation> CodeCache::find(const Program& program, const Specialisation& specialisation) {
    const std::scoped_lock lock(m_mutex);
    const auto found =
        std::ranges::find(m_recent, keyOf(program, specialisation), &decltype(m_recent)::value_type::first);
    if (found == m_recent.end())
        return std::nullopt;
    m_recent.splice(m_recent.begin(), m_recent, found);
    return found->second;
}

CodeCache::Compilation CodeCache::compile(const Program& program, const Specialisation& specialisation,
                                          const Lessons& lessons) {
    const std::string key = keyOf(program, specialisation);
    const std::scoped_lock lock(m_mutex);
    m_recent.remove_if([&](const auto& entry) { return entry.first == key; });
    if (m_recent.size() == mostKernels)
        m_recent.pop_back();
    ++m_compilations;
    auto kernel = std::async(std::launch::async, &build, m_generator, program, specialisation, lessons);
    return m_recent.emplace_front(key, Compilation{lessons, std::move(kernel)}).second;
}

} // namespace leeway::emulator::jit
