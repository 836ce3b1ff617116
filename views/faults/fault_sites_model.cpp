#include "views/faults/fault_sites_model.h"

#include "core/advice/units.h"
#include "views/common/glossary.h"
#include "views/common/theme.h"
#include "views/common/wording.h"

namespace leeway::views {

QString faultSiteTip(const FaultSite& site) {
    const FaultFigures& figures = site.figures;
    QStringList lines{qs(site.label()) + ": " + qs(shareText(figures.share)) + " of the results, struck in " +
                      counted(figures.runs(), "run")};
    for (const FaultOutcome outcome : faultOutcomes) {
        const ObservedRate rate = figures.rate(outcome);
        const std::string seen = figures.runs() > 0 ? rateText(rate.value) + " (" + intervalText(rate) + "), " : "";
        lines << qs(nameOf(outcome)) + ' ' + qs(seen) + "predicted " + qs(rateText(figures.prediction(outcome)));
    }
    if (figures.sizes)
        lines << "The median corruption's error is " + qs(corruptionText(figures.sizes->median)) + '.';
    return lines.join('\n');
}

void FaultSitesModel::show(FaultStudy::Maps maps, FaultSite::Kind kind) {
    if (maps == m_maps && kind == m_kind)
        return;
    beginResetModel();
    m_maps = std::move(maps);
    m_kind = kind;
    m_sites = m_maps.empty() ? std::vector<const FaultSite*>() : sitesOfBoth(*m_maps.front(), *m_maps.back(), kind);
    endResetModel();
}

int FaultSitesModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_sites.size() * m_maps.size());
}

int FaultSitesModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : ColumnCount;
}

QString FaultSitesModel::textAt(int row, int column) const {
    const FaultMap& map = *m_maps[row % m_maps.size()];
    const FaultSite* own = map.find(siteAt(row));
    if (column == Name && !map.plan.empty())
        return "   variant";
    if (column == Name)
        return qs(m_kind == FaultSite::Kind::Variable ? siteAt(row).name : siteAt(row).label());
    if (!own)
        return column == Share ? "none" : "";
    if (column == Share)
        return qs(shareText(own->figures.share));
    if (column == Runs)
        return QString::number(own->figures.runs());
    return qs(siteRateText(own->figures, faultOutcomes[column - FirstOutcome], map));
}

QVariant FaultSitesModel::data(const QModelIndex& index, int role) const {
    const FaultMap& map = *m_maps[index.row() % m_maps.size()];
    switch (role) {
    case Qt::DisplayRole: return textAt(index.row(), index.column());
    case Qt::ForegroundRole: return map.plan.empty() ? QVariant() : colours().variant;
    case Qt::ToolTipRole: {
        const FaultSite* own = map.find(siteAt(index.row()));
        return plainTip(own ? faultSiteTip(*own) : "No result of this group belongs to it in this code.");
    }
    default: return {};
    }
}

QVariant FaultSitesModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal)
        return {};
    const QString outcome = section >= FirstOutcome ? qs(faultOutcomeNames[section - FirstOutcome]) : "";
    if (role == Qt::DisplayRole)
        return QStringList{m_kind == FaultSite::Kind::Line ? "Line" : "Variable", "Share", "Runs"}.value(
            section, outcome.left(1).toUpper() + outcome.mid(1) + " %");
    if (role == Qt::ToolTipRole && section != Name && section != Runs)
        return plainTip(section == Share ? "Its part of the results that a fault could strike." : explain(outcome));
    return {};
}

QString FaultSitesModel::asText() const {
    QString text;
    for (int row = -1; row < rowCount(); ++row)
        for (int column = 0; column < ColumnCount; ++column)
            text += (row < 0 ? headerData(column, Qt::Horizontal, Qt::DisplayRole).toString() : textAt(row, column)) +
                    (column + 1 < ColumnCount ? '\t' : '\n');
    return text;
}

} // namespace leeway::views
