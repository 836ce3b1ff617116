// How the workbench has plans run, and lists and shows what comes of them.

#include "views/state/workbench.h"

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

bool isAmong(const Plan& plan, const std::vector<Plan>& plans) {
    return std::ranges::any_of(plans, [&](const Plan& other) { return samePlan(other, plan); });
}

bool ranOn(const Figures& figures, const Target& target) {
    return figures.backend == target.backend && figures.device == target.device;
}

} // namespace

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

void Workbench::refreshModelled() {
    for (const Variant& variant : m_document.variants())
        if (variant.figures.time.basis == TimeBasis::Modelled && !isStale(variant))
            m_toRefresh.push_back(variant.plan);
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
