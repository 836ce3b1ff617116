#include "views/labs/lab_session.h"

#include "core/labs/record.h"

namespace leeway::views {

namespace {

constexpr int saveDelayMs = 500;

/// Everyone in a class gets the same figures, whatever card their computer has.
Target targetOf(const labs::Setup& setup) {
    return {"emulator", setup.card};
}

bool listsSameVariants(const Exploration& a, const Exploration& b) {
    const auto entryOf = [](const Variant& variant) { return std::tie(variant.name, variant.notes); };
    return std::ranges::equal(a.variants, b.variants, {}, entryOf, entryOf);
}

} // namespace

LabSession::LabSession(Workbench& workbench, std::function<bool()> mayDiscard)
    : m_workbench(workbench), m_mayDiscard(std::move(mayDiscard)), m_enquiry(workbench, [this] {
          m_lookedAt.reset();
          look();
      }) {
    for (QTimer* timer : {&m_saveSoon, &m_keepSoon}) {
        timer->setSingleShot(true);
        timer->setInterval(saveDelayMs);
    }
    connect(&m_keepSoon, &QTimer::timeout, this, &LabSession::storeVariantsMeanwhile);
    connect(&m_saveSoon, &QTimer::timeout, this, &LabSession::saveProgress);
    connect(&workbench, &Workbench::startedOver, this, &LabSession::followStartingOver);
    connect(&workbench, &Workbench::opened, this, &LabSession::followOpening);
    connect(&workbench, &Workbench::statusChanged, this, &LabSession::look);
    connect(&workbench.document(), &Document::changed, this, &LabSession::followDocument);
}

LabSession::~LabSession() {
    blockSignals(true);
    saveProgress();
    keepVariants();
}

bool LabSession::hasWorkloadOf(const labs::Setup& setup) const {
    const Exploration& exploration = m_workbench.document().exploration();
    return exploration.workloadPath == setup.workload && exploration.settings == setup.settings;
}

bool LabSession::isOnStep() const {
    return m_open && m_open->ownsWorkbench && hasWorkloadOf(m_open->attempt.step().setup) &&
           m_workbench.target() == targetOf(m_open->attempt.step().setup);
}

bool LabSession::showsOtherPlan() const {
    const std::optional<labs::Observation>& result = m_open->attempt.progressOf(m_open->attempt.current()).result;
    return result && !samePlan(result->plan, m_workbench.plan());
}

/// The lab keeps its own variants, so there is nothing to ask about unless they have a file, or the source was edited.
bool LabSession::mayLeave() {
    const bool isOwn = m_open && m_open->worked && m_workbench.document().path().empty() &&
                       haveSameTexts(*m_open->fresh, m_workbench.document().exploration());
    return (isOwn && storeVariants()) || m_mayDiscard();
}

Result<bool> LabSession::open(const std::filesystem::path& path) {
    labs::Lab lab = LEEWAY_TRY(labs::readLab(path));
    saveProgress();
    const LabStore store(lab);
    const labs::LabProgress progress = LEEWAY_TRY(store.loadProgress());
    if (!mayLeave())
        return false;
    keepVariants();
    leaveStep();
    m_open = {labs::Attempt(std::move(lab), progress), store, progress, progress};
    m_trouble.reset();
    openWorkload();
    emit stepChanged();
    return true;
}

void LabSession::close() {
    saveProgress();
    keepVariants();
    leaveStep();
    m_open.reset();
    emit stepChanged();
}

void LabSession::leaveStep() {
    emit stepEnding();
    m_enquiry.withdraw();
    m_lookedAt.reset();
}

void LabSession::goTo(std::size_t step) {
    leaveStep();
    m_open->attempt.goTo(step);
    takeUpStep();
    emit stepChanged();
    noteProgress();
}

void LabSession::takeUpStep() {
    const labs::Setup& setup = m_open->attempt.step().setup;
    if (!m_open->ownsWorkbench || !hasWorkloadOf(setup)) {
        if (mayLeave())
            openWorkload();
    } else if (m_workbench.target() != targetOf(setup)) {
        m_workbench.setTarget(targetOf(setup));
    }
    look();
}

void LabSession::openWorkload() {
    const labs::Setup& setup = m_open->attempt.step().setup;
    keepVariants();
    m_open->ownsWorkbench = false;
    m_workbench.setTarget(targetOf(setup));
    m_workbench.open(setup.workload, setup.settings);
}

void LabSession::followStartingOver() {
    if (!m_open)
        return;
    keepVariants();
    m_open->fresh.reset();
    // A saved exploration may be someone else's, and its notes are left alone.
    m_open->ownsWorkbench = m_workbench.document().path().empty() && hasWorkloadOf(m_open->attempt.step().setup);
}

void LabSession::followOpening() {
    Document& document = m_workbench.document();
    if (m_open && m_open->ownsWorkbench && !m_open->fresh && m_workbench.isReady()) {
        m_open->fresh = document.exploration();
        if (const std::optional<Exploration> kept = m_open->store.keptFor(*m_open->fresh)) {
            document.record(kept->variants);
            document.setNotes(kept->notes);
        }
        writeRecord();
    }
}

void LabSession::followDocument() {
    const Exploration& exploration = m_workbench.document().exploration();
    if (m_open && m_open->ownsWorkbench && m_open->fresh && m_workbench.isReady() && m_workbench.document().find({}) &&
        haveSameTexts(*m_open->fresh, exploration)) {
        if (!m_open->worked || !listsSameVariants(*m_open->worked, exploration))
            m_keepSoon.start();
        m_open->worked = exploration;
    }
}

/// A failure is told of when they are stored for the last time.
void LabSession::storeVariantsMeanwhile() {
    if (m_storing.valid() && m_storing.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
        m_keepSoon.start();
    else if (m_open && m_open->worked)
        m_storing = std::async(std::launch::async, &LabStore::keep, m_open->store, *m_open->worked);
}

Result<void> LabSession::storeVariants() {
    if (m_storing.valid())
        m_storing.wait();
    return m_open && m_open->worked ? m_open->store.keep(*m_open->worked) : Result<void>();
}

void LabSession::keepVariants() {
    if (const Result<void> kept = storeVariants(); !kept)
        m_trouble = kept.error();
    if (m_open)
        m_open->worked.reset();
}

void LabSession::look() {
    if (!m_open)
        return;
    const Results& results = m_workbench.results();
    // Saved figures are on show until their plan has run again.
    const bool isLive = isOnStep() && m_workbench.isReady() && results.variant() && !results.isStale() &&
                        !results.variant()->outputs.empty();
    const SharedVariant shown = isLive ? results.variant() : nullptr;
    if (std::exchange(m_lookedAt, shown) != shown) {
        m_open->attempt.see(std::nullopt);
        if (!shown) {
            m_enquiry.withdraw();
        } else {
            m_enquiry.ask<labs::Observation>(
                [step = m_open->attempt.step(), exact = results.exact(), shown](Explorer& explorer,
                                                                                const Control& control) {
                    return labs::observe(explorer, step, *exact, *shown, control);
                },
                [this](const Result<labs::Observation>& seen) {
                    if (seen)
                        m_open->attempt.see(*seen);
                    else
                        m_trouble = seen.error();
                    noteProgress();
                });
        }
    } else if (std::exchange(m_open->wasOnStep, isOnStep()) == isOnStep()) {
        return;
    }
    m_open->wasOnStep = isOnStep();
    emit changed();
}

Result<void> LabSession::answer(const labs::Question& question, const QString& text) {
    LEEWAY_TRY(m_open->attempt.answer(question, text.toStdString()));
    noteProgress();
    return {};
}

void LabSession::draft(const labs::Question& question, const QString& text) {
    m_open->attempt.draft(question, text.toStdString());
    noteProgress();
}

void LabSession::showHint() {
    m_open->attempt.showHint();
    noteProgress();
}

bool LabSession::prepareHandIn() {
    writeRecord();
    return m_open->ownsWorkbench && m_open->fresh;
}

void LabSession::startAgain() {
    leaveStep();
    m_open->attempt = labs::Attempt(m_open->attempt.lab());
    goTo(0);
}

void LabSession::noteProgress() {
    if (std::exchange(m_open->noted, m_open->attempt.progress()) != m_open->attempt.progress()) {
        writeRecord();
        m_saveSoon.start();
    }
    emit changed();
}

void LabSession::writeRecord() {
    Document& document = m_workbench.document();
    const std::string& notes = document.exploration().notes;
    if (m_open->ownsWorkbench && m_open->fresh && (m_open->attempt.hasBegun() || !notes.empty()))
        document.setNotes(labs::withRecord(notes, m_open->attempt));
}

void LabSession::saveProgress() {
    if (!m_open || m_open->saved == m_open->attempt.progress())
        return;
    const Result<void> saved = m_open->store.saveProgress(m_open->attempt.progress());
    if (saved)
        m_open->saved = m_open->attempt.progress();
    m_trouble = saved ? std::nullopt : std::optional(saved.error());
    emit changed();
}

} // namespace leeway::views
