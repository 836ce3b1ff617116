#include "views/sites/site_row.h"

#include "core/explore/perforation/pattern.h"
#include "core/explore/plan_editing.h"
#include "views/common/chip.h"
#include "views/common/theme.h"
#include "views/common/wording.h"
#include "views/sites/perforation_editor.h"
#include "views/sites/value_badges.h"
#include "views/state/workbench.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPainter>
#include <QRegularExpression>

namespace leeway::views {

namespace {

constexpr int lineColumnWidth = 34;
constexpr std::size_t togglesPerLine = 2;
constexpr const char* interfaceNote =
    "The kernel is launched with other types or another grid, so the patch changes the host code too.";

QString reasonsOf(const std::vector<Offer>& offers) {
    std::map<std::string, QStringList> techniquesByReason;
    for (const Offer& offer : offers)
        if (offer.declined)
            techniquesByReason[*offer.declined] << qs(offer.technique);
    QStringList lines;
    for (const auto& [reason, techniques] : techniquesByReason)
        lines << "No " + techniques.join(" or ") + ": " + qs(reason);
    return lines.join('\n');
}

/// It starts hidden.
QLabel* smallLabel(const char* name, const QString& text) {
    auto* label = new QLabel;
    label->setObjectName(name);
    label->setTextFormat(Qt::PlainText);
    label->setWordWrap(true);
    label->setFont(smallFont());
    label->setMinimumWidth(1);
    label->setText(text);
    label->hide();
    return label;
}

} // namespace

SiteRow::SiteRow(Workbench& workbench, const SiteOffers& site, bool namesFunction, GalleryOpener openGallery)
    : m_workbench(workbench), m_openGallery(std::move(openGallery)), m_site(site.site), m_nameSpace(new QWidget),
      m_badges(new ValueBadges), m_details(new QVBoxLayout),
      m_interfaceMark(smallLabel("interfaceMark", "⇄ Changes the kernel's interface")),
      m_pattern(smallLabel("pattern", {})), m_values(smallLabel("values", {})),
      m_reasons(smallLabel("reasons", reasonsOf(site.offers))) {
    setObjectName(qs(m_site.id));
    setAccessibleName(qs(m_site.id));
    m_detail = qs(m_site.type.substr(0, m_site.kind == SiteKind::Array ? m_site.type.find('[') : std::string::npos));
    if (namesFunction && m_site.kind != SiteKind::Kernel && !m_site.function.empty())
        m_detail = (m_detail + " in " + qs(m_site.function)).trimmed();
    const QString place =
        m_site.where.line > 0 ? qs("\n" + m_site.where.file + ":" + std::to_string(m_site.where.line)) : "";
    m_tip = qs(m_site.label + "\n" + m_site.id + " " + m_site.type) + place;
    m_nameSpace->setToolTip(plainTip(m_tip));
    m_nameSpace->setMinimumSize(40, fontMetrics().height() + 5);
    // They lie inside the name's room, so that nothing moves when they come.
    auto* besideName = new QHBoxLayout(m_nameSpace);
    besideName->setContentsMargins({});
    besideName->addWidget(m_badges, 0, Qt::AlignRight | Qt::AlignVCenter);

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(lineColumnWidth, 2, 6, 2);
    column->setSpacing(3);
    auto* line = new QHBoxLayout;
    line->addWidget(m_nameSpace, 1);
    column->addLayout(line);
    // A buffer's pattern lies beside its name, and its toggles below.
    const bool isBuffer = m_site.kind == SiteKind::Buffer;
    m_pattern->setWordWrap(false);
    line->addWidget(m_pattern);
    for (const Offer& offer : site.offers) {
        if ((isBuffer || !m_toggles.empty()) && m_toggles.size() % togglesPerLine == 0) {
            line = new QHBoxLayout;
            line->addStretch();
            column->addLayout(line);
        }
        addToggle(offer, *line);
    }
    m_interfaceMark->setToolTip(plainTip(interfaceNote));
    column->addLayout(m_details);
    column->addWidget(m_interfaceMark);
    column->addWidget(m_values);
    column->addWidget(m_reasons);
}

void SiteRow::addToggle(const Offer& offer, QBoxLayout& line) {
    const auto& techniques = m_workbench.inventory().techniques;
    const auto technique = std::ranges::find(techniques, offer.technique, &TechniqueInfo::name);
    if (technique == techniques.end())
        return;
    auto* chip = new Chip(qs(offer.technique), qs(offer.technique), true);
    const QString summary =
        sentence(technique->summary) + (technique->changesInterface ? QString("\n") + interfaceNote : "");
    chip->setToolTip(plainTip(offer.declined ? "Not here: " + qs(*offer.declined) : summary));
    m_available = m_available || !offer.declined;
    connect(chip, &Chip::clicked, this, [this, index = m_toggles.size()](bool on) { apply(m_toggles[index], on); });
    m_toggles.push_back({*technique, startingOptions(*technique, offer), offer.declined.has_value(), chip});
    line.addWidget(chip);
}

void SiteRow::addEditor(Toggle& toggle) {
    const auto edited = [this, &toggle](std::vector<Choice::Option> options) {
        toggle.options = std::move(options);
        apply(toggle, true);
    };
    const auto adopt = [&](auto* editor) {
        toggle.editor = editor;
        toggle.showOptions = [editor](const std::vector<Choice::Option>& options) { editor->setOptions(options); };
        editor->setOptions(toggle.options);
        m_details->addWidget(editor);
    };
    if (perforatesData(toggle.technique.name))
        adopt(new PerforationEditor(toggle.technique, m_workbench.inventory().bufferShapes.at(m_site.id), edited,
                                    [this, &toggle] { m_openGallery({toggle.technique.name, m_site.id}); }));
    else
        adopt(new ChoiceEditor(toggle.technique, edited));
}

void SiteRow::apply(const Toggle& toggle, bool on) {
    const Plan& plan = m_workbench.plan();
    const QString what = withoutMnemonics(qs(toggle.technique.name + " on " + m_site.id));
    if (on)
        m_workbench.changePlan(withChoice(plan, toggle.technique, m_site.id, toggle.options), what);
    else
        m_workbench.changePlan(withoutChoice(plan, toggle.technique.name, m_site.id), "removing " + what);
    m_workbench.selection().select(Selected::of(m_site));
}

QWidget* SiteRow::toggleNamed(const QString& words) const {
    // A letter or two are meant for a variable.
    for (const Toggle& toggle : m_toggles)
        if (words.size() > 2 && !toggle.declined && qs(toggle.technique.name).startsWith(words, Qt::CaseInsensitive))
            return toggle.chip;
    return nullptr;
}

bool SiteRow::matches(const QString& words) const {
    return qs(m_site.id + ' ' + m_site.label).contains(words, Qt::CaseInsensitive) || toggleNamed(words) != nullptr;
}

void SiteRow::showPlan(const Plan& plan) {
    for (Toggle& toggle : m_toggles) {
        const Choice* choice = findChoice(plan, toggle.technique.name, m_site.id);
        toggle.chip->setChecked(choice != nullptr);
        // A declined choice that came from the command line can still be switched off.
        toggle.chip->setEnabled(choice != nullptr || !toggle.declined);
        if (choice && !toggle.editor && !toggle.technique.options.empty())
            addEditor(toggle);
        if (choice)
            toggle.options = choice->options;
        if (toggle.editor) {
            toggle.showOptions(toggle.options);
            toggle.editor->setVisible(choice != nullptr);
        }
    }
    m_interfaceMark->setVisible(std::ranges::any_of(
        m_toggles, [](const Toggle& toggle) { return toggle.technique.changesInterface && toggle.chip->isChecked(); }));
    update();
}

void SiteRow::showValues(const SiteValues& values) {
    m_badges->setValues(values);
    m_values->setText(valuesText(values));
    m_nameSpace->setToolTip(plainTip(m_tip + '\n' + m_values->text()));
    for (Toggle& toggle : m_toggles)
        for (Choice::Option& option : toggle.options)
            if (values.needsBf16() && !toggle.editor && option.value == "f16")
                option.value = "bf16";
    setSelected(m_selected);
}

void SiteRow::showAccesses(std::span<const BufferAccess> accesses, const std::vector<Offer>& offers) {
    QStringList sentences;
    for (const BufferAccess& access : accesses)
        sentences << qs(describe(access));
    m_pattern->setText(qs(summaryOf(accesses)));
    m_pattern->setToolTip(plainTip(sentences.join('\n')));
    m_pattern->setVisible(!accesses.empty());
    for (Toggle& toggle : m_toggles) {
        const auto offer = std::ranges::find(offers, toggle.technique.name, &Offer::technique);
        if (offer == offers.end() || !offer->declined)
            continue;
        toggle.declined = true;
        toggle.chip->setToolTip(plainTip("Not here: " + qs(*offer->declined)));
    }
    m_reasons->setText(reasonsOf(offers));
    showPlan(m_workbench.plan());
    setSelected(m_selected);
}

void SiteRow::setSelected(bool selected) {
    m_selected = selected;
    m_values->setVisible(selected && !m_values->text().isEmpty());
    m_reasons->setVisible(selected && !m_reasons->text().isEmpty());
    update();
}

void SiteRow::setFaulty(bool faulty) {
    if (std::exchange(m_faulty, faulty) != faulty)
        update();
}

void SiteRow::paintEvent(QPaintEvent*) {
    const Colours c = colours();
    QPainter painter(this);
    const bool applied = std::ranges::any_of(m_toggles, [](const Toggle& toggle) { return toggle.chip->isChecked(); });
    if (m_selected || applied)
        painter.fillRect(rect(), m_selected ? c.selectedFill : blend(c.base, c.variant, 0.07));
    if (applied)
        painter.fillRect(0, 0, 3, height(), m_faulty ? c.error : c.variant);

    QRect name = m_nameSpace->geometry().adjusted(0, 0, m_badges->isVisible() ? -m_badges->width() : 0, 0);
    painter.setFont(smallFont());
    painter.setPen(c.dim);
    if (m_site.where.line > 0)
        painter.drawText(QRect(0, name.top(), lineColumnWidth - 8, name.height()), Qt::AlignRight | Qt::AlignVCenter,
                         QString::number(m_site.where.line));
    painter.setFont(codeFont());
    painter.setPen(applied && m_faulty ? c.error : m_available ? c.text : c.dim);
    QString label = qs(m_site.label);
    // With little room, loops would all read `for (int`.
    static const QRegularExpression opening(R"(^for \((\w+ )+(?=\w+ ?=))");
    if (painter.fontMetrics().horizontalAdvance(label) > name.width())
        label.replace(opening, "for ");
    label = painter.fontMetrics().elidedText(label, Qt::ElideRight, name.width());
    painter.drawText(name, Qt::AlignVCenter, label);
    name.setLeft(name.left() + painter.fontMetrics().horizontalAdvance(label) + 7);
    painter.setFont(smallFont());
    painter.setPen(c.dim);
    if (name.width() > 20)
        painter.drawText(name, Qt::AlignVCenter,
                         painter.fontMetrics().elidedText(m_detail, Qt::ElideRight, name.width()));
}

void SiteRow::mousePressEvent(QMouseEvent*) {
    m_workbench.selection().select(Selected::of(m_site));
}

} // namespace leeway::views
