#include "core/plugin/outside_technique.h"

#include "core/plugin/code_view.h"
#include "core/plugin/guarded.h"
#include "core/plugin/outside_rewrites.h"
#include "core/support/overloaded.h"
#include "core/technique/options.h"
#include "core/technique/proposer.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <mutex>
#include <set>

namespace leeway {

namespace {

Result<std::string> checkRealNumber(std::string_view text) {
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value))
        return badInput({}, fmt::format("'{}' is not a number", text), "write one such as -2.5 or 1e3");
    return fmt::format("{}", value);
}

Result<OptionSpec> specOf(const plugin::Option& option, const std::string& technique) {
    OptionSpec spec{.key = option.key, .help = option.help, .byDefault = option.byDefault};
    const bool makesSense =
        std::visit(Overloaded{[&](const plugin::Option::Word& word) {
                                  spec.words = word.words;
                                  return !word.words.empty() && std::ranges::none_of(word.words, [](const auto& one) {
                                      return one.empty() || one.find_first_of(":,= \t\n\"'()[]<>") != one.npos;
                                  });
                              },
                              [&](const plugin::Option::WholeNumber& range) {
                                  spec.least = range.least;
                                  spec.most = range.most;
                                  return range.most > 0 && range.least <= range.most;
                              },
                              [&](const plugin::Option::RealNumber&) {
                                  spec.words = {option.byDefault};
                                  spec.checkText = checkRealNumber;
                                  return true;
                              }},
                   option.takes);
    if (!makesSense || !isPlainName(option.key, '-'))
        return badInput({}, fmt::format("{}: a choice cannot spell the key '{}' or its values", technique, option.key));
    return spec;
}

class OutsideTechnique : public Technique, public Proposer {
public:
    OutsideTechnique(std::shared_ptr<const plugin::Technique> technique, TechniqueInfo info, std::string fingerprint)
        : m_technique(std::move(technique)), m_info(std::move(info)), m_fingerprint(std::move(fingerprint)) {}

    [[nodiscard]] TechniqueInfo info() const override { return m_info; }
    [[nodiscard]] const std::string& fingerprint() const override { return m_fingerprint; }

    [[nodiscard]] std::optional<Offer> offer(const Facts& facts, const Site& site) const override {
        const std::optional<Result<std::vector<Proposal>>> answer = ask(facts.source, site);
        if (!answer)
            return std::nullopt;
        if (!*answer) {
            const Error& error = answer->error();
            return declined(site, {error.where.line > 0 ? error.where : site.where, error.message});
        }
        Offer offer;
        for (const auto& [key, value] : answer->value().front().options)
            if (std::ranges::find(m_info.options, key, &OptionSpec::key)->byDefault != value)
                offer.suggested.emplace_back(key, value);
        return offer;
    }

    [[nodiscard]] std::vector<Proposal> propose(const Facts& facts, const Site& site) const override {
        const std::optional<Result<std::vector<Proposal>>> answer = ask(facts.source, site);
        return answer && *answer ? **answer : std::vector<Proposal>();
    }

    [[nodiscard]] Result<std::vector<Form>> rewrite(const Facts& facts, const ResolvedChoice& choice) const override {
        plugin::Settings settings;
        for (const auto& [key, value] : choice.choice.options)
            settings.emplace(key, value);
        Form form;
        for (const Site* site : choice.sites)
            if (const Result<void> added = addChange(facts.source, *site, settings, form); !added)
                return badInput(added.error().where.line > 0 ? added.error().where : site->where,
                                fmt::format("{} declines '{}': {}", m_info.name, site->id, added.error().message));
        return std::vector{form};
    }

private:
    static Failure refusalOf(const plugin::Declined& refusal, const Site& site) {
        return badInput({site.where.file, refusal.line}, refusal.reason);
    }

    [[nodiscard]] std::optional<Result<std::vector<Proposal>>> ask(const SourceModel& source, const Site& site) const {
        const std::optional<plugin::Site::Kind> kind = pluginKindOf(site.kind);
        if (!kind || !source.syntax || !guarded([&] { return m_technique->dealsWith(*kind); }).value_or(false))
            return std::nullopt;
        const std::shared_ptr<const CodeView> view = viewOf(source);
        const std::optional<plugin::Site> shown = view->siteOf(site, source);
        if (!shown)
            return std::nullopt;
        return proposalsFor(*shown, site);
    }

    /// At least one.
    [[nodiscard]] Result<std::vector<Proposal>> proposalsFor(const plugin::Site& shown, const Site& site) const {
        auto answer = LEEWAY_TRY(guarded([&] { return m_technique->offer(shown); }));
        if (const auto* refusal = std::get_if<plugin::Declined>(&answer))
            return refusalOf(*refusal, site);
        std::vector<plugin::Proposal>& given = std::get<plugin::Offer>(answer).proposals;
        if (given.empty())
            given.emplace_back();
        std::vector<Proposal> proposals;
        for (const plugin::Proposal& proposal : given) {
            if (!std::isfinite(proposal.speedup + proposal.error) || proposal.speedup <= 0 || proposal.error < 0)
                return badInput({}, "the plugin guesses a speed-up or an error that cannot be");
            Choice choice{m_info.name, {site.id}};
            for (const auto& [key, value] : proposal.settings)
                choice.options.push_back({key, value});
            Result<std::vector<Choice::Option>> options = completeOptions(choice, m_info);
            if (!options)
                return badInput({}, "the plugin proposes what it does not take: " + options.error().message);
            proposals.push_back({*std::move(options), proposal.speedup, proposal.error});
        }
        return proposals;
    }

    Result<void> addChange(const SourceModel& source, const Site& site, const plugin::Settings& settings,
                           Form& form) const {
        const std::shared_ptr<const CodeView> view = viewOf(source);
        const plugin::Site shown = view->siteOf(site, source).value();
        const auto answer = LEEWAY_TRY(guarded([&] { return m_technique->rewrite(shown, settings); }));
        if (const auto* refusal = std::get_if<plugin::Declined>(&answer))
            return refusalOf(*refusal, site);
        const auto& change = std::get<plugin::Change>(answer);
        for (const plugin::Rewrite& rewrite : change.rewrites)
            LEEWAY_TRY(addOutsideRewrite(rewrite, *view, source, form.rewrites));
        for (const plugin::Header& header : change.headers) {
            LEEWAY_TRY(checkHeader(header, source));
            form.headers.push_back({kept(header.name), kept(header.text)});
        }
        form.remarks.insert(form.remarks.end(), change.remarks.begin(), change.remarks.end());
        return {};
    }

    [[nodiscard]] std::shared_ptr<const CodeView> viewOf(const SourceModel& source) const {
        const std::scoped_lock lock(m_mutex);
        if (!m_lastView || !m_lastView->isOf(source))
            m_lastView = std::make_shared<CodeView>(source);
        return m_lastView;
    }

    /// A form only refers to its headers' text, and may outlive any call.
    [[nodiscard]] std::string_view kept(const std::string& text) const {
        const std::scoped_lock lock(m_mutex);
        return *m_texts.insert(text).first;
    }

    std::shared_ptr<const plugin::Technique> m_technique;
    TechniqueInfo m_info;
    std::string m_fingerprint;
    mutable std::mutex m_mutex;
    mutable std::shared_ptr<const CodeView> m_lastView;
    mutable std::set<std::string> m_texts;
};

} // namespace

bool isPlainName(std::string_view name, char joiner) {
    const auto isLetter = [](char c) { return c >= 'a' && c <= 'z'; };
    return !name.empty() && isLetter(name.front()) &&
           std::ranges::all_of(name, [&](char c) { return isLetter(c) || (c >= '0' && c <= '9') || c == joiner; });
}

Result<std::shared_ptr<const Technique>> adoptTechnique(std::shared_ptr<const plugin::Technique> technique,
                                                        std::string fingerprint) {
    TechniqueInfo info = LEEWAY_TRY(guarded([&] { return TechniqueInfo{technique->name(), technique->summary()}; }));
    if (!isPlainName(info.name, '-'))
        return badInput({}, fmt::format("a technique cannot be named '{}'", info.name),
                        "use small letters, digits and hyphens");
    const std::vector<plugin::Option> options = LEEWAY_TRY(guarded([&] { return technique->options(); }));
    for (const plugin::Option& option : options) {
        if (std::ranges::count(options, option.key, &plugin::Option::key) > 1)
            return badInput({}, fmt::format("{} has the key '{}' twice", info.name, option.key));
        info.options.push_back(LEEWAY_TRY(specOf(option, info.name)));
    }
    if (const auto defaults = completeOptions({info.name}, info); !defaults)
        return badInput({}, "one of its defaults is wrong: " + defaults.error().message);
    return std::make_shared<OutsideTechnique>(std::move(technique), std::move(info), std::move(fingerprint));
}

} // namespace leeway
