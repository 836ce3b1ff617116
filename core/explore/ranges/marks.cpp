#include "core/explore/ranges/marks.h"

#include "core/explore/evaluator.h"
#include "core/technique/aliases.h"
#include "core/technique/buffer_pointers.h"

#include <fmt/core.h>

#include <algorithm>

namespace leeway {

namespace {

constexpr DeviceHeader marksHeader{
    "leeway_marks.cuh",
#include "leeway_marks.cuh.inc"
};
constexpr Conversions conversions{"leeway_marks::declared", "leeway_marks::leeway_read", "leeway_marks::leeway_lend",
                                  "leeway_marks::leeway_copy"};

/// The variables or the member that one mark is for.
using Marked = std::vector<VariableId>;

/// The builder compiles choices, and each needs a technique. This one is never offered.
class Marking final : public Technique {
public:
    [[nodiscard]] TechniqueInfo info() const override { return {"ranges"}; }
    [[nodiscard]] std::optional<Offer> offer(const Facts&, const Site&) const override { return {}; }
    [[nodiscard]] Result<std::vector<Form>> rewrite(const Facts&, const ResolvedChoice&) const override { return {}; }
};

std::vector<Marked> chooseMarks(const SourceModel& source, std::map<VariableId, Obstacle>& unwatched) {
    const auto takesMark = [&](const Variable::Field& field) {
        return field.member && !obstacleToRetyping(*field.member, source);
    };
    std::vector<Marked> marks;
    std::set<VariableId> taken;
    for (VariableId id = 0; id < source.variables.size(); ++id) {
        const Variable& variable = source.variables[id];
        if (variable.alias || taken.contains(id) || std::ranges::any_of(variable.fields, takesMark))
            continue;
        const auto aliases = aliasesOf(id, source);
        if (!aliases) {
            unwatched.emplace(id, aliases.error());
            continue;
        }
        marks.push_back(retypedPartsOf(id, *aliases, source));
        taken.insert(marks.back().begin(), marks.back().end());
    }
    return marks;
}

class Recorder {
public:
    Recorder(Explorer::Parts parts, const RunOptions& options, const Control& control)
        : m_parts(parts), m_source(parts.builder.source()), m_options(options), m_control(control) {}

    Result<RecordedRanges> record() {
        LEEWAY_TRY(record(chooseMarks(m_source, m_recorded.unwatched)));
        if (m_recorded.buffers.empty())
            LEEWAY_TRY(record({}));
        for (const auto& [id, range] : std::map(m_recorded.variables))
            if (const auto parent = m_source.variables[id].parent)
                m_recorded.variables[*parent] += range;
        return std::move(m_recorded);
    }

private:
    /// Marks that do not compile together are tried in halves, so that one odd variable does not hide the others.
    Result<void> record(std::span<const Marked> marks) {
        const Result<Build> build = marks.empty() ? m_parts.builder.baseline() : compile(marks);
        if (build)
            return run(build->program, marks);
        if (build.error().kind != ErrorKind::BadInput)
            return Failure(build.error());
        if (marks.size() > 1 && ++m_splits <= maxSplits)
            return record(marks.first(marks.size() / 2)).and_then([&] {
                return record(marks.subspan(marks.size() / 2));
            });
        for (const Marked& marked : marks)
            for (const VariableId id : marked)
                m_recorded.unwatched[id] = {build.error().where, "the source does not compile with a mark on it"};
        return {};
    }

    Result<Build> compile(std::span<const Marked> marks) {
        Form form{.headers = {marksHeader}};
        for (std::size_t mark = 0; mark < marks.size(); ++mark)
            for (const VariableId id : marks[mark])
                form.rewrites.emplace_back(Retype{
                    .variable = id,
                    .type = fmt::format("leeway_marks::marked<{}, {}>", mark, m_source.variables[id].spelledType),
                    .conversions = conversions});
        const Marking marking;
        const PreparedChoice choice{.technique = &marking, .resolved = {.choice = {"ranges"}}, .forms = {form}};
        return m_parts.builder.compile({&choice, 1}, m_control);
    }

    Result<void> run(const Program& program, std::span<const Marked> marks) {
        Job job = m_parts.evaluator.job();
        job.code = program.code;
        job.goal = JobGoal::Ranges;
        const Environment& environment = m_parts.environment;
        Backend& emulator = environment.emulatingBackend();
        if (emulator.gpu())
            return failure(ErrorKind::BackendFailure, "only the emulator records ranges, and it is not there");
        JobResult result = LEEWAY_TRY(std::move(emulator.run({&job, 1}, m_options, m_control).front()));

        result.markRanges.resize(marks.size());
        for (std::size_t mark = 0; mark < marks.size(); ++mark)
            for (const VariableId id : marks[mark])
                m_recorded.variables[id] = result.markRanges[mark];
        m_recorded.buffers.assign(job.buffers.size(), {});
        for (BufferIndex buffer = 0; buffer < job.buffers.size(); ++buffer)
            for (const BufferIndex other : swappingWith(buffer, job))
                m_recorded.buffers[buffer] += result.bufferRanges[other];
        return {};
    }

    static constexpr int maxSplits = 8;

    Explorer::Parts m_parts;
    const SourceModel& m_source;
    const RunOptions& m_options;
    const Control& m_control;
    RecordedRanges m_recorded;
    int m_splits = 0;
};

} // namespace

Result<RecordedRanges> recordRanges(Explorer::Parts parts, const RunOptions& options, const Control& control) {
    return Recorder(parts, options, control).record();
}

} // namespace leeway
