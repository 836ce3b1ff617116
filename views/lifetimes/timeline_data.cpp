#include "views/lifetimes/timeline_data.h"

#include "views/common/wording.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace leeway::views {

namespace {

using Row = TimelineData::Row;

QString keyOf(const Holder& holder) {
    return qs(nameOf(holder.kind)) + ' ' + qs(holder.name) + ' ' + qs(holder.where.file) + ':' +
           QString::number(holder.where.line) + ':' + QString::number(holder.where.column);
}

/// One side's tenures, by holder.
class Side {
public:
    Side(const KernelRegisters& kernel, const HeldCode& code) : m_code(code), m_tenures(kernel.holders.size()) {
        for (int tenure = 0; tenure < std::ssize(code.tenures); ++tenure)
            for (const int holder : code.tenures[tenure].holders)
                m_tenures[holder].push_back(tenure);
    }

    [[nodiscard]] const std::vector<int>& tenuresOf(int holder) const { return m_tenures[holder]; }

    [[nodiscard]] Track trackOf(std::span<const int> holders) const {
        std::map<int, double> changes;
        for (const int holder : holders)
            for (const int index : m_tenures[holder]) {
                const HeldCode::Tenure& tenure = m_code.tenures[index];
                addChanges(tenure, 1.0 / static_cast<double>(tenure.holders.size()), changes);
            }
        return summed(changes);
    }

    [[nodiscard]] static Track trackOf(const HeldCode::Tenure& tenure) {
        std::map<int, double> changes;
        addChanges(tenure, 1, changes);
        return summed(changes);
    }

private:
    static void addChanges(const HeldCode::Tenure& tenure, double share, std::map<int, double>& changes) {
        for (const auto [begin, end] : tenure.live) {
            changes[begin] += share * tenure.words;
            changes[end + 1] -= share * tenure.words;
        }
    }

    static Track summed(std::map<int, double>& changes) {
        std::erase_if(changes, [](const auto& change) { return change.second == 0; });
        Track track;
        double registers = 0;
        int since = 0;
        for (const auto& [instruction, change] : changes) {
            if (registers > 0)
                track.runs.push_back({since, instruction, registers});
            track.area += registers * (instruction - std::exchange(since, instruction));
            registers += change;
            track.most = std::max(track.most, registers);
        }
        return track;
    }

    const HeldCode& m_code;
    std::vector<std::vector<int>> m_tenures;
};

class RowMaker {
public:
    explicit RowMaker(TimelineData& data)
        : m_data(data), m_holders(data.kernel->holders), m_shown(*data.kernel, *data.code) {
        data.rows.reserve(m_holders.size() + data.code->tenures.size());
        if (!data.exactKernel)
            return;
        m_exact.emplace(*data.exactKernel, *data.exactCode);
        for (int holder = 0; holder < std::ssize(data.exactKernel->holders); ++holder)
            if (!m_exact->tenuresOf(holder).empty())
                m_exactHolders[keyOf(data.exactKernel->holders[holder])] = holder;
    }

    void addVariables() {
        for (const std::vector<int>& partners : partnersOfVariables()) {
            Row row = rowOf(partners);
            for (const Holder& holder : row.holders)
                if (const auto same = m_exactHolders.extract(keyOf(holder)))
                    row.exact.push_back(m_exact->trackOf({&same.mapped(), 1}));
            m_data.roots.push_back(add(std::move(row), partners));
        }
        // Those that the variant has no register for.
        for (const auto& [key, index] : m_exactHolders)
            if (const Holder& holder = m_data.exactKernel->holders[index]; holder.kind == Holder::Kind::Variable)
                m_data.roots.push_back(add({.key = key,
                                            .label = qs(holder.name),
                                            .detail = qs(holder.type),
                                            .holders = {holder},
                                            .exact = {m_exact->trackOf({&index, 1})}},
                                           {}));
    }

    void addGroup(Holder::Kind kind, const QString& label) {
        Row group{.kind = kind, .key = label, .label = label};
        std::vector<int> members;
        for (int holder = 0; holder < std::ssize(m_holders); ++holder)
            if (m_holders[holder].kind == kind && !m_shown.tenuresOf(holder).empty()) {
                members.push_back(holder);
                Row row = rowOf({&holder, 1});
                row.depth = 1;
                group.children.push_back(add(std::move(row), {&holder, 1}));
            }
        group.track = m_shown.trackOf(members);
        std::vector<int> exactMembers;
        for (const auto& [key, holder] : m_exactHolders)
            if (m_data.exactKernel->holders[holder].kind == kind)
                exactMembers.push_back(holder);
        if (!exactMembers.empty())
            group.exact = {m_exact->trackOf(exactMembers)};
        if (!members.empty() || !exactMembers.empty())
            m_data.roots.push_back(add(std::move(group), {}));
    }

private:
    /// Variables that share a word, directly or through others, have one row.
    [[nodiscard]] std::vector<std::vector<int>> partnersOfVariables() const {
        std::vector<int> leader(m_holders.size());
        std::iota(leader.begin(), leader.end(), 0);
        for (const HeldCode::Tenure& tenure : m_data.code->tenures)
            if (const int from = leader[tenure.holders.back()], to = leader[tenure.holders.front()]; from != to)
                std::ranges::replace(leader, from, to);
        std::map<int, std::vector<int>> byLeader;
        for (int holder = 0; holder < std::ssize(m_holders); ++holder)
            if (m_holders[holder].kind == Holder::Kind::Variable && !m_shown.tenuresOf(holder).empty())
                byLeader[leader[holder]].push_back(holder);
        std::vector<std::vector<int>> partners;
        for (auto& [first, holders] : byLeader) {
            std::ranges::sort(holders, {}, [&](int holder) { return m_holders[holder].where; });
            partners.push_back(std::move(holders));
        }
        return partners;
    }

    [[nodiscard]] Row rowOf(std::span<const int> holders) const {
        const Holder& first = m_holders[holders.front()];
        Row row{.kind = first.kind, .key = keyOf(first), .track = m_shown.trackOf(holders)};
        QStringList names;
        for (const int holder : holders) {
            row.holders.push_back(m_holders[holder]);
            names << (m_holders[holder].name.empty() ? "no source line" : qs(m_holders[holder].name));
        }
        row.label = names.join(" + ");
        row.detail = holders.size() > 1 ? "merged" : qs(first.type);
        return row;
    }

    /// Adds a row, and below it one for each register of some holders.
    int add(Row row, std::span<const int> holders) {
        std::set<int> tenures;
        for (const int holder : holders)
            tenures.insert(m_shown.tenuresOf(holder).begin(), m_shown.tenuresOf(holder).end());
        for (const int index : tenures) {
            const HeldCode::Tenure& tenure = m_data.code->tenures[index];
            Row child{row.kind, row.key + QString::number(index), qs(tenure.reg)};
            for (const std::string& name : tenure.ptxRegisters)
                child.detail += (child.detail.isEmpty() ? "" : " ") + qs(name);
            for (const int holder : tenure.holders)
                child.holders.push_back(m_holders[holder]);
            child.tenure = &tenure;
            child.track = Side::trackOf(tenure);
            child.writes = tenure.writes;
            child.reads = tenure.reads;
            child.depth = row.depth + 1;
            row.writes.insert(row.writes.end(), tenure.writes.begin(), tenure.writes.end());
            row.reads.insert(row.reads.end(), tenure.reads.begin(), tenure.reads.end());
            row.children.push_back(static_cast<int>(m_data.rows.size()));
            m_data.rows.push_back(std::move(child));
        }
        std::ranges::sort(row.writes);
        std::ranges::sort(row.reads);
        m_data.rows.push_back(std::move(row));
        return static_cast<int>(m_data.rows.size()) - 1;
    }

    TimelineData& m_data;
    const std::vector<Holder>& m_holders;
    Side m_shown;
    std::optional<Side> m_exact;
    std::map<QString, int> m_exactHolders;
};

} // namespace

double Track::at(int instruction) const {
    const auto run = std::ranges::upper_bound(runs, instruction, {}, &Run::end);
    return run != runs.end() && run->begin <= instruction ? run->registers : 0;
}

bool TimelineData::Row::has(const std::string& site) const {
    return !site.empty() && std::ranges::count(holders, site, &Holder::site) > 0;
}

int TimelineData::exactInstructionAt(int instruction) const {
    return instruction == code->peak ? exactCode->peak : static_cast<int>(alignment.toOther(instruction + 0.5));
}

TimelineData prepareTimeline(SharedRegisters kernel, SharedRegisters exact, Level level) {
    const bool showsPtx = level == Level::Ptx || !kernel->sass || (exact && !exact->sass);
    const auto codeOf = [&](const KernelRegisters& side) { return showsPtx ? &side.ptx : &*side.sass; };
    TimelineData data{.kernel = std::move(kernel), .exactKernel = std::move(exact)};
    data.code = codeOf(*data.kernel);
    data.loops = loopBandsOf(data.code->analysis);
    data.peak = data.code->liveAtPeak();
    data.allocated = data.kernel->resources.registers;
    data.scale = std::max({data.peak, data.allocated, 1});
    if (data.exactKernel) {
        data.exactCode = codeOf(*data.exactKernel);
        data.alignment = Alignment(data.code->analysis, data.exactCode->analysis);
        data.scale = std::max({data.scale, data.exactCode->liveAtPeak(), data.exactKernel->resources.registers});
    }
    RowMaker maker(data);
    maker.addVariables();
    maker.addGroup(Holder::Kind::Temporary, "temporaries");
    maker.addGroup(Holder::Kind::Address, "addresses");
    maker.addGroup(Holder::Kind::Index, "indices");
    return data;
}

QString registersText(double registers) {
    const auto whole = static_cast<int>(registers);
    return registers == whole ? QString::number(whole) : (whole > 0 ? QString::number(whole) : "") + "½";
}

} // namespace leeway::views
