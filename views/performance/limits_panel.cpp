#include "views/performance/limits_panel.h"

#include "core/advice/advice.h"
#include "core/advice/costs.h"
#include "core/advice/units.h"
#include "views/common/figure_text.h"
#include "views/common/glossary.h"
#include "views/common/wording.h"
#include "views/performance/launch_text.h"
#include "views/performance/load_bars.h"
#include "views/state/results.h"
#include "views/state/selection.h"

#include <QBoxLayout>
#include <QComboBox>

namespace leeway::views {

namespace {

QString totalsText(const Results& results) {
    const auto row = [](const QString& name, const SharedVariant& variant) {
        return "<tr><td>" + dimmed(name) + "&nbsp;&nbsp;</td><td>" + timeAndEnergy(variant->figures) + "</td></tr>";
    };
    return "<table cellspacing='0'>" + row("exact", results.exact()) +
           (results.hasChoices() ? row("variant", results.variant()) : "") + "</table>";
}

} // namespace

LimitsPanel::LimitsPanel(Results& results, Selection& selection, const Inventory& inventory)
    : Panel("Limits", results), m_inventory(inventory), m_totals(new TermLabel("totals")), m_launches(new QComboBox),
      m_sentence(new TermLabel("sentence")), m_loads(new LoadBars) {
    setFocusPolicy(Qt::ClickFocus);
    m_launches->setObjectName("launchPicker");
    m_launches->setAccessibleName("Launch");
    m_launches->setToolTip("The launch that the model's views show");
    m_launches->setFont(smallFont());
    m_launches->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    QBoxLayout* strip = addStrip(column());
    strip->setDirection(QBoxLayout::TopToBottom);
    strip->setSpacing(8);
    for (QWidget* widget : std::initializer_list<QWidget*>{m_totals, m_launches, m_sentence})
        strip->addWidget(widget);
    column().addSpacing(4);
    column().addWidget(m_loads, 1);

    connect(m_launches, &QComboBox::activated, this,
            [&results](int index) { results.setLaunch(results.onSide()->performance->launches[index].shape); });
    connect(m_sentence, &QLabel::linkActivated, this, [this, &selection](const QString& link) {
        if (link.startsWith('#'))
            selection.select(Selected::of(m_inventory.sites[link.mid(1).toULong()].site));
    });
}

bool LimitsPanel::refresh() {
    if (!results().variant())
        return false;
    m_totals->setText(totalsText(results()));
    listLaunches();
    const LaunchPerformance* launch = results().launch();
    const LaunchPerformance* exact = launchToCompare(results());
    m_sentence->setText(launch ? sentenceAbout(*launch) : dimmed(escaped(whyNoLaunch(results()))));
    m_loads->setLoads(launch ? launch->loads : std::vector<Load>(), exact ? exact->loads : std::vector<Load>());
    return true;
}

void LimitsPanel::listLaunches() {
    m_launches->clear();
    if (const auto& performance = results().onSide()->performance) {
        const LaunchPerformance* shown = results().launch();
        for (const LaunchPerformance& launch : performance->launches)
            m_launches->addItem(QString("%1 · %2 × %3 · %4 of the run")
                                    .arg(qs(shapeText(launch.shape)), QString::number(launch.launches),
                                         timeText(launch.ms), qs(shareText(shareOfRun(*performance, launch)))));
        m_launches->setCurrentIndex(shown ? static_cast<int>(shown - performance->launches.data()) : -1);
    }
    m_launches->setVisible(m_launches->count() > (results().launch() ? 1 : 0));
}

/// The limit explains itself, and each site is a link that selects it.
QString LimitsPanel::sentenceAbout(const LaunchPerformance& launch) const {
    const Advice advice = adviseOn(*results().onSide(), launch, m_inventory);
    QString rest = qs(advice.sentence);
    QString text;
    const auto markUp = [&](const QString& lead, const QString& part, const QString& marked) {
        if (const qsizetype at = rest.indexOf(lead + part); at >= 0) {
            text += escaped(rest.left(at + lead.size())) + marked;
            rest.remove(0, at + lead.size() + part.size());
        }
    };
    if (!launch.loads.empty()) {
        const Bound bound = launch.loads.front().resource;
        markUp(" by ", qs(nameOf(bound)), term(bound));
    }
    for (const Suggestion& suggestion : advice.suggestions) {
        markUp(" ", qs(suggestion.technique), "<b>" + qs(suggestion.technique) + "</b>");
        for (const std::string& id : suggestion.sites) {
            const auto site = std::ranges::find(m_inventory.sites, id, [](const SiteOffers& s) { return s.site.id; });
            markUp(id == suggestion.sites.front() ? " on " : " or ", qs(id),
                   QString("<a href='#%1'>%2</a>").arg(site - m_inventory.sites.begin()).arg(escaped(qs(id))));
        }
    }
    return text + escaped(rest) + ' ' + dimmed("(") + term("modelled") + dimmed(")");
}

} // namespace leeway::views
