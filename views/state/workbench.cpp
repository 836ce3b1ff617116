#include "views/state/workbench.h"

#include "core/explore/editing/site_mover.h"
#include "core/explore/tuning/tune_choice.h"
#include "core/explore/unsaved_workload.h"
#include "core/support/files.h"
#include "core/workload/workload.h"
#include "views/state/step.h"

#include <algorithm>

namespace leeway::views {

namespace {

/// Outputs of recent variants stay in memory up to this size, so that going back to one is immediate.
constexpr std::size_t recentOutputBytes = std::size_t{256} << 20;

void dropOldest(std::deque<SharedVariant>& recent) {
    std::size_t bytes = 0;
    for (std::size_t index = 0; index < recent.size(); ++index) {
        for (const auto& [name, array] : recent[index]->outputs)
            bytes += array.data.size();
        if (bytes > recentOutputBytes && index > 0)
            recent.resize(index);
    }
}

const Site* siteWithId(const Inventory& inventory, const std::string& id) {
    const auto found = std::ranges::find_if(inventory.sites, [&](const SiteOffers& s) { return s.site.id == id; });
    return found == inventory.sites.end() ? nullptr : &found->site;
}

bool isAmong(const Plan& plan, const std::vector<Plan>& plans) {
    return std::ranges::any_of(plans, [&](const Plan& other) { return samePlan(other, plan); });
}

bool ranOn(const Figures& figures, const Target& target) {
    return figures.backend == target.backend && figures.device == target.device;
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

Workbench::Workbench(EnvironmentFactory makeEnvironment, Target target)
    : m_chosenTarget(target), m_target(std::move(target)),
      m_explorer(std::move(makeEnvironment), [this](const Progress& progress) {
          m_timeLeft.note(progress, m_clock.elapsed());
          emit statusChanged();
      }) {
    connect(&m_document, &Document::changed, this, [this] { m_results.setVariantCount(m_document.variants().size()); });
}

std::vector<const Variant*> Workbench::variantsFromElsewhere() const {
    std::vector<const Variant*> found;
    // Most were queued in the list's order, and need no search.
    auto queued = m_toRefresh.begin();
    for (const Variant& variant : m_document.variants()) {
        if (queued != m_toRefresh.end() && *queued == variant.plan)
            ++queued;
        else if (m_ready && (!ranOn(variant.figures, m_target) || isOutdated(variant)) && !isStale(variant) &&
                 !isToRefresh(variant.plan))
            found.push_back(&variant);
    }
    return found;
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
    m_plan = mover.moved(m_plan);
    m_document.respell([&](const Plan& plan) { return mover.moved(plan); });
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

void Workbench::setTarget(const Target& target) {
    m_chosenTarget = m_target = target;
    closeExplorer();
    refreshModelled();
    resume();
}

void Workbench::refreshModelled() {
    for (const Variant& variant : m_document.variants())
        if (variant.figures.time.basis == TimeBasis::Modelled && !isStale(variant))
            m_toRefresh.push_back(variant.plan);
}

void Workbench::closeExplorer() {
    m_explorer.stop();
    m_activity = Activity::Idle;
    m_ready = m_runAgain = false;
    m_exact.reset();
    m_preview.reset();
    m_recent.clear();
    m_toRefresh.clear();
    m_export = nullptr;
    cancelQuestions();
}

void Workbench::changePlan(const Plan& plan, const QString& what) {
    if (!samePlan(plan, m_plan))
        m_history.push(new Step(what, [this, plan] { setPlan(plan); }, [this, before = m_plan] { setPlan(before); }));
}

void Workbench::setPlan(const Plan& plan) {
    m_plan = plan;
    m_runAgain = false;
    interrupt();
    emit planChanged();
    resume();
}

void Workbench::deleteVariants(const std::vector<Plan>& plans) {
    const auto isDoomed = [plans](const Plan& plan) { return !plan.empty() && isAmong(plan, plans); };
    const auto deleted = std::make_shared<Document::Removed>();
    const auto remove = [this, isDoomed, deleted] {
        std::erase_if(m_toRefresh, isDoomed);
        *deleted = m_document.remove(isDoomed);
    };
    m_history.beginMacro(plans.size() == 1 ? "Delete Variant" : "Delete Variants");
    if (isDoomed(m_plan))
        changePlan({}, {});
    m_history.push(new Step({}, remove, [this, deleted] { m_document.restore(std::move(*deleted)); }));
    m_history.endMacro();
    emit statusChanged();
}

void Workbench::run() {
    m_runAgain = m_ready;
    interrupt();
    resume();
}

void Workbench::refreshAll() {
    for (const Variant* variant : variantsFromElsewhere())
        m_toRefresh.push_back(variant->plan);
    resume();
}

void Workbench::stop() {
    if (!isBusy())
        return;
    if (m_isReading) {
        stopReading();
        return advance();
    }
    m_explorer.stop();
    m_activity = Activity::Idle;
    m_stopped = true;
    m_toRefresh.clear();
    m_export = nullptr;
    cancelQuestions();
    advance();
}

void Workbench::exportPatch(ExplorerThread::Answer<ExportedPatch> done) {
    m_export = [this, plan = m_plan, done = std::move(done)] {
        m_explorer.exportPatch(plan, [this, done](Result<ExportedPatch> patch) {
            m_activity = Activity::Idle;
            done(std::move(patch));
            advance();
        });
    };
    interrupt();
    resume();
}

/// Opening and the baseline are needed whatever the plan, and an export has a plan of its own.
void Workbench::interrupt() {
    if (m_activity == Activity::RunningPlan || m_activity == Activity::Answering ||
        m_activity == Activity::Refreshing) {
        m_explorer.stop();
        m_activity = Activity::Idle;
    }
}

void Workbench::resume() {
    m_error.reset();
    m_stopped = false;
    advance();
}

void Workbench::advance() {
    if (hasFile() && !isBusy() && !m_error && !m_stopped) {
        m_timeLeft = {};
        if (!m_ready) {
            startOpening();
        } else if (!m_exact) {
            startEvaluating(Activity::RunningExact, {});
        } else if (m_export) {
            m_activity = Activity::Exporting;
            std::exchange(m_export, nullptr)();
        } else if (m_runAgain || !evaluated(m_plan)) {
            startEvaluating(Activity::RunningPlan, m_plan);
        } else if (!m_questions.empty()) {
            startAnswering();
        } else if (!m_toRefresh.empty()) {
            startEvaluating(Activity::Refreshing, m_toRefresh.front());
        }
    }
    present();
    emit statusChanged();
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

void Workbench::enqueue(Question question) {
    if (m_activity == Activity::Answering && m_questions.front().asker == question.asker)
        interrupt();
    std::erase_if(m_questions, [&](const Question& other) { return other.asker == question.asker; });
    m_questions.push_back(std::move(question));
    // Views ask while they are being told of a change, which may be in the middle of `advance`.
    QMetaObject::invokeMethod(this, &Workbench::advance, Qt::QueuedConnection);
}

void Workbench::startAnswering() {
    m_activity = Activity::Answering;
    m_explorer.ask(m_questions.front().work, [this](const Result<std::function<void()>>& answer) {
        m_activity = Activity::Idle;
        m_questions.pop_front();
        (*answer)();
        advance();
    });
}

void Workbench::cancelQuestions() {
    for (const Question& question : std::exchange(m_questions, {}))
        question.cancel();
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

void Workbench::startEvaluating(Activity activity, const Plan& plan) {
    m_activity = activity;
    const auto resolved = [this, activity](const Plan& full) {
        if (activity == Activity::RunningPlan && std::exchange(m_plan, full) != full)
            emit planChanged();
    };
    Explorer::OnPreview previewed;
    if (activity == Activity::RunningPlan && !evaluated(plan))
        previewed = [this](const Preview& preview) {
            m_preview = std::make_shared<const Preview>(preview);
            present();
            emit statusChanged();
        };
    m_explorer.evaluate(plan, resolved, previewed, [this, activity, plan](Result<Variant> variant) {
        finishEvaluating(activity, plan, std::move(variant));
    });
}

void Workbench::finishEvaluating(Activity activity, const Plan& plan, Result<Variant> variant) {
    m_activity = Activity::Idle;
    const Variant* listed = m_document.find(plan);
    const bool isOld = listed && isOutdated(*listed);
    if (variant) {
        if (activity == Activity::RunningPlan)
            m_plan = variant->plan;
        if (isOld && !m_document.find(variant->plan))
            m_document.respell([&](const Plan& each) { return samePlan(each, plan) ? variant->plan : each; });
        accept(std::move(*variant));
    } else {
        const bool isStale = isOld && !plan.empty() && variant.error().kind == ErrorKind::BadInput;
        if (isStale)
            m_document.markStale(plan);
        if (!isStale || activity != Activity::Refreshing)
            fail(variant.error());
    }
    std::erase_if(m_toRefresh, [&](const Plan& other) { return samePlan(other, plan); });
    m_runAgain = false;
    advance();
}

void Workbench::fail(Error error) {
    const std::filesystem::path& workload = m_document.exploration().workloadPath;
    const std::filesystem::path file = error.where.file;
    const auto listed = std::ranges::find(m_inventory.sources, error.where.file, &SourceFile::name);
    // An explorer names the files that exist by their paths from the working folder.
    if (std::error_code ignored; file == workload || (listed == m_inventory.sources.end() && exists(file, ignored)))
        error.where.file =
            absolute(file).lexically_normal().lexically_proximate(absolute(workload).lexically_normal().parent_path());
    m_error = std::move(error);
    emit failed();
}

void Workbench::accept(Variant variant) {
    const Variant* listed = m_document.find(variant.plan);
    if (listed &&
        (isToRefresh(variant.plan) || isOutdated(*listed) || (m_runAgain && ranOn(listed->figures, m_target))))
        m_document.record(variant);
    const auto shared = std::make_shared<const Variant>(std::move(variant));
    if (shared->plan.empty()) {
        m_exact = shared;
        if (!listed)
            m_document.record(*shared);
    } else if (samePlan(shared->plan, m_plan)) {
        std::erase_if(m_recent, [&](const SharedVariant& other) { return samePlan(other->plan, m_plan); });
        m_recent.push_front(shared);
        m_preview.reset();
        dropOldest(m_recent);
    }
}

void Workbench::present() {
    const SharedVariant current = evaluated(m_plan);
    const Variant* listed = m_document.find(m_plan);
    const Variant* listedExact = m_document.find({});
    const bool onShow = m_results.variant() && samePlan(m_results.variant()->plan, m_plan);
    if (current) {
        if (!listed)
            m_document.record(*current);
        m_results.show(m_exact, current);
    } else if (listed && listedExact) {
        if (!onShow)
            m_results.show(std::make_shared<Variant>(*listedExact), std::make_shared<Variant>(*listed));
    } else if (m_exact && !m_results.variant()) {
        m_results.show(m_exact, m_exact);
    }
    const bool isPreviewed = !current && m_preview && samePlan(m_preview->variant.plan, m_plan);
    if (isPreviewed)
        m_results.showPreview(m_exact, m_preview);
    // Outputs on show with none evaluated are those of an earlier backend or card.
    const bool saved = listed && m_results.variant() && m_results.variant()->outputs.empty();
    m_results.setState(!current && !saved,
                       isBusy()    ? "Working…"
                       : m_error   ? "Nothing to show until the error is fixed."
                       : m_stopped ? "Stopped. Run (F5) goes on."
                                   : "There is nothing to show for this kernel.",
                       !isPreviewed);
}

SharedVariant Workbench::evaluated(const Plan& plan) const {
    if (plan.empty())
        return m_exact;
    const auto found = std::ranges::find_if(m_recent, [&](const SharedVariant& v) { return samePlan(v->plan, plan); });
    return found == m_recent.end() ? nullptr : *found;
}

bool Workbench::isToRefresh(const Plan& plan) const {
    return isAmong(plan, m_toRefresh);
}

} // namespace leeway::views
