#include "views/variants/variants_model.h"

#include "core/explore/bands.h"
#include "views/common/figure_text.h"
#include "views/common/glossary.h"
#include "views/common/theme.h"
#include "views/common/wording.h"
#include "views/state/document.h"

#include <QRegularExpression>

namespace leeway::views {

namespace {

/// `acc precision f16 wide`. The choices tried last come first, since a narrow column shows only the start.
/// `seen` numbers the choices of the rows so far.
QString briefly(Plan plan, std::map<Choice, std::size_t>& seen) {
    static const QRegularExpression function("^[^.@]*\\.");
    for (const Choice& choice : plan)
        seen.emplace(choice, seen.size());
    std::ranges::sort(plan, std::greater(), [&](const Choice& choice) { return seen[choice]; });
    QStringList choices;
    for (const Choice& choice : plan) {
        QStringList words;
        for (const std::string& site : choice.sites)
            words << qs(site).remove(function);
        words = QStringList{words.join(','), qs(choice.technique)};
        for (const Choice::Option& option : choice.options)
            words << qs(option.value);
        choices << words.join(' ');
    }
    return choices.join(" · ");
}

/// The column is narrow, so a doubt takes the place of the band. The tooltip has both.
QString speedupCell(const Variant& variant) {
    const Figures& figures = variant.figures;
    QString speedup = speedupText(figures.speedup);
    const Verdict verdict = verdictOf(figures);
    if (variant.plan.empty())
        return speedup;
    if (verdict == Verdict::Unclear || verdict == Verdict::NoBand)
        return speedup + (verdict == Verdict::Unclear ? " unclear" : " no band");
    return figures.time.basis == TimeBasis::Modelled ? banded(speedup, figures.speedupBand) : speedup;
}

QString numberCell(std::optional<double> value) {
    return value ? QString::number(*value) : "";
}

} // namespace

VariantsModel::VariantsModel(Document& document, QObject* parent, Rename rename)
    : QAbstractTableModel(parent), m_document(document), m_rename(std::move(rename)) {
    if (!m_rename)
        m_rename = std::bind_front(&Document::rename, &document);
    connect(&document, &Document::changed, this, &VariantsModel::reload);
    reload();
}

void VariantsModel::reload() {
    const std::vector<Variant>& variants = m_document.variants();
    const bool alike = !variants.empty() && std::ranges::all_of(variants, [&](const Variant& variant) {
        return comparable(variant.figures, variants.front().figures);
    });
    m_headings = QStringList{"Name", "Speed-up", "Error", "Plan"};
    if (alike) {
        m_headings[Speedup] += '\n' + timeBasisOf(variants.front().figures);
        m_headings[Error] += '\n' + errorBasisOf(variants.front().figures);
    }
    std::vector<Row> rows;
    std::map<Choice, std::size_t> seen;
    for (const Variant& variant : variants) {
        const Figures& figures = variant.figures;
        QStringList cells{qs(variant.name), speedupCell(variant), errorText(figures), briefly(variant.plan, seen)};
        if (!alike) {
            cells[Speedup] += ' ' + timeBasisOf(figures) + ", " + qs(figures.device);
            cells[Error] += ' ' + errorBasisOf(figures);
        }
        if (!variant.notes.empty())
            cells[Choices].prepend("✎ ");
        if (isOutdated(variant))
            cells[Speedup] = speedupText(figures.speedup) + (isStale(variant) ? " stale" : " old");
        rows.push_back({variant.plan, cells, m_document.isOutdone(variant), isOutdated(variant)});
    }

    // A name that is being edited survives a new variant's arrival.
    const bool grew = rows.size() >= m_rows.size() &&
                      std::ranges::equal(m_rows, std::span(rows).first(m_rows.size()), {}, &Row::plan, &Row::plan);
    const int before = rowCount();
    const int after = static_cast<int>(rows.size());
    if (!grew)
        beginResetModel();
    else if (after > before)
        beginInsertRows({}, before, after - 1);
    m_rows = std::move(rows);
    if (!grew)
        endResetModel();
    else if (after > before)
        endInsertRows();
    if (after > 0)
        emit dataChanged(index(0, 0), index(after - 1, ColumnCount - 1));
    emit headerDataChanged(Qt::Horizontal, 0, ColumnCount - 1);
}

QString VariantsModel::asText() const {
    QString text = "name\tdevice\ttime (ms)\tspeed-up\ttime is\terror\terror is\tplan\t"
                   "time band\tspeed-up band\tverdict\tenergy (J)\tenergy is\tenergy band\n";
    for (const Variant& variant : m_document.variants()) {
        const Figures& figures = variant.figures;
        const std::optional<EnergyFigure> energy = energyOf(figures);
        const QStringList cells{spreadsheetCell(qs(variant.name)),
                                qs(figures.device),
                                QString::number(figures.time.ms),
                                QString::number(figures.speedup),
                                timeBasisOf(figures),
                                figures.error ? QString::number(*figures.error) : errorText(figures),
                                errorBasisOf(figures),
                                applyFlags(variant.plan).remove("--apply "),
                                numberCell(timeBandOf(figures)),
                                numberCell(speedupBandOf(figures)),
                                variant.plan.empty() ? "" : qs(nameOf(verdictOf(figures))),
                                energy ? numberCell(energy->joules) : "",
                                energy ? qs(nameOf(energy->basis)) : "",
                                energy ? numberCell(energy->band) : ""};
        text += cells.join('\t') + '\n';
    }
    return text;
}

int VariantsModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_rows.size());
}

int VariantsModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : ColumnCount;
}

QVariant VariantsModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const Row& row = m_rows[index.row()];

    switch (role) {
    case Qt::DisplayRole:
    case Qt::EditRole: return row.cells[index.column()];
    case Qt::ToolTipRole:
        if (const Variant* variant = m_document.find(row.plan))
            return variantTip(*variant, row.outdone);
        return {};
    case Qt::ForegroundRole: return row.outdone || row.outdated ? colours().dim : colours().text;
    default: return {};
    }
}

QVariant VariantsModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section < 0 || section >= ColumnCount)
        return {};
    const bool figure = section == Speedup || section == Error;
    if (role == Qt::TextAlignmentRole)
        return static_cast<int>(Qt::AlignTop | Qt::AlignLeft);
    if (role == Qt::ToolTipRole && figure) {
        QStringList meanings = m_headings[section].split('\n');
        for (QString& word : meanings)
            word += ": " + explain(word);
        return plainTip(meanings.join('\n'));
    }
    return role == Qt::DisplayRole ? m_headings[section] : QVariant();
}

Qt::ItemFlags VariantsModel::flags(const QModelIndex& index) const {
    const bool editable = index.isValid() && index.column() == Name && !planAt(index.row()).empty();
    return QAbstractTableModel::flags(index).setFlag(Qt::ItemIsEditable, editable);
}

bool VariantsModel::setData(const QModelIndex& index, const QVariant& value, int role) {
    if (role != Qt::EditRole || !flags(index).testFlag(Qt::ItemIsEditable))
        return false;
    const Result<void> renamed = m_rename(Plan(planAt(index.row())), value.toString().trimmed().toStdString());
    if (!renamed)
        emit renameRefused(sentence(renamed.error().message));
    return renamed.has_value();
}

} // namespace leeway::views
