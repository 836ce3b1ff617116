#pragma once

#include "core/technique/plan.h"

#include <QAbstractTableModel>

namespace leeway::views {

class Document;

/// The document's variants, one in each row. Names can be edited.
class VariantsModel : public QAbstractTableModel {
    Q_OBJECT
public:
    enum Column { Name, Speedup, Error, Choices, ColumnCount };

    /// `rename` is given edited names. Without it, they go straight to the document.
    using Rename = std::function<Result<void>(const Plan&, const std::string&)>;
    explicit VariantsModel(Document& document, QObject* parent = nullptr, Rename rename = {});

    [[nodiscard]] const Plan& planAt(int row) const { return m_rows[row].plan; }
    /// With tabs between cells, and every figure's basis and card spelled out.
    [[nodiscard]] QString asText() const;

    [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] int columnCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    [[nodiscard]] Qt::ItemFlags flags(const QModelIndex& index) const override;
    bool setData(const QModelIndex& index, const QVariant& value, int role) override;

signals:
    void renameRefused(const QString& reason);

private:
    struct Row {
        Plan plan;
        QStringList cells;
        bool outdone = false;
        bool outdated = false;
    };
    void reload();

    Document& m_document;
    Rename m_rename;
    std::vector<Row> m_rows;
    QStringList m_headings;
};

} // namespace leeway::views
