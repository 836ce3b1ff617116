#include "views/workload/workload_form.h"

#include "core/draft/toml_text.h"
#include "core/support/files.h"
#include "core/workload/text.h"
#include "views/common/chip.h"
#include "views/common/error_label.h"
#include "views/common/theme.h"
#include "views/common/wording.h"
#include "views/workload/form_field.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QEvent>
#include <QFileDialog>
#include <QLineEdit>
#include <QScrollBar>
#include <QWheelEvent>

namespace leeway::views {

using draft::FieldKind;
using draft::Path;
using draft::TomlEditor;
using draft::operator/; // NOLINT(misc-unused-using-decls): the check does not see operators used

namespace {

constexpr std::size_t fieldsInRow = 4;
constexpr int indentPixels = 20;
/// A longer list is no use in one line.
constexpr std::size_t longestEditable = 4000;
/// A captured workload may have thousands of steps, whose fields would take minutes to lay out.
constexpr std::ptrdiff_t mostStepSpots = 500;

QString dottedName(const Path& path) {
    QStringList keys;
    for (const std::string& key : path)
        keys << qs(key);
    return keys.join('.');
}

/// The wheel scrolls the form, and does not change what it passes over.
class SteadyCombo : public QComboBox {
protected:
    void wheelEvent(QWheelEvent* event) override { event->ignore(); }
};

Result<void> checkNewName(const TomlEditor& editor, const std::string& table, const std::string& name) {
    if (!text::isIdentifier(name))
        return badInput({}, "a name has letters, digits and _, and does not start with a digit");
    if (editor.has({table, name}))
        return badInput({}, "'" + name + "' is there already");
    return {};
}

} // namespace

WorkloadForm::WorkloadForm() {
    setObjectName("workloadForm");
    setFrameShape(QFrame::NoFrame);
    setWidgetResizable(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
}

void WorkloadForm::load(std::optional<TomlEditor> editor, std::filesystem::path path) {
    m_editor = std::move(editor);
    m_path = std::move(path);
    m_error.reset();
    rebuild();
}

void WorkloadForm::setKernels(std::vector<KernelSignature> kernels) {
    const auto outline = [](const std::vector<KernelSignature>& list) {
        std::string all;
        for (const KernelSignature& kernel : list)
            for (const Parameter& parameter : kernel.parameters)
                all += kernel.name + ' ' + parameter.typeName + ' ' + parameter.name + '\n';
        return all;
    };
    const bool differs = outline(kernels) != outline(m_kernels);
    m_kernels = std::move(kernels);
    if (differs)
        rebuild();
}

void WorkloadForm::rebuild() {
    const int scrolled = verticalScrollBar()->value();
    const QString focused = focusWidget() && focusWidget()->hasFocus() ? focusWidget()->objectName() : "";
    // One of its own buttons may have led here.
    if (QWidget* old = takeWidget())
        old->deleteLater();
    m_spots.clear();
    m_beforeTyping.reset();
    m_refusal.reset();
    auto* page = new QWidget;
    m_column = new QVBoxLayout(page);
    m_column->setContentsMargins(0, 0, 10, 6);
    m_column->setSpacing(4);
    if (m_editor) {
        addRow({"source"});
        addField({"source"}, "Source", FieldKind::Text, 1);
        addField({"options"}, "Options, as -Iinc, -DN=4", FieldKind::Texts, 1, true);
        addNamedValues("params", "Params");
        for (const auto& [table, title] : {std::pair{"defines", "Defines"}, {"timing", "Params for timing"}})
            if (m_editor->has({table}))
                addNamedValues(table, title);
        addHeading("Buffers", [this](const QString& name) {
            restructure({"buffers"}, [&](TomlEditor& editor) -> Result<void> {
                LEEWAY_TRY(checkNewName(editor, "buffers", name.toStdString()));
                LEEWAY_TRY(editor.set({"buffers", name.toStdString(), "type"}, R"("f32")"));
                return editor.set({"buffers", name.toStdString(), "shape"}, "[1024]");
            });
        });
        addRow({"buffers"});
        for (const std::string& name : m_editor->keysOf({"buffers"}))
            addBuffer(name);
        addHeading("Steps");
        addSteps({"steps"}, 0);
        addRow({"steps"});
        auto* add = new Chip("add launch", "Add a Launch", false);
        connect(add, &Chip::clicked, this, [this] { restructure({"steps"}, draft::addLaunch); });
        m_row->addWidget(add, 0, Qt::AlignLeft);
    }
    m_column->addStretch();
    setWidget(page);
    page->show();
    showMarks();
    verticalScrollBar()->setValue(scrolled);
    if (auto* again = focused.isEmpty() ? nullptr : page->findChild<QWidget*>(focused))
        again->setFocus();
}

void WorkloadForm::addHeading(const QString& title, const std::function<void(const QString&)>& add) {
    auto* label = new QLabel(title);
    label->setFont(bold(font()));
    auto* row = new QHBoxLayout;
    row->addWidget(label, 1);
    m_column->addSpacing(8);
    m_column->addLayout(row);
    if (!add)
        return;
    auto* name = new QLineEdit;
    name->setObjectName("add " + title.toLower());
    name->setPlaceholderText("Add: a name, then Enter");
    name->setFont(smallFont());
    name->setFixedWidth(name->fontMetrics().horizontalAdvance(name->placeholderText()) + 16);
    connect(name, &QLineEdit::returnPressed, this, [name, add] { add(name->text().trimmed()); });
    row->addWidget(name);
}

void WorkloadForm::addRow(const Path& path, int indent) {
    m_row = new QHBoxLayout;
    m_row->setContentsMargins(indent * indentPixels, 0, 0, 0);
    m_row->setSpacing(6);
    auto* label = new ErrorLabel("error " + dottedName(path));
    label->setContentsMargins(indent * indentPixels, 0, 0, 2);
    m_column->addLayout(m_row);
    m_column->addWidget(label);
    m_spots.push_back({path, nullptr, label});
}

FormField* WorkloadForm::addField(const Path& path, const QString& caption, FieldKind kind, int stretch,
                                  bool isOptional) {
    auto* field = new FormField(dottedName(path), caption);
    QLineEdit& line = field->edit();
    const bool isLong = m_editor->valueAt(path).size() > longestEditable;
    line.setText(isLong ? "Too long to edit here" : qs(fieldText(*m_editor, path, kind)));
    line.setEnabled(!isLong);
    line.setCursorPosition(0);
    line.installEventFilter(this);
    connect(&line, &QLineEdit::textEdited, this, [=, this](const QString& typed) {
        type(path, [&](TomlEditor& editor) -> Result<void> {
            if (!isOptional && typed.trimmed().isEmpty())
                return badInput({}, "this needs a value");
            return setField(editor, path, kind, typed.toStdString());
        });
    });
    connect(field, &FormField::guessAccepted, this, [this, path] {
        type({}, [&](TomlEditor& editor) -> Result<void> {
            editor.unmarkGuess(path);
            return {};
        });
    });
    m_row->addWidget(field, stretch);
    m_spots.push_back({path, field, m_spots.back().label});
    return field;
}

void WorkloadForm::addButton(const QString& name, const QString& text, const QString& tip,
                             const std::function<void()>& act) {
    auto* chip = new Chip(name, text, false);
    chip->setToolTip(plainTip(tip));
    connect(chip, &Chip::clicked, this, act);
    m_row->addWidget(underCaption({}, chip));
}

void WorkloadForm::addRemover(const Path& path) {
    addButton("remove " + dottedName(path), "×", "Remove it",
              [this, path] { restructure(path, [&](TomlEditor& editor) { return editor.remove(path); }); });
}

void WorkloadForm::addNamedValues(const std::string& table, const QString& title) {
    addHeading(title, [this, table](const QString& name) {
        restructure({table}, [&](TomlEditor& editor) -> Result<void> {
            LEEWAY_TRY(checkNewName(editor, table, name.toStdString()));
            return editor.set({table, name.toStdString()}, "1");
        });
    });
    const std::vector<std::string> names = m_editor->keysOf({table});
    addRow({table});
    for (std::size_t index = 0; index < names.size(); ++index) {
        if (index > 0 && index % fieldsInRow == 0)
            addRow({table, names[index]});
        addField({table, names[index]}, qs(names[index]), FieldKind::Value, 1);
        addRemover({table, names[index]});
    }
    fillRow(names.size(), true);
}

void WorkloadForm::addBuffer(const std::string& name) {
    const Path buffer{"buffers", name};
    addRow(buffer);
    const std::string symbol = fieldText(*m_editor, buffer / "symbol", FieldKind::Text);
    auto* label = new Chip("preview " + qs(name), fontMetrics().elidedText(qs(name), Qt::ElideMiddle, 84), false);
    label->setToolTip(plainTip("Show the data of " + qs(name)));
    label->setFixedWidth(104);
    connect(label, &Chip::clicked, this, [this, name] { emit bufferChosen(qs(name)); });
    m_row->addWidget(underCaption(symbol.empty() ? "" : "Symbol " + qs(symbol), label));
    QLineEdit& type = addField(buffer / "type", "Type", FieldKind::Text, 2)->edit();
    type.setToolTip(plainTip("f64 f32 f16 bf16 i8 u8 i16 u16 i32 u32 i64 u64, or struct NAME"));
    addField(buffer / "shape", "Shape, slowest first", FieldKind::Values, 5, true);
    addData(buffer);
    auto* output = new QCheckBox("Output");
    output->setObjectName(dottedName(buffer / "output"));
    output->setToolTip(plainTip("An output is compared with the baseline's after the last step."));
    output->setChecked(m_editor->valueAt(buffer / "output") == "true");
    connect(output, &QCheckBox::toggled, this, [this, path = buffer / "output"](bool isOn) {
        this->type({}, [&](TomlEditor& editor) { return editor.set(path, isOn ? "true" : "false"); });
    });
    m_row->addWidget(underCaption({}, output));
    addRemover(buffer);
    addStructFields(buffer / "fields", {});
}

void WorkloadForm::addStructFields(const Path& table, const QString& prefix) {
    for (const std::string& key : m_editor->keysOf(table)) {
        const Path field = table / key;
        const std::string_view value = m_editor->valueAt(field);
        if (!value.empty() && !value.starts_with('{'))
            continue;
        if (!initialiserOf(*m_editor, field).key.empty() || m_editor->keysOf(field).empty()) {
            addRow(field, 1);
            auto* name = new QLabel;
            name->setTextFormat(Qt::PlainText);
            name->setText(prefix + '.' + qs(key));
            m_row->addWidget(underCaption("Field", name), 4);
            addData(field);
        }
        addStructFields(field, prefix + '.' + qs(key));
    }
}

void WorkloadForm::addData(const Path& buffer) {
    const draft::InitialiserKey& now = initialiserOf(*m_editor, buffer);
    auto* kinds = new SteadyCombo;
    kinds->setObjectName(dottedName(buffer / "data"));
    kinds->addItems({"Zeros", "Uniform", "Normal", "One value", "Expression", "Values", "File…"});
    kinds->setCurrentIndex(&now - draft::initialiserKeys.data());
    connect(kinds, &QComboBox::activated, this, [this, buffer, kinds, before = kinds->currentIndex()](int index) {
        const draft::InitialiserKey& wanted = draft::initialiserKeys[index];
        kinds->setCurrentIndex(before);
        emit bufferChosen(qs(buffer[1]));
        // The form may be rebuilt while the file dialog is open, and the box must not go in the middle of its signal.
        if (wanted.key == "file")
            QMetaObject::invokeMethod(this, [this, buffer] { pickFile(buffer); }, Qt::QueuedConnection);
        else if (index != before)
            restructure(buffer, [&](TomlEditor& editor) {
                return setInitialiser(editor, buffer, wanted, std::string(wanted.example));
            });
    });
    m_row->addWidget(underCaption("Data", kinds));
    if (now.key.empty()) {
        m_row->addWidget(new QWidget, 5);
        return;
    }
    constexpr const char* captions[] = {"",       "From, up to", "Mean, deviation", "Value", "In i, or i0, i1, …",
                                        "Values", "File"};
    addField(buffer / std::string(now.key), captions[kinds->currentIndex()], now.kind, 5);
}

void WorkloadForm::pickFile(const Path& buffer) {
    const std::filesystem::path folder = folderOf(m_path);
    const std::filesystem::path file =
        QFileDialog::getOpenFileName(this, "Data File", pathText(folder),
                                     "Data (*.npy *.png *.jpg *.jpeg *.bmp *.tga *.pgm *.ppm *.csv *.tsv *.txt *.bin "
                                     "*.raw);;All files (*)")
            .toStdString();
    if (file.empty() || !m_editor)
        return;
    const std::string name = (folderOf(file) / file.filename()).lexically_relative(folder);
    restructure(buffer, [&](TomlEditor& editor) -> Result<void> {
        LEEWAY_TRY(setInitialiser(editor, buffer, draft::initialiserKeys.back(), name));
        LEEWAY_TRY(editor.set(buffer / "file", draft::tomlString(name)));
        return fitParamsToFile(editor, buffer, m_path);
    });
}

void WorkloadForm::addSteps(const Path& steps, int indent) {
    const std::vector<std::string> positions = m_editor->keysOf(steps);
    for (std::size_t index = 0; index < positions.size(); ++index) {
        if (std::ranges::count_if(m_spots, [](const Spot& spot) { return spot.path.front() == "steps"; }) >
            mostStepSpots) {
            auto* rest =
                new QLabel(QString("And %1 more, which only a text editor shows.").arg(positions.size() - index));
            rest->setObjectName("more " + dottedName(steps));
            rest->setIndent(indent * indentPixels);
            m_column->addWidget(rest);
            return;
        }
        const Path step = steps / positions[index];
        addRow(step, indent);
        const bool launches = m_editor->has(step / "kernel");
        if (launches) {
            addField(step / "kernel", "Launch", FieldKind::Text, 4);
            addField(step / "grid", "Grid: x, y, z", FieldKind::Values, 6);
            addField(step / "block", "Block: x, y, z", FieldKind::Values, 3);
            addField(step / "shared_bytes", "Dynamic shared bytes", FieldKind::Value, 3, true);
        } else if (m_editor->has(step / "repeat")) {
            addField(step / "repeat", "Repeat", FieldKind::Value, 1);
            addField(step / "index", "Index", FieldKind::Text, 1, true);
            m_row->addStretch(2);
        } else if (m_editor->has(step / "swap")) {
            addField(step / "swap", "Swap", FieldKind::Texts, 1);
            m_row->addStretch(1);
        } else {
            for (const std::string& action : m_editor->keysOf(step))
                for (const std::string& key : m_editor->keysOf(step / action))
                    addField(step / action / key, sentence(action).chopped(1) + ": " + qs(key), FieldKind::Value, 1);
        }
        addRemover(step);
        if (launches)
            addArguments(step, indent + 1);
        addSteps(step / "steps", indent + 1);
    }
}

void WorkloadForm::addArguments(const Path& launch, int indent) {
    const Path list = launch / "args";
    const auto kernel =
        std::ranges::find(m_kernels, fieldText(*m_editor, launch / "kernel", FieldKind::Text), &KernelSignature::name);
    const std::size_t count = m_editor->keysOf(list).size();
    const bool isKnown = kernel != m_kernels.end();
    const bool fits = isKnown && kernel->parameters.size() == count;
    addRow(list, indent);
    for (std::size_t index = 0; index < count; ++index) {
        const Path argument = list / std::to_string(index);
        if (index > 0 && index % fieldsInRow == 0)
            addRow(argument, indent);
        const Parameter* parameter =
            isKnown && index < kernel->parameters.size() ? &kernel->parameters[index] : nullptr;
        addField(argument,
                 parameter ? qs(parameter->name) + ": " + qs(parameter->typeName)
                           : QString("Argument %1").arg(index + 1),
                 FieldKind::Value, 1);
        if (!fits)
            addRemover(argument);
    }
    if (!fits)
        addButton("add " + dottedName(list), "+", "Add an argument", [this, list, count] {
            restructure(list, [&](TomlEditor& editor) {
                return editor.has(list) ? editor.set(list / std::to_string(count), "0") : editor.set(list, "[0]");
            });
        });
    fillRow(count, !fits);
    m_row->addStretch(count == 0 ? 1 : 0);
}

/// With room for the fields that a last row lacks, so that its columns line up with those of other rows.
void WorkloadForm::fillRow(std::size_t fields, bool haveRemovers) {
    for (; fields % fieldsInRow != 0; ++fields) {
        m_row->addWidget(new QWidget, 1);
        if (haveRemovers)
            m_row->addSpacing(Chip({}, "×", false).sizeHint().width() + m_row->spacing());
    }
}

void WorkloadForm::type(const Path& path, const Edit& edit) {
    if (path.empty() || !m_beforeTyping || m_beforeTyping->first != path)
        m_beforeTyping = {path, *m_editor};
    TomlEditor changed = m_beforeTyping->second;
    if (const Result<void> done = edit(changed)) {
        m_editor = std::move(changed);
        if (m_refusal && (m_refusal->first == path || m_refusal->first.size() == 1))
            m_refusal.reset();
    } else {
        m_refusal = {path, done.error()};
    }
    showMarks();
    emit edited();
}

void WorkloadForm::restructure(const Path& path, const Edit& edit) {
    TomlEditor changed = *m_editor;
    m_error.reset();
    if (const Result<void> done = edit(changed); !done) {
        m_error = {path, done.error()};
        return showMarks();
    }
    m_editor = std::move(changed);
    rebuild();
    emit edited();
}

bool WorkloadForm::showError(const std::optional<Error>& error) {
    const std::optional<Path> path = error && m_editor ? m_editor->pathAt(error->where) : std::nullopt;
    m_error.reset();
    if (path && std::ranges::any_of(m_spots, [&](const Spot& spot) { return draft::startsWith(*path, spot.path); }))
        m_error = {*path, *error};
    showMarks();
    return m_error.has_value();
}

void WorkloadForm::showMarks() {
    const std::optional<std::pair<Path, Error>>& shown = m_refusal ? m_refusal : m_error;
    const Spot* nearest = nullptr;
    for (const Spot& spot : m_spots)
        if (shown && draft::startsWith(shown->first, spot.path) &&
            (!nearest || spot.path.size() >= nearest->path.size()))
            nearest = &spot;
    for (const Spot& spot : m_spots) {
        spot.label->showError(nearest && nearest->label == spot.label ? std::optional(shown->second) : std::nullopt,
                              {});
        if (!spot.field)
            continue;
        // The mark of a struct's field is at the end of its line.
        std::optional<std::string> guess = m_editor->guessAt(spot.path);
        if (!guess && spot.path.size() > 3 && spot.path[2] == "fields")
            guess = m_editor->guessAt({spot.path.begin(), spot.path.end() - 1});
        spot.field->setGuess(guess ? std::optional(qs(*guess)) : std::nullopt);
        spot.field->setWrong(&spot == nearest);
    }
}

bool WorkloadForm::eventFilter(QObject* watched, QEvent* event) {
    if (event->type() == QEvent::FocusIn && watched->objectName().startsWith("buffers."))
        emit bufferChosen(watched->objectName().section('.', 1, 1));
    return QScrollArea::eventFilter(watched, event);
}

} // namespace leeway::views
