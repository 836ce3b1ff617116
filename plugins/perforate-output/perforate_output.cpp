#include "plugins/perforate-output/perforate_output.h"

#include "core/technique/buffer_facts.h"
#include "core/technique/perforation/pattern_code.h"
#include "plugins/perforate-output/bands.h"
#include "plugins/perforate-output/forms.h"

#include <fmt/format.h>

#include <algorithm>

namespace leeway {

namespace {

using namespace perforating;
using Fill = Perforation::Fill;
using Scheme = Perforation::Scheme;

constexpr DeviceHeader outputHeader{
    "leeway_perforate_output.cuh",
#include "leeway_perforate_output.cuh.inc"
};

void addOnce(std::string text, std::vector<std::string>& list) {
    if (!text.empty() && std::ranges::count(list, text) == 0)
        list.push_back(std::move(text));
}

/// Refuses a pattern that would part the lanes of a vector, and a blend of what is no number.
Result<void> checkElements(const Perforation& perforation, const Writer& writer) {
    const JobBuffer& buffer = *writer.samples.front().buffer;
    const std::size_t last = buffer.shape.size() - 1;
    if (writer.lanes > 1 && (perforation.dependsOn(last) || perforation.yAxis == last))
        return badInput({},
                        fmt::format("the kernel stores {} along axis {} at once, so they must be kept together",
                                    buffer.structs ? "a whole struct" : fmt::format("{} numbers", writer.lanes), last),
                        last > 0 ? "name other 'axes', such as axes=(0)"
                                 : fmt::format("give '{}' a last axis of {}", buffer.name, writer.lanes));
    for (const Store& store : writer.stores)
        if (const Syntax::Type& type = writer.syntax()[store.statement + 1].type;
            (perforation.fill == Fill::Linear || perforation.fill == Fill::Stencil) &&
            !type.isPlain(Syntax::Type::Kind::Number) && !type.isPlain(Syntax::Type::Kind::Vector))
            return badInput({}, "only numbers and vectors can be blended", "use fill=nearest");
    return {};
}

/// Builds the forms of one choice. The n-th takes the n-th form of each kernel that has so many.
class FormBuilder {
public:
    FormBuilder(const Facts& facts, const Choice& choice) : m_facts(facts), m_choice(choice) {}

    Result<std::vector<Form>> build() {
        const std::vector<Writer> writers = writersOf(m_choice.sites, m_facts);
        for (const Writer& writer : writers)
            LEEWAY_TRY(add(writer));
        std::size_t count = 0;
        for (const auto& [function, kernel] : m_kernels)
            count = std::max(count, kernel.forms.size());
        std::vector<Form> forms;
        forms.reserve(count);
        for (std::size_t n = 0; n < count; ++n)
            forms.push_back(formAt(n, count > 1));
        return forms;
    }

private:
    /// What the first instance of a kernel gives, and all others must too.
    struct Rewritten {
        Sample sample;
        std::vector<std::string> conditions; ///< For each store, the code that says whether its element is kept.
        std::vector<KernelForm> forms;
    };

    static std::string describe(const Sample& sample) {
        return fmt::format("'{}', which writes '{}'", sample.launch->kernel, sample.buffer->name);
    }

    Result<void> add(const Writer& writer) {
        const Shape& shape = writer.samples.front().buffer->shape;
        Perforation perforation = LEEWAY_TRY(perforationOf(m_choice.options, shape));
        LEEWAY_TRY(checkCoverage(perforation, shape));
        if (perforation.fill == Fill::Stencil && perforation.xAxis && shape[*perforation.xAxis] > 1 &&
            (perforation.scheme == Scheme::Rows || perforation.scheme == Scheme::Columns ||
             (perforation.scheme != Scheme::Custom && perforation.k > 2))) {
            perforation.fill = Fill::Nearest;
            addOnce("No skipped element of this pattern has four kept neighbours, so fill=stencil is fill=nearest.",
                    m_remarks);
        }
        LEEWAY_TRY(checkElements(perforation, writer));

        const Function& function = m_facts.source.functions[writer.function()];
        const PerforatedKernel kernel(writer, perforation);
        LEEWAY_TRY(checkBands(kernel, m_facts));
        std::vector<KernelForm> forms = formsOf(kernel, m_facts);
        std::vector<std::string> conditions;
        conditions.reserve(writer.stores.size());
        for (const Store& store : writer.stores)
            conditions.push_back(kernel.coordinatesOf(store.place).isKept());
        const Rewritten& known =
            m_kernels.try_emplace(writer.function(), Rewritten{writer.samples.front(), conditions, forms})
                .first->second;
        if (known.conditions != conditions ||
            !std::ranges::equal(known.forms, forms, [](const KernelForm& a, const KernelForm& b) {
                return a.name == b.name && a.shape == b.shape;
            }))
            throw Obstacle{function.where, fmt::format("the instances of its template differ in their sizes or "
                                                       "indices: one patch would change both {}, and {}",
                                                       describe(known.sample), describe(writer.samples.front()))};
        std::set<std::string> others = writer.buffers;
        for (const std::string& site : m_choice.sites)
            others.erase(site);
        if (!others.empty())
            addOnce(fmt::format("'{}' also writes '{}' through the same parameter, so that is perforated too.",
                                function.name, fmt::join(others, "', '")),
                    m_remarks);
        return {};
    }

    [[nodiscard]] Form formAt(std::size_t n, bool isSweep) const {
        Form form{.headers = {perforationHeader(), outputHeader}, .remarks = m_remarks};
        LaunchChange change;
        std::vector<std::string> names;
        for (const auto& [function, kernel] : m_kernels) {
            const std::vector<KernelForm>& forms = kernel.forms;
            const KernelForm& own = forms[std::min(n, forms.size() - 1)];
            std::ranges::copy(own.rewrites, std::back_inserter(form.rewrites));
            change.shapes.push_back(own.shape);
            addOnce(own.remark, form.remarks);
            addOnce(forms.size() > 1 ? own.name : "", names);
        }
        form.rewrites.emplace_back(std::move(change));
        form.setting = isSweep ? fmt::format("form={}", fmt::join(names, "+")) : "";
        return form;
    }

    const Facts& m_facts;
    const Choice& m_choice;
    std::map<FunctionId, Rewritten> m_kernels;
    std::vector<std::string> m_remarks;
};

class PerforateOutput : public Technique {
public:
    [[nodiscard]] TechniqueInfo info() const override {
        return {.name = "perforate-output",
                .summary = "Computes only some of a buffer's elements, and fills in the others from them.",
                .options = perforationOptions(),
                .groupsSites = true,
                .changesInterface = true};
    }

    [[nodiscard]] std::optional<Offer> offer(const Facts& facts, const Site& site) const override {
        if (site.kind != SiteKind::Buffer || !facts.job || !facts.source.syntax)
            return std::nullopt;
        const JobBuffer& buffer = *std::ranges::find(facts.job->buffers, site.id, &JobBuffer::name);
        // A wide integer is often an index, a count or a label.
        Offer offer{.suggested = suggestedAxes(buffer.shape),
                    .isAdvisable = !buffer.structs && (isFloat(buffer.type) || sizeOf(buffer.type) <= 2)};
        Choice choice{.sites = {site.id}};
        for (const auto& [key, value] : offer.suggested)
            choice.options.push_back({key, value});
        try {
            if (writersOf(choice.sites, facts).empty())
                return Offer{.declined = "no kernel writes it"};
            if (const auto use = facts.buffers->steers.find(site.id); use != facts.buffers->steers.end())
                throw Obstacle{use->second,
                               "its values become an index or a loop's bound, where a filled-in one is not "
                               "nearly right but wrong"};
            if (elementCount(buffer.shape) < 2)
                return Offer{.declined = "it has only one element"};
            const Result<std::vector<Form>> forms = FormBuilder(facts, choice).build();
            return forms ? offer : Offer{.declined = forms.error().message};
        } catch (const Obstacle& obstacle) {
            return declined(site, obstacle);
        }
    }

    [[nodiscard]] Result<std::vector<Form>> rewrite(const Facts& facts, const ResolvedChoice& choice) const override {
        try {
            return FormBuilder(facts, choice.choice).build().map_error([&](Error error) {
                error.where = choice.sites.front()->where;
                error.message = "perforate-output: " + error.message;
                return error;
            });
        } catch (const Obstacle& obstacle) {
            return badInput(obstacle.where, fmt::format("perforate-output declines '{}': {}",
                                                        fmt::join(choice.choice.sites, ","), obstacle.reason));
        }
    }
};

} // namespace

std::shared_ptr<const Technique> makePerforateOutput() {
    return std::make_shared<PerforateOutput>();
}

} // namespace leeway
