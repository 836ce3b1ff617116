#include "plugins/storage/storage.h"

#include "plugins/storage/stored_form.h"
#include "plugins/storage/vector/packed_kernels.h"

#include <algorithm>

namespace leeway {

namespace {

/// The type that the workload gives a buffer of numbers, if `to` can name it.
std::optional<StoredType> declaredTypeOf(const Site& site, const Facts& facts) {
    if (!facts.job || !facts.source.syntax)
        return std::nullopt;
    return storedTypeNamed(facts.job->bufferNamed(site.id).typeName());
}

/// A buffer that has 16-bit floats already can keep them, and still be packed.
std::optional<Offer> offerToPack(const Site& site, const Facts& facts) {
    const auto type = declaredTypeOf(site, facts);
    Form form;
    if ((type != StoredType::F16 && type != StoredType::BF16) ||
        !packing::packKernels(facts, {&site.id, 1}, *type, 2, form))
        return std::nullopt;
    return Offer{.suggested = {{"to", std::string(nameOf(*type))}, {"vector", "2"}}};
}

class Storage : public Technique {
public:
    [[nodiscard]] TechniqueInfo info() const override {
        return {
            .name = "storage",
            .summary = "Holds a buffer in a narrower type in global memory, so that fewer bytes move. Arithmetic "
                       "stays as it is, unless each thread takes several elements of f16 or bf16.",
            .options = {{.key = "to",
                         .help = "the type in memory; i16 and i8 narrow integers, and scale floats to their range",
                         .words = {"f16", "bf16", "f32", "e4m3", "e5m2", "i16", "i8"},
                         .byDefault = "f16"},
                        {.key = "vector",
                         .help = "elements for each thread; with f16 and bf16, sums and products are then packed too",
                         .words = {"1", "2", "4"},
                         .byDefault = "1"}},
            .groupsSites = true,
            .changesInterface = true};
    }

    [[nodiscard]] std::optional<Offer> offer(const Facts& facts, const Site& site) const override {
        if (site.kind != SiteKind::Buffer)
            return std::nullopt;
        const auto group = groupOf(site, facts);
        if (!group)
            return offerToPack(site, facts).value_or(declined(site, group.error()));
        if (isFloat(group->declared))
            return Offer{};
        // An integer is often an index or a count, which a narrower type either holds or ruins.
        return Offer{.suggested = {{"to", sizeOf(group->declared) > 2 ? "i16" : "i8"}}, .isAdvisable = false};
    }

    [[nodiscard]] bool readsRanges(const ResolvedChoice& choice) const override {
        return isInteger(storedTypeNamed(choice.word("to")).value());
    }

    [[nodiscard]] Result<std::vector<Form>> rewrite(const Facts& facts, const ResolvedChoice& choice) const override {
        const StoredType asked = storedTypeNamed(choice.word("to")).value();
        const int lanes = choice.number("vector");
        ResolvedChoice retyped = choice;
        std::erase_if(retyped.sites,
                      [&](const Site* site) { return lanes > 1 && declaredTypeOf(*site, facts) == asked; });
        for (const Site* site : retyped.sites)
            if (const auto group = groupOf(*site, facts); !group)
                return badInput(
                    site->where, "storage cannot change the type of '" + site->id + "': " + group.error().reason,
                    "to pack it, write to=" + std::string(nameOf(*declaredTypeOf(*site, facts))) + ":vector=2");
        Form form = LEEWAY_TRY(storedForm(facts, retyped));
        if (lanes > 1) {
            std::vector<std::string> buffers = choice.choice.sites;
            for (const StoredBuffers& stored : std::get<LaunchChange>(form.rewrites.front()).buffers)
                buffers.insert(buffers.end(), stored.names.begin(), stored.names.end());
            LEEWAY_TRY(packing::packKernels(facts, buffers, asked, lanes, form));
        }
        return std::vector{std::move(form)};
    }
};

} // namespace

std::shared_ptr<const Technique> makeStorage() {
    return std::make_shared<Storage>();
}

} // namespace leeway
