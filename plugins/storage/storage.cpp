#include "plugins/storage/storage.h"

#include "plugins/storage/stored_form.h"

namespace leeway {

namespace {

class Storage : public Technique {
public:
    [[nodiscard]] TechniqueInfo info() const override {
        return {.name = "storage",
                .summary = "Holds a buffer in a narrower type in global memory, so that fewer bytes move. Arithmetic "
                           "stays as it is.",
                .options = {{.key = "to",
                             .help = "the type in memory; i16 and i8 narrow integers, and scale floats to their range",
                             .words = {"f16", "bf16", "f32", "e4m3", "e5m2", "i16", "i8"},
                             .byDefault = "f16"},
                            {.key = "vector", .help = "elements for each thread", .words = {"1"}, .byDefault = "1"}},
                .groupsSites = true,
                .changesInterface = true};
    }

    [[nodiscard]] std::optional<Offer> offer(const Facts& facts, const Site& site) const override {
        if (site.kind != SiteKind::Buffer)
            return std::nullopt;
        const auto group = groupOf(site, facts);
        if (!group)
            return declined(site, group.error());
        if (isFloat(group->declared))
            return Offer{};
        // An integer is often an index or a count, which a narrower type either holds or ruins.
        return Offer{.suggested = {{"to", sizeOf(group->declared) > 2 ? "i16" : "i8"}}, .isAdvisable = false};
    }

    [[nodiscard]] bool readsRanges(const ResolvedChoice& choice) const override {
        return isInteger(storedTypeNamed(choice.word("to")).value());
    }

    [[nodiscard]] Result<std::vector<Form>> rewrite(const Facts& facts, const ResolvedChoice& choice) const override {
        return std::vector{LEEWAY_TRY(storedForm(facts, choice))};
    }
};

} // namespace

std::shared_ptr<const Technique> makeStorage() {
    return std::make_shared<Storage>();
}

} // namespace leeway
