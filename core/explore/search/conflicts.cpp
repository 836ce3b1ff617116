#include "core/explore/search/conflicts.h"

#include "core/explore/tuning/tune_choice.h"

#include <algorithm>

namespace leeway::search {

bool Conflicts::allow(const Plan& plan) {
    std::vector<const PreparedChoice*> choices;
    std::size_t forms = 1;
    for (const Choice& choice : withoutTuning(plan)) {
        const auto [known, isNew] = m_prepared.try_emplace(choice);
        if (isNew)
            known->second = m_builder.prepare({choice});
        if (!known->second)
            return false;
        forms = std::max(forms, choices.emplace_back(&known->second->front())->forms.size());
    }
    for (std::size_t n = 0; n < forms; ++n) {
        std::vector<ChosenForm> chosen;
        chosen.reserve(choices.size());
        for (const PreparedChoice* choice : choices)
            chosen.push_back({{}, &choice->forms[std::min(n, choice->forms.size() - 1)]});
        if (chosen.empty() || compose(m_builder.source(), chosen))
            return tunedValuesOf(plan, m_builder.workload()).has_value();
    }
    return false;
}

} // namespace leeway::search
