#include "plugins/perforate-input/perforate_input.h"

#include "core/technique/buffer_facts.h"
#include "core/technique/perforation/keep_expression.h"
#include "core/technique/perforation/pattern_code.h"
#include "plugins/perforate-input/extents.h"
#include "plugins/perforate-input/tiles.h"

#include <fmt/format.h>

#include <algorithm>

namespace leeway {

namespace {

using namespace perforate_input;

constexpr DeviceHeader inputHeader{
    "leeway_perforate_input.cuh",
#include "leeway_perforate_input.cuh.inc"
};

struct Input {
    BufferLoads loads;
    std::vector<std::vector<std::string>> extents; ///< For each reader.
};

tl::expected<Input, Obstacle> inputOf(const Site& site, const Facts& facts) {
    const auto refuse = [&](std::string_view why) { return tl::unexpected(Obstacle{site.where, std::string(why)}); };
    if (facts.job && facts.job->bufferNamed(site.id).structs)
        return refuse("it holds structs, which cannot be blended");
    auto loads = loadsOf(site, facts);
    if (!loads)
        return tl::unexpected(loads.error());
    if (isTableOfWeights(site.id, facts))
        return refuse(weightsReason);
    Input input{std::move(*loads)};
    for (const BufferLoads::Reader& reader : input.loads.readers) {
        auto extents = extentsIn(reader, input.loads, facts);
        if (!extents)
            return tl::unexpected(extents.error());
        input.extents.push_back(std::move(*extents));
    }
    return input;
}

/// Writes the rewrites for one buffer.
class InputWriter {
public:
    InputWriter(const Input& input, const Perforation& perforation, const Facts& facts)
        : m_input(input), m_perforation(perforation), m_facts(facts), m_syntax(*facts.source.syntax),
          m_buffer(facts.job->buffers[input.loads.buffer]), m_viewed(facts, input.loads, viewType()) {}

    /// Where the kernel tiles, unless there is nothing to fill in or a cell holds several places.
    [[nodiscard]] std::vector<Staging> stagings() const {
        const bool hasUse = m_perforation.fill != Perforation::Fill::None && !splitsVectors();
        return hasUse ? findStagings(m_input.loads, m_facts) : std::vector<Staging>();
    }

    void write(std::span<const Staging> stagings, Form& form) const {
        std::vector<std::string> initialisers;
        for (std::size_t at = 0; const BufferLoads::Reader& reader : m_input.loads.readers) {
            const std::string extents = fmt::to_string(fmt::join(m_input.extents[at++], ", "));
            initialisers.push_back(fmt::format("{}, {{{}}}, {{}}", pointerOf(reader, m_syntax), extents));
            form.remarks.push_back(fmt::format("In '{}' the patch takes the shape of '{}' to be [{}].",
                                               m_facts.source.functions[reader.kernel].name, m_buffer.name, extents));
        }
        m_viewed.declare(initialisers, form);
        std::set<const BufferLoads::Load*> staged;
        for (int number = 0; const Staging& staging : stagings) {
            writeTile(staging, ++number, form);
            staged.insert(staging.loads.begin(), staging.loads.end());
        }
        for (const BufferLoads::Load& load : m_input.loads.loads)
            if (!staged.contains(&load))
                m_viewed.redirect(load, m_viewed.viewAt(load) + condition(), form);
    }

private:
    /// Whether a vector that is loaded may hold places that the pattern treats differently.
    [[nodiscard]] bool splitsVectors() const {
        const bool isByRows = m_perforation.scheme == Perforation::Scheme::Rows;
        const std::size_t last = m_buffer.shape.size() - 1;
        const bool crossesLast =
            m_perforation.dependsOn(last) || (!isByRows && m_perforation.xAxis == last) || m_perforation.yAxis == last;
        return std::ranges::any_of(m_input.loads.loads, [&](const BufferLoads::Load& load) {
            const std::uint32_t lanes = m_syntax[load.node].type.lanes;
            return lanes > 1 && (crossesLast || m_buffer.shape.back() % lanes != 0);
        });
    }

    [[nodiscard]] std::string viewType() const {
        const bool isCustom = m_perforation.scheme == Perforation::Scheme::Custom;
        std::vector<std::string> flags;
        if (splitsVectors())
            flags.emplace_back("leeway::perforated::by_lane");
        if (std::ranges::any_of(m_input.loads.loads, &BufferLoads::Load::mayBeOther))
            flags.emplace_back("leeway::perforated::shared_code");
        return fmt::format(
            "leeway::perforated::input<leeway::perforated::{}, {}, leeway::perforated::axes<{}, {}, {}>{}{}>",
            isCustom ? "condition_to_come" : fmt::format("{}<{}>", nameOf(m_perforation.scheme), m_perforation.k),
            fillCode(m_perforation.fill), m_buffer.shape.size(), m_perforation.yAxis,
            m_perforation.xAxis ? static_cast<int>(*m_perforation.xAxis) : -1, flags.empty() ? "" : ", ",
            fmt::join(flags, " | "));
    }

    /// What follows a view, to give it a custom pattern.
    [[nodiscard]] std::string condition() const {
        if (m_perforation.scheme != Perforation::Scheme::Custom)
            return {};
        std::vector<std::string> indices;
        indices.reserve(m_buffer.shape.size());
        for (std::size_t axis = 0; axis < m_buffer.shape.size(); ++axis)
            indices.push_back(fmt::format("leeway_i[{}]", axis));
        return fmt::format(".keeping([](const int* leeway_i) -> bool {{ return {}; }})",
                           keepCondition(m_perforation.keep, indices));
    }

    void writeTile(const Staging& staging, int number, Form& form) const {
        const Syntax::Name& tile = m_syntax.names[staging.tile];
        const FunctionId kernel = staging.reader->kernel;
        const std::string name = freshName(
            m_facts.source, fmt::format("{}_tile{}", m_viewed.name(), number > 1 ? std::to_string(number) : ""));
        const std::string origins = freshName(m_facts.source, name + "_origins");
        const std::string first = tile.text + zerosFor(tile);
        form.rewrites.emplace_back(SurroundStatements{
            kernel,
            staging.statements,
            {fmt::format("__shared__ unsigned {}[sizeof({}) / sizeof({})];", origins, tile.text, first),
             fmt::format("const auto {} = leeway::perforated::tiled({}{}, {}, &{}, {}, {});", name, m_viewed.name(),
                         condition(), pointerOf(*staging.reader, m_syntax), first, origins, staging.pitch)},
            {name + ".rebuild();"}});
        for (const Span cell : staging.cells)
            form.rewrites.emplace_back(WrapExpression{kernel, cell, name + ".cell(", ")"});
        for (const Span other : staging.others)
            form.rewrites.emplace_back(WrapExpression{kernel, other, name + ".other(", ")"});
        for (const BufferLoads::Load* load : staging.loads)
            m_viewed.redirect(*load, name, form);
        form.remarks.push_back(fmt::format("'{}' is rebuilt in the shared array '{}'.", m_buffer.name, tile.text));
    }

    const Input& m_input;
    const Perforation& m_perforation;
    const Facts& m_facts;
    const Syntax& m_syntax;
    const JobBuffer& m_buffer;
    ViewedLoads m_viewed;
};

class PerforateInput : public Technique {
public:
    [[nodiscard]] TechniqueInfo info() const override {
        std::vector<OptionSpec> options = perforationOptions();
        options.push_back({.key = "rebuild",
                           .help = "where: in the shared tile if the kernel has one, or always at each load",
                           .words = {"tile", "load"},
                           .byDefault = "tile"});
        return {"perforate-input", "Loads only some of a buffer's elements, and rebuilds the others from them.",
                options};
    }

    [[nodiscard]] std::optional<Offer> offer(const Facts& facts, const Site& site) const override {
        if (site.kind != SiteKind::Buffer)
            return std::nullopt;
        const auto input = inputOf(site, facts);
        if (!input)
            return declined(site, input.error());
        const std::vector<BufferAccess> accesses = accessesTo(site.id, facts.buffers->accesses);
        return Offer{.suggested = suggestedAxes(facts.job->buffers[input->loads.buffer].shape),
                     .isAdvisable =
                         std::ranges::count(accesses, AccessPattern::Neighbourhood, &BufferAccess::pattern) > 0};
    }

    [[nodiscard]] Result<std::vector<Form>> rewrite(const Facts& facts, const ResolvedChoice& choice) const override {
        std::vector<Choice::Option> options = choice.choice.options;
        std::erase_if(options, [](const Choice::Option& option) { return option.key == "rebuild"; });
        Form form{.headers = {perforationHeader(), inputHeader}};
        std::set<BufferIndex> done;
        for (const Site* site : choice.sites) {
            const Input input = inputOf(*site, facts).value();
            if (done.contains(input.loads.buffer))
                continue;
            done.insert(input.loads.group.begin(), input.loads.group.end());
            const auto aboutSite = [&](Error error) {
                return Error{error.kind, site->where, fmt::format("perforate-input: '{}': {}", site->id, error.message),
                             error.hint};
            };
            const Shape& shape = facts.job->buffers[input.loads.buffer].shape;
            const Perforation perforation = LEEWAY_TRY(perforationOf(options, shape).map_error(aboutSite));
            LEEWAY_TRY(checkCoverage(perforation, shape).map_error(aboutSite));
            const InputWriter writer(input, perforation, facts);
            writer.write(choice.word("rebuild") == "tile" ? writer.stagings() : std::vector<Staging>(), form);
        }
        return std::vector{form};
    }
};

} // namespace

std::shared_ptr<const Technique> makePerforateInput() {
    return std::make_shared<PerforateInput>();
}

} // namespace leeway
