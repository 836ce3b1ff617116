#include "views/lifetimes/register_origins.h"

#include <QRegularExpression>

namespace leeway::views {

namespace {

using Register = KernelAnalysis::Register;

constexpr int mostCopiesFollowed = 3;

bool matches(const QRegularExpression& pattern, const KernelAnalysis::Instruction& instruction) {
    return pattern.match(QString::fromStdString(instruction.text)).hasMatch();
}

class OriginFinder {
public:
    OriginFinder(const Inventory& inventory, const KernelAnalysis& analysis)
        : m_analysis(analysis), m_readBy(analysis.instructions.size()) {
        for (const auto& [site, offers] : inventory.sites)
            if (site.kind == SiteKind::Variable || site.kind == SiteKind::Array)
                for (const Location& write : site.writes)
                    m_assignments[{write.file, write.line}][write.column] = &site;
        for (const Register& reg : analysis.registers)
            for (const int read : reg.reads)
                m_readBy[read] = &reg;
    }

    [[nodiscard]] RegisterOrigin originOf(const Register& reg) const {
        static const QRegularExpression integerArithmetic(
            R"(^(@\S+\s+)?((add|sub|mul|mad|min|max|div|rem)\S*\.[su]\d+|shl\S*)\s)");
        std::vector<int> writes;
        addRealWrites(reg, mostCopiesFollowed, writes);
        // Variables that are sites hold floats, so a line's tests, indices and addresses are not theirs.
        const bool mayHoldFloats = reg.kind == Register::Kind::Float ||
                                   (reg.kind == Register::Kind::Integer && reg.bits < 64 && !writes.empty() &&
                                    !matches(integerArithmetic, m_analysis.instructions[writes.front()]));
        RegisterOrigin origin;
        for (const int write : writes.empty() ? reg.writes : writes) {
            for (const Location& where : m_analysis.instructions[write].source) {
                if (const Site* site = mayHoldFloats && !writes.empty() ? assignedAt(where) : nullptr)
                    return {where, site};
                if (origin.where.line == 0)
                    origin.where = where;
            }
        }
        return origin;
    }

private:
    void addRealWrites(const Register& reg, int copiesLeft, std::vector<int>& writes) const {
        static const QRegularExpression copy(R"(^(@\S+\s+)?mov\.[^{]*$)");
        std::vector<const Register*> copied;
        for (const int write : reg.writes) {
            if (!matches(copy, m_analysis.instructions[write]))
                writes.push_back(write);
            else if (m_readBy[write] && copiesLeft > 0 && std::ssize(copied) < mostCopiesFollowed)
                copied.push_back(m_readBy[write]);
        }
        // The last copy is a loop's update; the first is often a zero that many registers start from.
        for (auto source = copied.rbegin(); source != copied.rend() && writes.empty(); ++source)
            addRealWrites(**source, copiesLeft - 1, writes);
    }

    /// Of the assignments on a line, the last one that starts at or before the column.
    [[nodiscard]] const Site* assignedAt(const Location& where) const {
        const auto line = m_assignments.find({where.file, where.line});
        if (line == m_assignments.end())
            return nullptr;
        const auto after = line->second.upper_bound(where.column);
        return (after == line->second.begin() ? after : std::prev(after))->second;
    }

    const KernelAnalysis& m_analysis;
    std::vector<const Register*> m_readBy; ///< For each instruction, one register that it reads.
    std::map<std::pair<std::string, int>, std::map<int, const Site*>> m_assignments; ///< By line, then column.
};

} // namespace

std::vector<RegisterOrigin> originsOfRegisters(const Inventory& inventory, const KernelAnalysis& analysis) {
    const OriginFinder finder(inventory, analysis);
    std::vector<RegisterOrigin> origins;
    origins.reserve(analysis.registers.size());
    for (const Register& reg : analysis.registers)
        origins.push_back(finder.originOf(reg));
    return origins;
}

} // namespace leeway::views
