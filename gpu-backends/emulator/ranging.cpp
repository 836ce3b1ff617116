#include "gpu-backends/emulator/ranging.h"

#include "gpu-backends/emulator/machine.h"

#include <algorithm>
#include <charconv>
#include <cstring>

namespace leeway::emulator {
namespace {

/// Bytes of a region, `end` excluded.
struct Stretch {
    std::uint64_t begin = UINT64_MAX;
    std::uint64_t end = 0;

    void cover(Stretch other) { *this = {std::min(begin, other.begin), std::max(end, other.end)}; }
};

/// What the blocks of one host thread showed and wrote.
struct Watcher final : Observer {
    std::vector<SeenValues> marks;
    std::vector<Stretch> written; ///< By global region.

    void accessed(const Access& access) override {
        if (access.kind == Access::Kind::Load || access.region->space != ptx::Space::Global)
            return;
        Stretch stretch;
        for (int lane = 0; lane < warpSize; ++lane)
            stretch.cover({access.offset(lane), std::uint64_t{access.offset(lane)} + access.sizeBytes});
        written[access.region->index].cover(stretch);
    }
    void finishedBlock() override {}
    void finishedLaunch(std::span<const SegmentCount>) override {}
};

/// Takes the place of a mark's move, whose source is the second slot.
template <typename Real>
void showValue(const Op& op, std::byte* registers, Machine& machine) {
    SeenValues seen;
    const Real* values = lanesAt<Real>(registers, op.slots[1]);
    forEachLane(machine.active, [&](int lane) { seen.add(values[lane]); });
    static_cast<Watcher*>(machine.observer)->marks[op.immediate] += seen;
}

std::optional<std::uint16_t> markOf(const ptx::Instruction& instruction) {
    const std::size_t stem = instruction.text.find(markRegisterStem);
    if (instruction.mnemonic() != "mov" || stem == std::string::npos)
        return std::nullopt;
    const std::string_view rest = std::string_view(instruction.text).substr(stem + markRegisterStem.size());
    std::uint16_t mark = 0;
    const bool isNumber = std::from_chars(rest.data(), rest.data() + rest.size(), mark).ec == std::errc();
    return isNumber ? std::optional(mark) : std::nullopt;
}

template <typename Number>
void addAll(std::span<const std::byte> bytes, SeenValues& range) {
    SeenValues seen;
    for (std::size_t at = 0; at < bytes.size(); at += sizeof(Number)) {
        Number value{};
        std::memcpy(&value, &bytes[at], sizeof value);
        seen.add(value);
    }
    range += seen;
}

void addAll(ScalarType type, std::span<const std::byte> bytes, SeenValues& range) {
    if (type == ScalarType::F32)
        return addAll<float>(bytes, range);
    if (type == ScalarType::F64)
        return addAll<double>(bytes, range);
    for (std::size_t at = 0; at < bytes.size(); at += sizeOf(type))
        range.add(loadScalar(type, &bytes[at]));
}

class RangingRun final : public Target {
public:
    RangingRun(const Task& task, DeviceMemory fresh) : Target(task, std::move(fresh)), m_watchers(task.threads) {
        for (Watcher& watcher : m_watchers) {
            watcher.written.resize(memory().regions(ptx::Space::Global).size());
            m_observers.push_back(&watcher);
        }
        m_result.bufferRanges.resize(task.job.buffers.size());
    }

    Result<JobResult> run() {
        for (BufferIndex storage = 0; storage < task().job.buffers.size(); ++storage)
            survey(storage);
        LEEWAY_TRY(walkSteps(task().job, *this));
        m_result.markRanges.resize(m_watchers.front().marks.size());
        for (const Watcher& watcher : m_watchers)
            for (std::size_t mark = 0; mark < watcher.marks.size(); ++mark)
                m_result.markRanges[mark] += watcher.marks[mark];
        return std::move(m_result);
    }

    Result<void> launch(const Launch& launch) override {
        LEEWAY_TRY(runWhole(LEEWAY_TRY(contextFor(launch)), m_observers, m_result.printed));
        surveyWritten();
        return {};
    }

    Result<void> copy(BufferIndex from, BufferIndex to) override {
        return Target::copy(from, to).map([&] { survey(to); });
    }

    Result<void> fill(BufferIndex storage, std::span<const std::byte> element) override {
        return Target::fill(storage, element).map([&] { survey(storage); });
    }

private:
    void adapt(Program& program) override {
        for (Op& op : program.ops) {
            const ptx::Instruction& instruction = *program.instructions[op.instruction].source;
            const std::optional<std::uint16_t> mark = markOf(instruction);
            if (!mark)
                continue;
            op.run = instruction.has("f64") ? &showValue<double> : &showValue<float>;
            op.immediate = *mark;
            for (Watcher& watcher : m_watchers)
                watcher.marks.resize(std::max<std::size_t>(watcher.marks.size(), *mark + 1));
        }
    }

    void surveyWritten() {
        for (const Region& region : memory().regions(ptx::Space::Global)) {
            Stretch written;
            for (Watcher& watcher : m_watchers)
                written.cover(std::exchange(watcher.written[region.index], {}));
            for (BufferIndex storage = 0; written.end > 0 && storage < task().job.buffers.size(); ++storage)
                if (memory().bytesOf(storage).data() == region.data)
                    survey(storage, written);
        }
    }

    /// Of structs, only the floating-point fields count.
    void survey(BufferIndex storage, Stretch stretch = {0, maxRegionBytes}) {
        const JobBuffer& buffer = task().job.buffers[storage];
        const std::uint64_t each = elementBytes(buffer);
        const std::uint64_t end = (std::min(stretch.end, sizeInBytes(buffer)) + each - 1) / each;
        const std::uint64_t first = std::min(stretch.begin / each, end);
        const auto bytes = memory().bytesOf(storage).subspan(first * each, (end - first) * each);
        SeenValues& range = m_result.bufferRanges[storage];
        if (!buffer.structs)
            return addAll(buffer.type, bytes, range);
        for (const StructLayout::Field& field : buffer.structs->fields)
            if (isFloat(field.type))
                addAll(field.type, gatherField(field, {end - first, each}, bytes).data.bytes(), range);
    }

    std::vector<Watcher> m_watchers;
    std::vector<Observer*> m_observers;
    JobResult m_result;
};

} // namespace

Result<JobResult> recordRanges(const Task& task) {
    return RangingRun(task, LEEWAY_TRY(DeviceMemory::create(task.job, task.module))).run();
}

} // namespace leeway::emulator
