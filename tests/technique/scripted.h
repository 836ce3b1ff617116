#pragma once

#include "core/technique/technique.h"
#include "tests/trial.h"

namespace leeway::testing {

/// The technique `scripted`, which applies given rewrites to whatever kernel it is chosen for.
class Scripted : public Technique {
public:
    using Script = std::function<std::vector<Rewrite>(const Facts&, FunctionId)>;
    explicit Scripted(Script script) : m_script(std::move(script)) {}

    [[nodiscard]] TechniqueInfo info() const override { return {.name = "scripted"}; }
    [[nodiscard]] std::optional<Offer> offer(const Facts&, const Site&) const override { return Offer{}; }
    [[nodiscard]] bool readsRanges(const ResolvedChoice&) const override { return true; }
    [[nodiscard]] Result<std::vector<Form>> rewrite(const Facts& facts, const ResolvedChoice& choice) const override {
        return std::vector{Form{m_script(facts, choice.sites.front()->node)}};
    }

private:
    Script m_script;
};

inline Explorer openScripted(const Trial& trial, const Scripted::Script& script) {
    Environment environment = emulatorEnvironment();
    environment.techniques.push_back(std::make_shared<Scripted>(script));
    return must(Explorer::open(trial.workload(), {}, environment));
}

} // namespace leeway::testing
