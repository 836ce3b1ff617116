#include "plugins/storage/stored_form.h"

#include <fmt/format.h>

#include <algorithm>

namespace leeway {

namespace {

/// Nothing until the baseline has run, or if the buffers hold no finite value.
std::optional<ValueRange> rangeOf(const BufferGroup& group, const Facts& facts) {
    std::optional<ValueRange> all;
    for (const std::string& name : group.names)
        if (facts.ranges && facts.ranges->contains(name))
            all = spanning(all, facts.ranges->at(name));
    return all;
}

/// Without a sign if the declared type has none, or if only so the values fit.
StoredType narrowedType(StoredType asked, ScalarType declared, ValueRange range) {
    const bool isUnsigned =
        nameOf(declared).starts_with('u') || (range.least >= 0 && range.most > limitsOf(asked).most);
    return !isUnsigned ? asked : asked == StoredType::I16 ? StoredType::U16 : StoredType::U8;
}

Result<void> checkNarrows(StoredType asked, ScalarType declared, const Site& site) {
    if (!isFloat(declared) && !isInteger(asked))
        return badInput(site.where,
                        fmt::format("storage: '{}' holds integers, so it cannot be {}", site.id, nameOf(asked)),
                        "write to=i16 or to=i8");
    if (sizeOf(carrierOf(asked)) >= sizeOf(declared))
        return badInput(
            site.where,
            fmt::format("storage: '{}' is {}, and {} is no narrower", site.id, nameOf(declared), nameOf(asked)),
            isFloat(declared) ? "write to=f16" : "write to=i8");
    return {};
}

StoredFormat formatFor(const BufferGroup& group, StoredType asked, const Facts& facts,
                       std::vector<std::string>& remarks) {
    if (!isInteger(asked))
        return {asked};
    const std::string names = fmt::format("'{}'", fmt::join(group.names, "', '"));
    const ValueRange range = rangeOf(group, facts).value_or(ValueRange{});
    if (isFloat(group.declared)) {
        const Scale scale = scaleFor(asked, range);
        remarks.push_back(
            fmt::format("storage scales {} to the range seen in the baseline, {:.6g} to {:.6g}, in steps of "
                        "{:.3g}. Other data saturates there.",
                        names, range.least, range.most, scale.step()));
        return {asked, scale};
    }
    const StoredType type = narrowedType(asked, group.declared, range);
    if (const ValueRange limits = limitsOf(type); range.least < limits.least || range.most > limits.most)
        remarks.push_back(fmt::format("The baseline's values in {} run from {} to {}, and {} saturates at {} and {}.",
                                      names, range.least, range.most, nameOf(type), limits.least, limits.most));
    return {type};
}

} // namespace

Result<Form> storedForm(const Facts& facts, const ResolvedChoice& choice) {
    const StoredType asked = storedTypeNamed(choice.word("to")).value();
    Form form;
    LaunchChange change;
    for (const Site* site : choice.sites) {
        if (change.formatOf(site->id))
            continue;
        const BufferGroup group = groupOf(*site, facts).value();
        LEEWAY_TRY(checkNarrows(asked, group.declared, *site));
        std::vector<std::string> others = group.names;
        std::erase_if(others,
                      [&](const std::string& name) { return std::ranges::count(choice.choice.sites, name) > 0; });
        if (!others.empty())
            form.remarks.push_back(fmt::format("storage changes '{}' along with '{}': they swap, are copied, or reach "
                                               "the same pointer.",
                                               fmt::join(others, "', '"), site->id));
        change.buffers.push_back(
            {group.names, formatFor(group, asked, facts, form.remarks), {group.holders.begin(), group.holders.end()}});
    }
    form.rewrites.emplace_back(std::move(change));
    return form;
}

} // namespace leeway
