#include "views/sites/sites_panel.h"

#include "core/explore/buffer_study.h"
#include "views/common/chip.h"
#include "views/common/focus.h"
#include "views/common/theme.h"
#include "views/common/wording.h"
#include "views/search/tune_strip.h"
#include "views/state/workbench.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QPainter>
#include <QPlainTextEdit>
#include <QScrollArea>

#include <set>

namespace leeway::views {

namespace {

constexpr std::pair<SiteKind, const char*> groupTitles[] = {
    {SiteKind::Variable, "Variables"}, {SiteKind::Array, "Arrays"},   {SiteKind::Loop, "Loops"},
    {SiteKind::Kernel, "Kernels"},     {SiteKind::Buffer, "Buffers"}, {SiteKind::Barrier, "Barriers"},
    {SiteKind::Call, "Calls"},         {SiteKind::Helper, "Helpers"}, {SiteKind::Literal, "Stray doubles"}};

} // namespace

/// Checked while its group is open.
class SitesPanel::GroupHeading : public QAbstractButton {
public:
    GroupHeading(const QString& title, bool quiet) : m_quiet(quiet) {
        setObjectName(title);
        setText(title);
        setCheckable(true);
        setChecked(!quiet);
        setFocusPolicy(Qt::TabFocus);
        setFixedHeight(fontMetrics().height() + 8);
        if (quiet)
            setToolTip("No technique takes these sites.");
    }

    void setCount(int count) {
        m_count = count;
        update();
    }

protected:
    void keyPressEvent(QKeyEvent* event) override {
        if (event->key() == Qt::Key_Left || event->key() == Qt::Key_Right)
            setChecked(event->key() == Qt::Key_Right);
        else if (event->key() == Qt::Key_Up || event->key() == Qt::Key_Down)
            event->ignore();
        else
            QAbstractButton::keyPressEvent(event);
    }

    void paintEvent(QPaintEvent*) override {
        const Colours c = colours();
        QPainter painter(this);
        painter.fillRect(rect(), blend(c.base, c.text, hasFocus() ? 0.12 : 0.035));
        painter.setPen(c.dim);
        painter.drawText(QRect(4, 0, 16, height()), Qt::AlignCenter, isChecked() ? "▾" : "▸");
        painter.setFont(smallFont());
        painter.drawText(rect().adjusted(0, 0, -10, 0), Qt::AlignRight | Qt::AlignVCenter, QString::number(m_count));
        painter.setPen(m_quiet ? c.dim : c.text);
        painter.setFont(m_quiet ? font() : bold(font()));
        painter.drawText(rect().adjusted(22, 0, 0, 0), Qt::AlignVCenter, text());
    }

private:
    int m_count = 0;
    bool m_quiet;
};

SitesPanel::SitesPanel(Workbench& workbench, GalleryOpener openGallery)
    : Panel("Sites", workbench.results()), m_workbench(workbench), m_openGallery(std::move(openGallery)),
      m_filter(new QLineEdit), m_noMatch(new QLabel("No site matches the filter.")), m_scroll(new QScrollArea),
      m_flags(new QPlainTextEdit), m_ranges(workbench, [this] { askForRanges(); }),
      m_buffers(workbench, [this] { askAboutBuffers(); }) {
    neverFade();
    m_filter->setObjectName("siteFilter");
    m_filter->setPlaceholderText("Filter by name or technique");
    m_filter->setClearButtonEnabled(true);
    addStrip(column())->addWidget(m_filter);
    column().addWidget(new TuneStrip(workbench));
    m_noMatch->setObjectName("noSiteMatches");
    m_noMatch->setAlignment(Qt::AlignCenter);
    m_noMatch->setMargin(16);
    m_noMatch->setForegroundRole(QPalette::PlaceholderText);
    m_noMatch->hide();
    column().addWidget(m_noMatch);
    m_scroll->setWidgetResizable(true);
    m_scroll->setFrameShape(QFrame::NoFrame);
    m_scroll->setBackgroundRole(QPalette::Base);
    m_scroll->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_scroll->installEventFilter(this);
    m_filter->installEventFilter(this);
    column().addWidget(m_scroll, 1);
    auto* gap = new QWidget;
    gap->setFixedHeight(3);
    gap->setBackgroundRole(QPalette::Window);
    gap->setAutoFillBackground(true);
    column().addWidget(gap);

    QFont flagsFont = codeFont();
    flagsFont.setPointSizeF(smallFont().pointSizeF());
    m_flags->setObjectName("planText");
    m_flags->setFont(flagsFont);
    m_flags->setReadOnly(true);
    m_flags->setWordWrapMode(QTextOption::WrapAnywhere);
    m_flags->setPlaceholderText("The plan is empty. Switch on a technique above.");
    m_flags->setFixedHeight(m_flags->fontMetrics().lineSpacing() * 3 + 11);
    auto* copy = new Chip("copyPlan", "Copy", false);
    copy->setToolTip("Copy the plan as flags for the command line");
    auto* clear = new Chip("clearPlan", "Clear", false);
    clear->setToolTip("Switch every technique off");
    m_planButtons = {copy, clear};
    QBoxLayout* strip = addStrip(column());
    auto* buttons = new QVBoxLayout;
    buttons->setSpacing(2);
    for (QAbstractButton* button : m_planButtons) {
        button->setFixedWidth(clear->sizeHint().width());
        buttons->addWidget(button);
    }
    strip->addWidget(m_flags);
    strip->addLayout(buttons);

    connect(copy, &Chip::clicked, this, [this] { QApplication::clipboard()->setText(applyFlags(m_workbench.plan())); });
    connect(clear, &Chip::clicked, this, [this] { m_workbench.changePlan({}, "Clear Plan"); });
    connect(m_filter, &QLineEdit::textChanged, this, &SitesPanel::applyFilter);
    connect(&workbench, &Workbench::opened, this, &SitesPanel::rebuild);
    connect(&workbench, &Workbench::planChanged, this, &SitesPanel::showPlan);
    connect(&workbench, &Workbench::statusChanged, this, &SitesPanel::showError);
    connect(&workbench.selection(), &Selection::changed, this, &SitesPanel::showSelection);
}

void SitesPanel::focusFilter() {
    m_filter->setFocus();
    m_filter->selectAll();
}

bool SitesPanel::eventFilter(QObject* watched, QEvent* event) {
    const int key = event->type() == QEvent::KeyPress ? static_cast<QKeyEvent*>(event)->key() : 0;
    if (key != Qt::Key_Down && key != (watched == m_filter ? Qt::Key_Return : Qt::Key_Up))
        return false;
    step(key != Qt::Key_Up, watched == m_filter);
    return true;
}

void SitesPanel::step(bool down, bool fromFilter) {
    std::vector<QWidget*> lines;
    std::ptrdiff_t current = -1;
    const auto add = [&](QWidget* line, bool isCurrent) {
        current = line->isVisible() && isCurrent && !fromFilter ? std::ssize(lines) : current;
        if (line->isVisible())
            lines.push_back(line);
    };
    const std::string& selected = m_workbench.selection().current().siteId;
    for (const Group& group : m_groups) {
        // A filter opens every group, so there is nothing to do with a heading.
        if (m_filter->text().isEmpty())
            add(group.heading, group.heading->hasFocus());
        for (SiteRow* row : group.rows)
            add(row, m_scroll->hasFocus() ? row->site().id == selected : row->isAncestorOf(focusWidget()));
    }
    const std::ptrdiff_t next = current + (down ? 1 : -1);
    if (next < 0)
        return focusFilter();
    if (next >= std::ssize(lines))
        return;
    const std::vector<QWidget*> stops = tabStopsIn(*lines[next]);
    QWidget* stop = stops.empty() ? m_scroll : stops.front();
    if (const auto* row = dynamic_cast<const SiteRow*>(lines[next])) {
        m_workbench.selection().select(Selected::of(row->site()));
        if (QWidget* named = row->toggleNamed(m_filter->text().trimmed()))
            stop = named;
    }
    stop->setFocus(Qt::TabFocusReason);
    m_scroll->ensureWidgetVisible(lines[next], 0, 0);
}

bool SitesPanel::refresh() {
    if (m_rows.empty() && m_workbench.isReady())
        return emptyBecause("There are no sites. A PTX file can be analysed and run, but not rewritten.");
    return !m_rows.empty();
}

void SitesPanel::rebuild() {
    m_groups.clear();
    m_rows.clear();
    const std::vector<SiteOffers>& sites = m_workbench.inventory().sites;
    std::set<std::string> functions;
    for (const SiteOffers& site : sites)
        if (!site.offers.empty() && !site.site.function.empty())
            functions.insert(site.site.function);

    auto* list = new QWidget;
    auto* layout = new QVBoxLayout(list);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    for (const auto& [kind, title] : groupTitles) {
        Group group{};
        bool quiet = true;
        for (const SiteOffers& site : sites) {
            if (site.site.kind == kind) {
                group.rows.push_back(new SiteRow(m_workbench, site, functions.size() > 1, m_openGallery));
                quiet = quiet && site.offers.empty();
            }
        }
        if (group.rows.empty())
            continue;
        group.heading = new GroupHeading(title, quiet);
        connect(group.heading, &QAbstractButton::toggled, this, &SitesPanel::applyFilter);
        layout->addWidget(group.heading);
        for (SiteRow* row : group.rows) {
            layout->addWidget(row);
            m_rows.push_back(row);
        }
        m_groups.push_back(std::move(group));
    }
    layout->addStretch();
    m_scroll->setWidget(list);
    applyFilter();
    showPlan();
    showSelection();
    invalidate();
    askAboutBuffers();
    askForRanges();
}

void SitesPanel::askAboutBuffers() {
    const auto work = [](Explorer& explorer, const Control& control) { return studyBuffers(explorer, control); };
    m_buffers.ask<BufferStudy>(work, [this](const Result<BufferStudy>& study) {
        for (SiteRow* row : m_rows)
            if (const std::string& id = row->site().id; study && study->offers.contains(id))
                row->showAccesses(accessesTo(id, study->accesses), study->offers.at(id));
    });
}

void SitesPanel::askForRanges() {
    using Shared = std::shared_ptr<const Ranges>;
    const auto work = [](Explorer& explorer, const Control& control) { return rangesOf(explorer.parts(), control); };
    m_ranges.ask<Shared>(work, [this](const Result<Shared>& ranges) {
        for (SiteRow* row : m_rows)
            if (ranges && (*ranges)->sites.contains(row->site().id))
                row->showValues((*ranges)->sites.at(row->site().id));
    });
}

void SitesPanel::showPlan() {
    const Plan& plan = m_workbench.plan();
    for (SiteRow* row : m_rows)
        row->showPlan(plan);
    m_flags->setPlainText(applyFlags(plan));
    for (QAbstractButton* button : m_planButtons)
        button->setEnabled(!plan.empty());
}

void SitesPanel::showSelection() {
    const std::string& id = m_workbench.selection().current().siteId;
    for (const Group& group : m_groups) {
        for (SiteRow* row : group.rows) {
            row->setSelected(row->site().id == id);
            if (row->site().id != id)
                continue;
            group.heading->setChecked(true);
            // Once the rows have been laid out again.
            const auto reveal = [this, row] { m_scroll->ensureWidgetVisible(row, 0, 0); };
            QMetaObject::invokeMethod(row, reveal, Qt::QueuedConnection);
        }
    }
}

void SitesPanel::showError() {
    const std::optional<Error>& error = m_workbench.error();
    for (SiteRow* row : m_rows)
        row->setFaulty(error && Selected::of(row->site()).covers(error->where));
}

void SitesPanel::applyFilter() {
    const QString filter = m_filter->text().trimmed();
    m_noMatch->setVisible(!m_rows.empty() &&
                          std::ranges::none_of(m_rows, [&](const SiteRow* row) { return row->matches(filter); }));
    for (const Group& group : m_groups) {
        int count = 0;
        for (SiteRow* row : group.rows) {
            const bool matches = row->matches(filter);
            row->setVisible(matches && (group.heading->isChecked() || !filter.isEmpty()));
            count += matches ? 1 : 0;
        }
        group.heading->setCount(count);
        group.heading->setVisible(count > 0);
    }
}

} // namespace leeway::views
