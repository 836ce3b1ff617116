#include "views/sites/choice_editor.h"

#include "core/technique/options.h"
#include "views/common/theme.h"
#include "views/common/wording.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QSpinBox>
#include <QWheelEvent>

#include <algorithm>

namespace leeway::views {

namespace {

/// Scrolling the list of sites must not change the plan.
template <typename Control>
class WithoutWheel : public Control {
protected:
    void wheelEvent(QWheelEvent* event) override { event->ignore(); }
};

} // namespace

std::vector<Choice::Option> startingOptions(const TechniqueInfo& technique, const Offer& offer) {
    std::vector<Choice::Option> options;
    for (const OptionSpec& option : technique.options) {
        if (!applies(option, options))
            continue;
        std::string value =
            option.byDefault.value_or(option.words.empty() ? std::to_string(option.most) : option.words.front());
        for (const auto& [key, suggested] : offer.suggested)
            if (key == option.key)
                value = suggested;
        options.push_back({option.key, value});
    }
    return options;
}

ChoiceEditor::ChoiceEditor(const TechniqueInfo& technique, Edited edited) : m_edited(std::move(edited)) {
    setFont(smallFont());
    for (const OptionSpec& option : technique.options)
        addField(option);
}

void ChoiceEditor::addField(const OptionSpec& option) {
    Field field{.spec = option, .box = new QWidget(this)};
    QWidget* control = nullptr;
    if (option.checkText) {
        const QString start = qs(option.byDefault ? *option.byDefault : option.words.front());
        auto* edit = new QLineEdit(start);
        edit->setFixedWidth(2 * fontMetrics().horizontalAdvance(start) + 10);
        connect(edit, &QLineEdit::editingFinished, this, [this, edit] {
            if (edit->isModified())
                report();
            edit->setModified(false);
        });
        connect(edit, &QLineEdit::textEdited, this, [this] {
            if (m_typed)
                m_typed(options());
        });
        field.get = [edit] { return edit->text(); };
        field.set = [edit](const QString& value) { edit->setText(value); };
        control = edit;
    } else if (option.words.empty()) {
        auto* spin = new WithoutWheel<QSpinBox>;
        spin->setRange(option.least, option.most);
        spin->setKeyboardTracking(false);
        spin->setMaximumWidth(fontMetrics().horizontalAdvance("0000") + 26);
        connect(spin, &QSpinBox::valueChanged, this, &ChoiceEditor::report);
        field.get = [spin] { return QString::number(spin->value()); };
        field.set = [spin](const QString& value) {
            const QSignalBlocker quiet(spin);
            spin->setValue(value.toInt());
        };
        control = spin;
    } else {
        auto* combo = new WithoutWheel<QComboBox>;
        for (const std::string& word : option.words)
            combo->addItem(qs(word));
        combo->setEnabled(combo->count() > 1);
        connect(combo, &QComboBox::activated, this, &ChoiceEditor::report);
        field.get = [combo] { return combo->currentText(); };
        field.set = [combo](const QString& value) {
            // A plan may hold a number that is not among the usual ones.
            if (combo->findText(value) < 0)
                combo->addItem(value);
            combo->setCurrentText(value);
        };
        control = combo;
    }
    control->setObjectName(qs(option.key));
    control->setAccessibleName(qs(option.key));
    control->setFocusPolicy(Qt::StrongFocus);
    control->setFont(font());
    auto* label = new QLabel(qs(option.key));
    label->setForegroundRole(QPalette::PlaceholderText);
    auto* layout = new QHBoxLayout(field.box);
    layout->setContentsMargins({});
    layout->setSpacing(4);
    layout->addWidget(label);
    layout->addWidget(control);
    field.box->setToolTip(plainTip(sentence(option.help)));
    m_fields.push_back(std::move(field));
}

void ChoiceEditor::setOptions(const std::vector<Choice::Option>& options) {
    for (const Field& field : m_fields) {
        if (const auto given = std::ranges::find(options, field.spec.key, &Choice::Option::key); given != options.end())
            field.set(qs(given->value));
        field.box->setHidden(!applies(field.spec, options));
    }
    arrange();
}

void ChoiceEditor::resizeEvent(QResizeEvent*) {
    arrange();
}

void ChoiceEditor::arrange() {
    QPoint next;
    int bottom = 0;
    for (const Field& field : m_fields) {
        if (!field.box->isVisibleTo(this))
            continue;
        const QSize size = field.box->sizeHint();
        if (next.x() > 0 && next.x() + size.width() > width())
            next = {0, bottom + 3};
        field.box->setGeometry({next, size});
        next.rx() += size.width() + 10;
        bottom = std::max(bottom, next.y() + size.height());
    }
    setFixedHeight(bottom);
}

std::vector<Choice::Option> ChoiceEditor::options() const {
    std::vector<Choice::Option> options;
    options.reserve(m_fields.size());
    for (const Field& field : m_fields)
        if (applies(field.spec, options))
            options.push_back({field.spec.key, field.get().toStdString()});
    return options;
}

void ChoiceEditor::report() {
    m_edited(options());
}

} // namespace leeway::views
