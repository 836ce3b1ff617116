#include "views/output/output_panel.h"

#include "views/common/chip.h"
#include "views/common/colour_map.h"
#include "views/common/glossary.h"
#include "views/common/theme.h"
#include "views/common/wording.h"
#include "views/output/metrics_text.h"
#include "views/output/picture_view.h"
#include "views/plots/vector_view.h"
#include "views/sites/pattern_preview.h"
#include "views/state/results.h"

#include <QAction>
#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QComboBox>
#include <QPainter>
#include <QSpinBox>
#include <QStackedWidget>

namespace leeway::views {

namespace {

std::optional<Array> outputOf(const Variant& variant, const QString& name) {
    const auto found = variant.outputs.find(name.toStdString());
    return found == variant.outputs.end() || found->second.size() == 0 ? std::nullopt : std::optional(found->second);
}

QString shapeText(const Array& array) {
    QStringList extents;
    for (const std::uint64_t extent : array.shape)
        extents << QString::number(extent);
    return qs(nameOf(array.type)) + ' ' + extents.join("×");
}

/// Keeps the current item if the new list has it.
void setItems(QComboBox& combo, const QStringList& items) {
    const QString current = combo.currentText();
    combo.clear();
    combo.addItems(items);
    combo.setCurrentText(current);
}

} // namespace

OutputPanel::OutputPanel(Results& results, const Inventory* inventory)
    : Panel("Output", results), m_inventory(inventory), m_outputs(new QComboBox), m_shape(new QLabel),
      m_slice(new QSpinBox), m_columns(new QComboBox), m_stack(new QStackedWidget), m_pictures(new PictureView),
      m_vectors(new VectorView), m_absent(new QLabel), m_readout(new TermLabel("readout")),
      m_metrics(new TermLabel("metrics")), m_maskLegend(new TermLabel("maskLegend")) {
    followScored();
    m_outputs->setObjectName("outputPicker");
    m_outputs->setToolTip("The output on show");
    m_outputs->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    m_columns->setObjectName("columnPicker");
    m_columns->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    m_slice->setObjectName("slice");
    m_slice->setPrefix("slice ");
    m_shape->setForegroundRole(QPalette::PlaceholderText);
    m_shape->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    QBoxLayout* strip = addStrip(column());
    for (QWidget* control : std::initializer_list<QWidget*>{m_outputs, m_slice, m_columns, m_shape}) {
        control->setFont(smallFont());
        strip->addWidget(control, control == m_shape ? 1 : 0);
    }
    addActions(*strip);

    m_absent->setAlignment(Qt::AlignCenter);
    m_absent->setWordWrap(true);
    m_absent->setForegroundRole(QPalette::PlaceholderText);
    for (QWidget* page : std::initializer_list<QWidget*>{m_absent, m_pictures, m_vectors})
        m_stack->addWidget(page);
    m_stack->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Ignored);
    m_stack->setMinimumHeight(130);
    column().addWidget(m_stack, 1);
    m_maskLegend->setContentsMargins(8, 2, 8, 0);
    m_maskLegend->hide();
    column().addWidget(m_maskLegend);
    // The readout takes the metrics' place while there is one, so both have one height and nothing jumps.
    QBoxLayout* footer = addStrip(column());
    for (QLabel* label : {m_metrics, m_readout}) {
        label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        label->setFixedHeight(QFontMetrics(smallFont()).lineSpacing() * 3 + 2);
        footer->addWidget(label);
    }
    m_readout->setFont(smallFont());
    m_readout->setWordWrap(false);
    m_readout->hide();

    connect(m_outputs, &QComboBox::activated, this, &Panel::invalidate);
    connect(m_columns, &QComboBox::activated, this, &Panel::invalidate);
    connect(m_slice, &QSpinBox::valueChanged, this, &Panel::invalidate);
    connect(m_pictures, &PictureView::pointed, this, &OutputPanel::describe);
    connect(m_vectors, &VectorView::pointed, this, &OutputPanel::describe);
    connect(&results, &Results::changed, this, &OutputPanel::showMetrics);
    connect(&results, &Results::stateChanged, this, [this] {
        m_absent->setText("Outputs are not saved, and must be made again.\n" + this->results().absence());
    });
}

void OutputPanel::addActions(QBoxLayout& strip) {
    m_flip = addAction("F&lip Exact and Variant", Qt::Key_F);
    m_flip->setCheckable(true);
    m_flip->setIconText("Flip");
    connect(m_flip, &QAction::toggled, m_pictures, &PictureView::setFlipped);
    connect(m_flip, &QAction::toggled, m_vectors, &VectorView::setFlipped);
    m_showMask = addAction("Perforation Mas&k", Qt::Key_M);
    m_showMask->setObjectName("Perforation Mask");
    m_showMask->setCheckable(true);
    m_showMask->setIconText("Mask");
    connect(m_showMask, &QAction::toggled, this, &Panel::invalidate);
    m_worst = addAction("Jump to &Worst Element", Qt::Key_W, this, &OutputPanel::jumpToWorst);
    m_worst->setIconText("Worst");
    QAction* fit = addAction("&Fit Output", Qt::Key_0, this, [this] {
        m_pictures->fit();
        m_vectors->fit();
    });
    fit->setIconText("Fit");
    for (QAction* action : actions()) {
        auto* chip = new Chip(action->iconText(), action->iconText(), action->isCheckable());
        chip->setToolTip(action->text().remove('&') + " (" + action->shortcut().toString() + ')');
        connect(chip, &Chip::clicked, action, &QAction::trigger);
        connect(action, &QAction::toggled, chip, &Chip::setChecked);
        connect(action, &QAction::enabledChanged, chip, &Chip::setEnabled);
        strip.addWidget(chip);
    }
    addAction("Copy &Metrics", this, [this] {
        if (results().scored())
            QApplication::clipboard()->setText(metricsTable(results().scored()->figures));
    });
}

void OutputPanel::listOutputs() {
    QStringList names;
    for (const auto& [name, array] : results().scoredExact()->outputs)
        names << qs(name);
    if (names.isEmpty())
        for (const auto& [name, quality] : results().scored()->figures.outputs)
            names << qs(name);
    setItems(*m_outputs, names);
}

const Quality* OutputPanel::quality() const {
    if (!results().scored())
        return nullptr;
    const auto& outputs = results().scored()->figures.outputs;
    const auto found = outputs.find(m_outputs->currentText().toStdString());
    return found == outputs.end() ? nullptr : &found->second;
}

bool OutputPanel::refresh() {
    m_thread.stop();
    m_exact.reset();
    m_variant.reset();
    const bool hasChoices = results().scored() && !results().scored()->plan.empty();
    if (results().scored()) {
        listOutputs();
        m_exact = outputOf(*results().scoredExact(), m_outputs->currentText());
        if (hasChoices || quality())
            m_variant = outputOf(*results().scored(), m_outputs->currentText());
    }
    m_sides = m_names;
    if (m_exact && quality() && quality()->yardstick && quality()->yardstick->reference == Reference::F64) {
        m_exact = quality()->yardstick->values;
        m_sides = {"fp64", hasChoices ? "variant" : "exact"};
    }
    m_flip->setEnabled(m_variant.has_value());
    m_worst->setEnabled(m_variant && quality());
    findMask();
    describe(-1);
    if (!results().scored() || m_outputs->count() == 0) {
        m_pictures->setPictures(nullptr);
        return results().scored() && results().scoredExact()->analyses &&
               emptyBecause("The workload marks no buffer as an output.");
    }
    showMetrics();
    showArrays();
    return true;
}

void OutputPanel::showMetrics() {
    if (!results().scored())
        return;
    const Figures& figures = results().scored()->figures;
    QString metrics = quality()
                          ? metricsSummary(*quality(), figures, results().preview() != nullptr)
                          : dimmed("The exact kernel's output (") + term(errorBasisOf(figures)) +
                                dimmed("). Switch on a technique in Sites to see the error that it makes, and where.");
    if (m_sides.reference != m_names.reference)
        metrics += ' ' + dimmed("against&nbsp;fp64");
    if (results().preview() && results().preview()->awaitsSchedules)
        metrics += ' ' + dimmed("under&nbsp;one&nbsp;schedule,&nbsp;so&nbsp;far");
    if (const auto& noise = results().scoredExact()->figures.noise)
        metrics += "&nbsp;&nbsp; " + term("noise") + "&nbsp;<b>" + percentText(*noise) + "</b>";
    m_metrics->setText(metrics);
}

void OutputPanel::findMask() {
    const std::string output = m_outputs->currentText().toStdString();
    m_mask =
        m_inventory && m_variant ? maskOver(output, results().scored()->plan, m_inventory->bufferShapes) : std::nullopt;
    m_showMask->setEnabled(m_mask.has_value());
    if (!m_showMask->isChecked())
        m_mask.reset();
    m_maskLegend->setVisible(m_mask.has_value());
    if (!m_mask)
        return;
    const KeptShare kept = keptShareOf(m_mask->perforation, m_variant->shape);
    const bool isFilled = m_mask->perforation.fill != Perforation::Fill::None;
    m_maskLegend->setText(QString("<span style='color:%1'>■</span> ").arg(QColor(maskTint).name()) +
                          (m_mask->technique == "perforate-input" ? "not loaded" : "not computed") +
                          (isFilled ? ", but filled in: " : ": ") +
                          strong(shareText(1 - kept.fraction, kept.isEstimate)) +
                          dimmed(" of " + escaped(qs(m_mask->buffer)) + ". Zoom in for the pattern."));
}

void OutputPanel::showArrays() {
    const ArrayForm form = m_exact ? ArrayForm::of(m_exact->shape) : ArrayForm{};
    m_shape->setText(m_exact ? shapeText(m_variant.value_or(*m_exact)) : "");
    const QSignalBlocker quiet(m_slice);
    m_slice->setMaximum(static_cast<int>(form.slices) - 1);
    m_slice->setVisible(form.slices > 1);
    m_columns->setVisible(!form.isPicture() && form.channels > 1);
    if (!m_exact) {
        m_stack->setCurrentWidget(m_absent);
    } else if (form.isPicture()) {
        m_thread.start([this, exact = *m_exact, variant = m_variant, sides = m_sides, slice = m_slice->value(),
                        mask = m_mask, earlier = m_pictures->pictures(),
                        nonFinite = colours().nonFinite.rgb()](const TaskThread::Context& context) {
            const auto pictures = std::make_shared<Pictures>(
                preparePictures(exact, variant, slice, nonFinite, context.stop, earlier.get()));
            pictures->sides = sides;
            if (mask)
                addMask(*pictures, mask->perforation, maskTint, context.stop);
            context.answer([this, pictures] { m_pictures->setPictures(pictures); });
        });
        m_stack->setCurrentWidget(m_pictures);
    } else {
        QStringList views{"points (0, 1)"};
        for (std::uint64_t channel = 0; channel < form.channels; ++channel)
            views << QString("column %1").arg(channel);
        setItems(*m_columns, views);
        const int column = form.channels == 1 ? 0 : m_columns->currentIndex() - 1;
        std::vector<std::uint64_t> filled;
        for (std::uint64_t row = 0; m_mask && row < form.width; ++row)
            if (isFilledIn(m_mask->perforation, m_exact->shape, row * form.channels, form.channels))
                filled.push_back(row);
        m_vectors->setFilledRows(std::move(filled));
        m_vectors->setArrays(*m_exact, m_variant, column < 0 ? std::nullopt : std::optional(column), m_sides);
        m_stack->setCurrentWidget(m_vectors);
    }
}

void OutputPanel::jumpToWorst() {
    if (!m_exact || !quality())
        return;
    const ArrayForm form = ArrayForm::of(m_exact->shape);
    const std::uint64_t worst = quality()->worstElement;
    const std::uint64_t element = worst % form.sliceSize() / form.channels;
    if (form.isPicture()) {
        m_slice->setValue(static_cast<int>(worst / form.sliceSize()));
        if (m_pictures->pictures())
            m_pictures->focusOn(QPoint(static_cast<int>(element % form.width), static_cast<int>(element / form.width)));
        return;
    }
    if (m_columns->currentIndex() > 0) {
        m_columns->setCurrentIndex(static_cast<int>(worst % form.channels) + 1);
        invalidate();
    }
    m_vectors->focusOn(element);
}

void OutputPanel::describe(qint64 index) {
    const std::uint64_t channels = m_exact ? ArrayForm::of(m_exact->shape).channels : 0;
    const bool valid = m_exact && index >= 0 && index + channels <= m_exact->size();
    m_metrics->setVisible(!valid);
    m_readout->setVisible(valid);
    if (!valid)
        return;
    const auto row = [](const QString& place, const QString& name, QString values) {
        return "<tr><td>" + place + "&nbsp;&nbsp;</td><td>" + dimmed(escaped(name)) + "&nbsp;&nbsp;</td><td>" +
               values.replace("  ", "&nbsp;&nbsp;</td><td>") + "</td></tr>";
    };
    QString table =
        row("<b>" + subscriptText(m_exact->shape, index) + "</b>", m_sides.reference, elementText(*m_exact, index));
    if (m_variant) {
        QStringList differences;
        for (std::uint64_t each = index; each < index + channels; ++each)
            differences << numberText(differenceOf(m_exact->at(each), m_variant->at(each)));
        table += row({}, m_sides.scored, elementText(*m_variant, index)) + row({}, "error", differences.join("  "));
    }
    m_readout->setText("<table cellspacing=0>" + table + "</table>");
}

QSize OutputPanel::pictureSize() const {
    return m_stack->size();
}

void OutputPanel::drawPicture(QPaintDevice& device) {
    if (m_stack->currentWidget() == m_vectors)
        return m_vectors->drawPicture(device);
    QPainter painter(&device);
    painter.fillRect(m_stack->rect(), colours().base);
    m_stack->render(&painter, {}, {}, DrawChildren);
}

} // namespace leeway::views
