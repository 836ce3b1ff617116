#include "views/compare/figure_table.h"

#include "core/advice/units.h"
#include "core/explore/bands.h"
#include "views/common/figure_text.h"
#include "views/common/wording.h"
#include "views/state/document.h"

#include <map>

namespace leeway::views {

namespace {

QString relativeChange(double before, double after) {
    if (before == after || before == 0)
        return {};
    return (after > before ? "+" : "−") + percentText(std::abs(after / before - 1));
}

QString timeCell(const Figures& figures) {
    return banded(timeText(figures.time.ms), timeBandOf(figures)) + ", " + timeBasisOf(figures);
}

QString timeChange(const Figures& first, const Figures& second) {
    if (!comparable(first, second))
        return "not comparable";
    const QString change = relativeChange(first.time.ms, second.time.ms);
    const bool isClear = isSurelyNoSlower(first, second) || isSurelyNoSlower(second, first);
    return change.isEmpty() || isClear ? change : change + ", unclear";
}

QString energyCell(const std::optional<EnergyFigure>& energy) {
    return energy ? banded(unbroken(quantityText(energy->joules, "J")), energy->band) + ", " + qs(nameOf(energy->basis))
                  : "";
}

void addCount(std::vector<FigureRow>& rows, const QString& name, double first, double second) {
    if (first > 0 || second > 0)
        rows.push_back({name, qs(quantityText(first)), qs(quantityText(second)), relativeChange(first, second)});
}

void addKernels(std::vector<FigureRow>& rows, const Figures& first, const Figures& second) {
    for (const KernelFigures& a : first.kernels) {
        const auto b = std::ranges::find(second.kernels, a.name, &KernelFigures::name);
        if (b == second.kernels.end())
            continue;
        const QString of = first.kernels.size() > 1 ? " of " + qs(a.name) : "";
        addCount(rows, "Registers" + of, a.resources.registers, b->resources.registers);
        addCount(rows, "Spill store bytes" + of, a.resources.spillStoreBytes, b->resources.spillStoreBytes);
        addCount(rows, "Shared bytes" + of, a.resources.staticSharedBytes + a.dynamicSharedBytes,
                 b->resources.staticSharedBytes + b->dynamicSharedBytes);
        rows.push_back({"Occupancy" + of, occupancyText(a.occupancy), occupancyText(b->occupancy)});
    }
}

void addChoices(std::vector<FigureRow>& rows, const Plan& first, const Plan& second) {
    std::map<QString, FigureRow> bySite;
    for (const auto& [plan, cell] : {std::pair{&first, &FigureRow::first}, {&second, &FigureRow::second}}) {
        for (const Choice& choice : *plan) {
            QStringList options;
            for (const Choice::Option& option : choice.options)
                options << qs(option.key + '=' + option.value);
            for (const std::string& site : choice.sites)
                bySite[qs(choice.technique + ':' + site)].*cell = options.empty() ? "on" : options.join(' ');
        }
    }
    for (const auto& [name, row] : bySite)
        rows.push_back({name, row.first, row.second,
                        row.first == row.second ? ""
                        : row.first.isEmpty()   ? "added"
                        : row.second.isEmpty()  ? "removed"
                                                : "changed"});
}

} // namespace

std::vector<FigureRow> figureRows(const Variant& first, const Variant& second) {
    const Figures& a = first.figures;
    const Figures& b = second.figures;
    const auto speedup = [](const Variant& variant) {
        const QString figure = speedupText(variant.figures.speedup);
        return variant.plan.empty() ? figure : banded(figure, speedupBandOf(variant.figures));
    };
    std::vector<FigureRow> rows{{"Card", qs(a.device), qs(b.device)},
                                {"Time", timeCell(a), timeCell(b), timeChange(a, b)},
                                {"Speed-up", speedup(first), speedup(second)},
                                {"Error", errorText(a) + ", " + errorBasisOf(a), errorText(b) + ", " + errorBasisOf(b),
                                 a.error && b.error ? relativeChange(*a.error, *b.error) : ""}};
    if (const auto before = energyOf(a), after = energyOf(b); before || after)
        rows.push_back({"Energy", energyCell(before), energyCell(after),
                        before && after && before->basis == after->basis && comparable(a, b)
                            ? relativeChange(before->joules, after->joules)
                            : ""});
    addKernels(rows, a, b);
    if (a.counters && b.counters) {
        const auto add = [&](const QString& name, std::uint64_t before, std::uint64_t after) {
            addCount(rows, name + ", emulated", static_cast<double>(before), static_cast<double>(after));
        };
        add("Warp instructions", a.counters->warpInstructions, b.counters->warpInstructions);
        add("Sectors", a.counters->globalSectors(), b.counters->globalSectors());
        add("Bank conflicts", a.counters->bankConflicts, b.counters->bankConflicts);
    }
    addChoices(rows, first.plan, second.plan);
    if (!first.notes.empty() || !second.notes.empty())
        rows.push_back({"Notes", qs(first.notes).simplified(), qs(second.notes).simplified()});
    return rows;
}

} // namespace leeway::views
