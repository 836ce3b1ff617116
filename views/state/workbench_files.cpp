// How the workbench takes up a workload, a saved or recovered exploration, and edits of their files.

#include "views/state/workbench.h"

#include "core/explore/editing/site_mover.h"
#include "core/explore/keeping/recovery.h"
#include "core/explore/tuning/tune_choice.h"
#include "core/explore/unsaved_workload.h"
#include "core/support/files.h"
#include "core/workload/workload.h"
#include "views/state/lost_sites.h"

#include <algorithm>

namespace leeway::views {

namespace {

const Site* siteWithId(const Inventory& inventory, const std::string& id) {
    const auto found = std::ranges::find_if(inventory.sites, [&](const SiteOffers& s) { return s.site.id == id; });
    return found == inventory.sites.end() ? nullptr : &found->site;
}

/// Whether an edited workload still names the source that the exploration has a copy of.
bool keepsSource(const Exploration& old, const std::string& text, const std::filesystem::path& path) {
    const Result<Workload> before = parseWorkload(old.workloadText, old.workloadPath, old.settings);
    const Result<Workload> after = parseWorkload(text, path, old.settings);
    return folderOf(path) == folderOf(old.workloadPath) && before && after && before->source == after->source;
}

/// The same of a text that may have a mistake, for which the copies must not be given up.
bool namesSource(const Exploration& open, const std::string& text) {
    const Result<Workload> workload = parseWorkload(text, open.workloadPath, open.settings);
    const std::filesystem::path folder = folderOf(open.workloadPath);
    return !workload || open.sources.empty() ||
           (folder / workload->source).lexically_normal() == (folder / open.sources.front().name).lexically_normal();
}

} // namespace

void Workbench::read(const std::filesystem::path& path, const ExplorerThread::Answer<Exploration>& done) {
    m_isReading = true;
    m_timeLeft.note({"opening", {}}, m_clock.elapsed());
    m_reader.start([this, path, done](const TaskThread::Context& context) {
        context.answer([this, done, saved = std::make_shared<Result<Exploration>>(loadExploration(path))] {
            m_isReading = false;
            done(std::move(*saved));
            advance();
        });
    });
    emit statusChanged();
}

void Workbench::stopReading() {
    m_reader.stop();
    m_isReading = false;
}

void Workbench::openSaved(Exploration saved, const std::filesystem::path& path, Plan plan) {
    chooseTargetFor(saved);
    if (plan.empty() && !saved.variants.empty())
        plan = saved.variants.back().plan;
    startOver(std::move(saved), path, std::move(plan));
}

void Workbench::recover(UnsavedWork work) {
    chooseTargetFor(work.exploration);
    startOver(std::move(work.exploration), work.path, std::move(work.plan));
    // The source that is about to be read is to join the variants, and not to replace them.
    m_isReopening = m_document.exploration().sources.empty();
    m_document.setOnDisk(std::move(work.saved));
    m_document.touch();
}

void Workbench::chooseTargetFor(const Exploration& saved) {
    m_target = m_chosenTarget;
    // Never the backend that the file names: opening one must not reach another machine.
    if (!saved.variants.empty() && m_target == Target{} &&
        saved.variants.back().figures.time.basis == TimeBasis::Modelled)
        m_target = {"emulator", saved.variants.back().figures.device};
}

void Workbench::open(const std::filesystem::path& path, std::vector<std::string> settings, Plan plan) {
    m_target = m_chosenTarget;
    startOver({.workloadPath = path, .settings = std::move(settings)}, {}, std::move(plan));
}

void Workbench::openDraft(Exploration draft, Plan plan) {
    m_target = m_chosenTarget;
    startOver(std::move(draft), {}, std::move(plan));
}

void Workbench::applyWorkload(const std::string& text, const std::filesystem::path& path, bool isSaved) {
    Exploration edited = m_document.withoutVariants();
    const bool isSame = text == edited.workloadText && folderOf(path) == folderOf(edited.workloadPath);
    if (!isSame && !keepsSource(edited, text, path)) {
        edited.sources.clear();
        if (!m_inventory.sources.empty())
            m_beforeReload = m_beforeReload.value_or(m_inventory);
    }
    edited.workloadText = text;
    edited.workloadPath = path;
    m_hasUnsavedWorkload = !isSaved;
    if (!isSame) {
        reopen(std::move(edited), isSaved);
        for (const Variant& variant : m_document.variants())
            m_toRefresh.push_back(variant.plan);
        return resume();
    }
    m_document.replaceWorkload(std::move(edited), !isSaved);
    advance();
}

void Workbench::applyFiles(const std::vector<SourceFile>& files, bool areSaved) {
    Exploration edited = m_document.withoutVariants();
    const SiteMover mover(edited.sources, files);
    for (const SourceFile& file : files)
        if (const auto own = std::ranges::find(edited.sources, file.name, &SourceFile::name);
            own != edited.sources.end())
            own->text = file.text;
    if (const auto workload = std::ranges::find(files, edited.workloadPath.filename().string(), &SourceFile::name);
        workload != files.end()) {
        if (workload->text != edited.workloadText && !namesSource(edited, workload->text)) {
            edited.sources.clear();
            m_beforeReload = m_beforeReload.value_or(m_inventory);
        }
        edited.workloadText = workload->text;
        m_hasUnsavedWorkload = !areSaved;
    }
    // Its steps name the sites by their old lines.
    m_history.clear();
    LostSites& lost = LostSites::of(*this);
    lost.noteEdit(edited.sources);
    m_plan = lost.restored(mover.moved(m_plan));
    m_document.respell([&](const Plan& plan) { return mover.moved(plan); });
    m_document.respell([&](const Plan& plan) {
        // No plan is listed twice.
        const Plan restored = lost.restored(plan);
        return restored == plan || m_document.find(restored) ? plan : restored;
    });
    reopen(std::move(edited), areSaved);
    refreshModelled();
    m_selection.reset();
    emit planChanged();
    resume();
}

void Workbench::reopen(Exploration edited, bool isSaved) {
    closeExplorer();
    m_results.show(nullptr, nullptr);
    m_isReopening = true;
    edited.dataHashes.clear();
    m_document.markOutdated();
    m_document.replaceWorkload(std::move(edited), !isSaved);
}

void Workbench::reload() {
    Inventory before = m_beforeReload.value_or(m_inventory);
    const Exploration& old = m_document.exploration();
    std::error_code ignored;
    const bool isDraft = m_hasUnsavedWorkload && !exists(old.workloadPath, ignored);
    startOver({old.workloadPath, isDraft ? old.workloadText : "", old.settings}, {}, m_plan);
    m_beforeReload = std::move(before);
}

void Workbench::startOver(Exploration exploration, const std::filesystem::path& path, Plan plan) {
    closeExplorer();
    m_results.show(nullptr, nullptr);
    m_inventory = {};
    m_signatures = {};
    stopReading();
    m_document.setOnDisk(std::make_shared<const Exploration>(path.empty() ? Exploration() : exploration));
    const bool isDraft = exploration.sources.empty() && !exploration.workloadText.empty();
    m_hasUnsavedWorkload = isDraft || isUnsavedWorkload(exploration.workloadPath);
    if (isUnsavedWorkload(exploration.workloadPath))
        exploration.workloadPath.replace_extension();
    m_isReopening = false;
    m_beforeReload.reset();
    m_plan = std::move(plan);
    m_history.clear();
    m_document.reset(std::move(exploration), path);
    emit startedOver();
    emit opened();
    m_selection.reset();
    emit planChanged();
    resume();
}

void Workbench::startOpening() {
    m_activity = Activity::Opening;
    m_explorer.open(m_document.withoutVariants(), m_target, [this](Result<ExplorerThread::Opened> result) {
        m_activity = Activity::Idle;
        if (result) {
            m_ready = true;
            m_target = result->target;
            m_measures = result->measures;
            m_inventory = std::move(result->inventory);
            m_signatures = std::move(result->signatures);
            const bool wasEdited = std::exchange(m_isReopening, false);
            if (wasEdited)
                m_document.replaceWorkload(std::move(result->exploration), m_document.isModified());
            else if (m_document.exploration().sources.empty())
                m_document.reset(std::move(result->exploration), {});
            if (wasEdited || m_beforeReload)
                keepSurvivingChoices();
            emit opened();
        } else {
            fail(result.error());
        }
        advance();
    });
}

void Workbench::keepSurvivingChoices() {
    const auto survives = [&](const std::string& id) {
        // A variable whose namesake has gone needs its line no longer.
        if (!m_beforeReload)
            return siteWithId(m_inventory, id) || siteWithId(m_inventory, id.substr(0, id.find('@')));
        // In a source that was not followed line by line, `loop@14` may well name another loop.
        const Site* before = siteWithId(*m_beforeReload, id);
        const Site* after = siteWithId(m_inventory, id);
        return before && after && before->label == after->label;
    };
    QStringList dropped;
    std::erase_if(m_plan, [&](const Choice& choice) {
        const bool drop = (m_beforeReload || !isTuning(choice)) && !std::ranges::all_of(choice.sites, survives);
        if (drop)
            dropped << QString::fromStdString(toString(choice));
        return drop;
    });
    m_beforeReload.reset();
    emit planChanged();
    if (!dropped.isEmpty())
        emit choicesDropped(dropped);
}

} // namespace leeway::views
