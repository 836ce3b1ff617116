#include "plugins/approximate-load/approximate_load.h"

#include "core/access/touches.h"
#include "core/model/performance.h"
#include "core/technique/buffer_facts.h"
#include "core/technique/buffer_loads.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace leeway {

namespace {

constexpr DeviceHeader approximateHeader{
    "leeway_approximate_load.cuh",
#include "leeway_approximate_load.cuh.inc"
};

constexpr double million = 1e6;

Result<std::string> checkRate(std::string_view text) {
    double rate = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), rate);
    if (error != std::errc() || end != text.data() + text.size() || !(rate >= 0 && rate <= 1))
        return badInput({}, fmt::format("'{}' is not a share from 0 to 1, such as 0.25", text));
    return fmt::format("{}", std::round(std::abs(rate) * million) / million);
}

/// The cost of starting a launch is left aside: it says only that the workload is small.
Bound limitOf(const LaunchPerformance& launch) {
    for (const Load& load : launch.loads)
        if (load.resource != Bound::LaunchOverhead && load.resource != Bound::BlockDispatch)
            return load.resource;
    return Bound::Latency;
}

/// Why skipping loads cannot pay, if no kernel that reads the buffer is limited by memory.
std::optional<std::string> otherLimit(const BufferLoads& loads, const Facts& facts) {
    std::optional<std::string> reason;
    for (const LaunchPerformance& launch : facts.trace->launches) {
        const auto makesIt = [&](const BufferLoads::Reader& reader) {
            return std::ranges::count(reader.launches, launch.shape.kernel, &LaunchStep::kernel) > 0;
        };
        if (std::ranges::none_of(loads.readers, makesIt))
            continue;
        const Bound limit = limitOf(launch);
        if (limit == Bound::DramBandwidth || limit == Bound::L2Bandwidth || limit == Bound::L1Bandwidth ||
            (limit == Bound::Latency && launch.transit.latencyCycles > launch.transit.workCycles))
            return std::nullopt;
        reason = reason.value_or(
            fmt::format("the model finds '{}' limited by {}, not by memory", launch.shape.kernel,
                        limit == Bound::Latency ? "the latency of its own instructions" : nameOf(limit)));
    }
    return reason;
}

tl::expected<BufferLoads, Obstacle> skippableLoads(const Site& site, const Facts& facts) {
    const auto refuse = [&](std::string reason) { return tl::unexpected(Obstacle{site.where, std::move(reason)}); };
    if (facts.job && !isFloat(facts.job->bufferNamed(site.id).type))
        return refuse("it does not hold floating-point numbers, and a wrong index or pointer would be no small error");
    auto loads = loadsOf(site, facts);
    if (!loads)
        return loads;
    if (isTableOfWeights(site.id, facts))
        return refuse(std::string(weightsReason));
    std::erase_if(loads->loads, [&](const BufferLoads::Load& load) {
        if (load.mayBeOther)
            loads->exact.push_back({(*facts.source.syntax)[load.node].where, "the same code also reads other memory"});
        return load.mayBeOther;
    });
    if (loads->loads.empty())
        return tl::unexpected(loads->exact.back());
    if (const std::optional<std::string> reason = facts.trace ? otherLimit(*loads, facts) : std::nullopt)
        return refuse(*reason);
    return loads;
}

void addBuffer(const BufferLoads& loads, const Facts& facts, const ResolvedChoice& choice, Form& form) {
    const Syntax& syntax = *facts.source.syntax;
    const JobBuffer& buffer = facts.job->buffers[loads.buffer];
    const std::string& predictor = choice.word("predict");
    double rate = 0;
    std::from_chars(choice.word("rate").data(), choice.word("rate").data() + choice.word("rate").size(), rate);
    const ViewedLoads viewed(facts, loads,
                             fmt::format("leeway::approximated<leeway::predict::{}, {}, {}{}>", predictor,
                                         std::lround(rate * million),
                                         buffer.type == ScalarType::F64 ? "double" : "float",
                                         channelsOf(buffer) > 1 ? fmt::format(", {}", channelsOf(buffer)) : ""));
    std::vector<std::string> starts;
    std::ranges::transform(loads.readers, std::back_inserter(starts),
                           [&](const BufferLoads::Reader& reader) { return pointerOf(reader, syntax); });
    viewed.declare(starts, form);
    int histories = 0;
    for (const BufferLoads::Load& load : loads.loads) {
        std::string view = viewed.viewAt(load);
        if ((predictor == "last" || predictor == "stride") && !load.isInLambda &&
            syntax.enclosing(load.node, Syntax::Kind::Loop)) {
            const std::string history = freshName(facts.source, fmt::format("{}_{}", viewed.name(), ++histories));
            viewed.begin(load, fmt::format("auto {} = {}.remembering();", history, view), form);
            view = history;
        }
        viewed.redirect(load, view, form);
    }
    if (predictor == "stride" && histories == 0)
        form.remarks.push_back(fmt::format(
            "'{}' has no load inside a loop, so predict=stride has no step to go by, and acts as neighbour.",
            buffer.name));
}

class ApproximateLoad : public Technique {
public:
    [[nodiscard]] TechniqueInfo info() const override {
        return {
            "approximate-load",
            "Skips a share of a buffer's loads, whole sectors at a time, and predicts their values.",
            {{.key = "rate",
              .help = "the share of the sectors to skip, from 0 to 1",
              .words = {"0.1", "0.25", "0.5"},
              .byDefault = "0.25",
              .checkText = checkRate},
             {.key = "predict",
              .help = "what stands in for a value: the last one, the last plus its step, the nearest kept one, or 0",
              .words = {"last", "stride", "neighbour", "zero"},
              .byDefault = "last"}}};
    }

    [[nodiscard]] bool readsTrace() const override { return true; }

    [[nodiscard]] std::optional<Offer> offer(const Facts& facts, const Site& site) const override {
        if (site.kind != SiteKind::Buffer)
            return std::nullopt;
        const auto loads = skippableLoads(site, facts);
        return loads ? Offer{} : declined(site, loads.error());
    }

    [[nodiscard]] Result<std::vector<Form>> rewrite(const Facts& facts, const ResolvedChoice& choice) const override {
        Form form{.headers = {approximateHeader}};
        std::set<BufferIndex> done;
        for (const Site* site : choice.sites) {
            const BufferLoads loads = skippableLoads(*site, facts).value();
            if (!done.contains(loads.buffer))
                addBuffer(loads, facts, choice, form);
            done.insert(loads.group.begin(), loads.group.end());
        }
        return std::vector{form};
    }
};

} // namespace

std::shared_ptr<const Technique> makeApproximateLoad() {
    return std::make_shared<ApproximateLoad>();
}

} // namespace leeway
