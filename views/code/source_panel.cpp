#include "views/code/source_panel.h"

#include "core/advice/costs.h"
#include "core/advice/units.h"
#include "core/explore/plan_editing.h"
#include "core/support/files.h"
#include "views/code/code_editor.h"
#include "views/code/race_strip.h"
#include "views/common/glossary.h"
#include "views/common/wording.h"
#include "views/editing/edit_strip.h"
#include "views/editing/edits.h"
#include "views/performance/launch_text.h"
#include "views/state/workbench.h"

#include <QAction>
#include <QBoxLayout>
#include <QComboBox>

#include <set>

namespace leeway::views {

namespace {

constexpr std::uintmax_t largestFileShown = 8 << 20;

QString noteOf(const Choice& choice, const Site& site) {
    QString note = qs(choice.technique);
    if (site.kind != SiteKind::Loop && site.kind != SiteKind::Kernel)
        note += ' ' + qs(site.label);
    for (const Choice::Option& option : choice.options)
        note += qs("  " + option.key + '=' + option.value);
    return "↑ " + note + ' ';
}

QString costTip(const Cost& cost) {
    QStringList parts{qs(shareText(cost.timeShare)) + " of the time",
                      qs(quantityText(cost.warpInstructions)) + " warp instructions"};
    if (cost.sectors > 0)
        parts << qs(quantityText(cost.sectors)) + " sectors";
    if (cost.bankConflicts > 0)
        parts << qs(quantityText(cost.bankConflicts)) + " bank conflicts";
    return parts.join(", ") + '.';
}

} // namespace

SourcePanel::SourcePanel(Workbench& workbench)
    : Panel("Source", workbench.results()), m_workbench(workbench), m_picker(new QComboBox),
      m_caption(new TermLabel("SourceCaption")), m_races(new RaceStrip(workbench.selection())) {
    neverFade();
    m_editor = new CodeEditor("sourceEditor", CodeEditor::Language::Cuda, [this](int line, const QString& word) {
        m_workbench.selection().select(selectedAt(m_workbench.inventory(), {shownFile(), line}, word.toStdString()));
    });
    m_picker->setObjectName("filePicker");
    m_picker->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    m_picker->setToolTip("The file on show");
    column().addWidget(m_editor, 1);
    Edits& edits = Edits::of(workbench);
    m_editing = new EditStrip(edits, *m_editor,
                              [this] { return m_files.empty() ? nullptr : &m_files[m_picker->currentIndex()]; });
    column().addWidget(m_editing);
    m_editing->showState();
    m_caption->setContentsMargins(8, 3, 8, 3);
    column().addWidget(m_caption);
    column().addWidget(m_races);

    connect(m_picker, &QComboBox::activated, this, &Panel::invalidate);
    connect(&workbench, &Workbench::startedOver, this, [this] {
        m_toReveal = true;
        m_costedKernel.clear();
        m_picker->setCurrentIndex(m_files.empty() ? -1 : 0);
        editAction().setChecked(false);
    });
    connect(&workbench, &Workbench::opened, this, [this] {
        listFiles();
        invalidate();
    });
    connect(&workbench.document(), &Document::changed, this, [this] {
        if (!m_workbench.document().exploration().sources.empty() && listFiles())
            invalidate();
    });
    connect(&edits, &Edits::changed, this, [this, &edits] {
        m_picker->setEnabled(!edits.typed());
        listFiles();
        invalidate();
    });
    connect(&edits, &Edits::typedRestored, this, [this](const UnsavedEdits::Edit& edit) {
        if (indexOf(edit.name) < 0) {
            m_files.push_back({edit.name, edit.original});
            m_picker->addItem(qs(edit.name));
        }
        m_picker->setCurrentIndex(indexOf(edit.name));
        m_editor->showBytes(edit.text);
        editAction().setChecked(true);
    });
    connect(&workbench, &Workbench::planChanged, this, &Panel::invalidate);
    connect(&results(), &Results::stateChanged, this, [this] {
        m_editor->setGaugesStale(results().isStale() || Edits::of(m_workbench).typed());
        m_races->setEnabled(!results().isStale());
    });
    connect(&workbench, &Workbench::statusChanged, this, [this] {
        const std::string text = m_workbench.error() ? toString(*m_workbench.error()) : "";
        if (std::exchange(m_errorText, text) != text) {
            listFiles();
            invalidate();
        }
    });
    connect(&workbench.selection(), &Selection::changed, this, [this] {
        const std::vector<Location>& lines = m_workbench.selection().current().lines;
        const auto shown = [this](const Location& line) { return indexOf(line.file) == m_picker->currentIndex(); };
        if (!lines.empty() && m_picker->isEnabled() && std::ranges::none_of(lines, shown) &&
            indexOf(lines.front().file) >= 0)
            m_picker->setCurrentIndex(indexOf(lines.front().file));
        m_toReveal = m_toReveal || !lines.empty();
        invalidate();
    });
}

QAction& SourcePanel::editAction() const {
    return m_editing->editAction();
}

void SourcePanel::setMargin(Margin margin) {
    m_margin = margin;
    m_costedKernel.clear();
    invalidate();
}

void SourcePanel::setHeat(SourceHeat heat) {
    if (heat == m_heat)
        return;
    m_heat = std::move(heat);
    if (m_margin == Margin::Heat)
        invalidate();
}

bool SourcePanel::listFiles() {
    if (Edits::of(m_workbench).typed())
        return false;
    const Exploration& exploration = m_workbench.document().exploration();
    std::vector<SourceFile> files = exploration.sources;
    if (!files.empty()) {
        files.push_back({exploration.workloadPath.filename().string(), exploration.workloadText});
    } else if (const std::optional<Error>& error = m_workbench.error(); error && error->where.line > 0) {
        // Nothing could be opened, so show the file that is at fault.
        if (auto text = readFile(exploration.workloadPath.parent_path() / error->where.file, largestFileShown)) {
            files.push_back({error->where.file, std::move(*text)});
            m_workbench.selection().select({.lines = {error->where}});
        }
    }
    if (files == m_files)
        return false;
    const QString shown = m_picker->currentText();
    m_files = std::move(files);
    m_picker->clear();
    for (const SourceFile& file : m_files)
        m_picker->addItem(qs(file.name));
    m_picker->setCurrentText(shown);
    m_toReveal = m_toReveal || m_picker->currentText() != shown;
    return true;
}

int SourcePanel::indexOf(const std::string& file) const {
    const auto found = std::ranges::find(m_files, file, &SourceFile::name);
    return found == m_files.end() ? -1 : static_cast<int>(found - m_files.begin());
}

const std::string& SourcePanel::shownFile() const {
    return m_files[m_picker->currentIndex()].name;
}

bool SourcePanel::refresh() {
    m_editing->showState();
    if (m_files.empty())
        return false;
    // The marks move with the lines as they are typed, and the results know only the old ones.
    const bool isTyped = Edits::of(m_workbench).typed().has_value();
    m_editor->setGaugesStale(isTyped || results().isStale());
    if (isTyped)
        return true;
    const int firstLine = m_editor->firstVisibleLine();
    m_editor->showBytes(m_files[m_picker->currentIndex()].text);
    if (std::exchange(m_lastShown, shownFile()) == shownFile())
        m_editor->setFirstVisibleLine(firstLine);
    m_caption->setVisible(m_margin == Margin::Heat || (m_margin == Margin::TimeShare && results().launch() != nullptr));
    if (m_margin == Margin::TimeShare)
        showCosts();
    else if (m_margin == Margin::Heat)
        showHeat();
    else
        showPressure();
    showNotes();
    showRaces();
    showSelection();
    if (m_margin == Margin::TimeShare)
        revealDearestLine();
    return true;
}

void SourcePanel::showPressure() {
    std::map<int, int> liveByLine;
    if (const auto analysis = results().analysis())
        for (const KernelAnalysis::Instruction& instruction : analysis->instructions)
            for (const Location& where : instruction.source)
                if (where.file == shownFile())
                    liveByLine[where.line] = std::max(liveByLine[where.line], instruction.liveRegisters);
    // One scale for both sides, so that a saving shows as shorter bars.
    int full = 0;
    for (const auto& analysis : {results().analysisIn(results().exact()), results().analysisIn(results().variant())})
        if (analysis)
            for (const KernelAnalysis::Instruction& instruction : analysis->instructions)
                full = std::max(full, instruction.liveRegisters);
    m_editor->showPressure(liveByLine, full);
}

void SourcePanel::showCosts() {
    std::map<int, CodeEditor::Gauge> gauges;
    if (const LaunchPerformance* launch = results().launch()) {
        const CodeCosts costs(*results().onSide(), *launch);
        const std::vector<LineCost> lines = costs.byLine();
        for (const auto& [where, cost] : lines)
            if (where.file == shownFile() && cost.timeShare > 0)
                gauges[where.line] = {qs(shareText(cost.timeShare)).remove(' '),
                                      cost.timeShare / lines.front().cost.timeShare, costTip(cost)};
        m_caption->setText(!costs.fitCode() ? otherCodeNote()
                                            : dimmed("Margin: each line's ") + term("time share") +
                                                  dimmed(" of " + escaped(qs(launch->shape.kernel)) + ' ') +
                                                  modelledNote(results()));
    }
    m_editor->showGauges(std::move(gauges), explain("time share"));
}

void SourcePanel::showHeat() {
    std::map<int, CodeEditor::Gauge> gauges;
    for (const SourceHeat::Line& line : m_heat.lines)
        if (line.where.file == shownFile())
            gauges[line.where.line] = {line.text, line.heat, line.tip};
    m_caption->setText(m_heat.legend);
    m_editor->showGauges(std::move(gauges), {}, CodeEditor::Bars::Heat);
}

/// Once for each kernel, and never away from a selection.
void SourcePanel::revealDearestLine() {
    const auto& gauges = m_editor->gauges();
    if (gauges.empty() || std::exchange(m_costedKernel, results().kernel()) == results().kernel() ||
        !m_workbench.selection().current().lines.empty())
        return;
    m_editor->reveal(
        {std::ranges::max_element(gauges, {}, [](const auto& gauge) { return gauge.second.fill; })->first});
}

void SourcePanel::showNotes() {
    for (const auto& [site, offers] : m_workbench.inventory().sites)
        for (const Offer& offer : offers)
            if (const Choice* choice = findChoice(m_workbench.plan(), offer.technique, site.id);
                choice && site.where.file == shownFile())
                m_editor->addNote(site.where.line, CodeEditor::Note::Choice, noteOf(*choice, site));
    if (const auto& error = m_workbench.error(); error && indexOf(error->where.file) == m_picker->currentIndex())
        m_editor->addNote(error->where.line, CodeEditor::Note::Error, "↑ " + qs(error->message).section('\n', 0, 0));
}

void SourcePanel::showRaces() {
    const SharedVariant& shown = results().onSide();
    const std::shared_ptr<const RaceCheck> check = shown ? shown->figures.races : nullptr;
    m_races->showCheck(check, results().showsVariant(), m_files.front().name);
    if (!check)
        return;
    // A line that is in many races gets the note of the gravest.
    std::set<int> noted;
    for (const auto& [race, isInBaseline] : check->races)
        for (std::size_t side = 0; side < race.sides.size() && race.kind != Race::Kind::SameValue; ++side)
            if (const Location& where = race.sides[side].where;
                where.file == shownFile() && noted.insert(where.line).second)
                m_editor->addNote(where.line, CodeEditor::Note::Error, raceNote(race, side));
}

void SourcePanel::showSelection() {
    const Selected& selected = m_workbench.selection().current();
    std::vector<int> lines;
    for (const Location& where : selected.lines)
        if (indexOf(where.file) == m_picker->currentIndex())
            lines.push_back(where.line);
    m_editor->light(lines);
    if (!std::exchange(m_toReveal, false))
        return;
    if (selected.lines.empty()) {
        for (const auto& [site, offers] : m_workbench.inventory().sites)
            if (site.kind == SiteKind::Kernel && site.where.file == shownFile())
                return m_editor->setFirstVisibleLine(site.where.line - 1);
    }
    m_editor->reveal(lines);
}

} // namespace leeway::views
