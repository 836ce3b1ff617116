#pragma once

#include "views/faults/fault_study.h"

#include <QAbstractTableModel>

namespace leeway::views {

/// The variables or the lines of the maps, those that do the most harm first. The variant's row follows the exact one.
class FaultSitesModel : public QAbstractTableModel {
public:
    enum Column { Name, Share, Runs, FirstOutcome, ColumnCount = FirstOutcome + faultOutcomes.size() };

    using QAbstractTableModel::QAbstractTableModel;

    void show(FaultStudy::Maps maps, FaultSite::Kind kind);
    [[nodiscard]] const FaultSite& siteAt(int row) const { return *m_sites[row / m_maps.size()]; }
    /// With tabs between cells.
    [[nodiscard]] QString asText() const;

    [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] int columnCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    [[nodiscard]] QString textAt(int row, int column) const;

    FaultStudy::Maps m_maps;
    FaultSite::Kind m_kind = FaultSite::Kind::Variable;
    std::vector<const FaultSite*> m_sites;
};

/// A few lines on what faults do at a site of a map.
[[nodiscard]] QString faultSiteTip(const FaultSite& site);

} // namespace leeway::views
