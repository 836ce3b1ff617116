#include "plugins/register-cap/register_cap.h"

#include <fmt/core.h>

#include <algorithm>

namespace leeway {

namespace {

constexpr int leastCap = 16;
constexpr int mostCap = 255;

/// Of a kernel's largest block. Absent if that is not known before it runs.
std::optional<int> blockThreadsOf(const Site& site, const Facts& facts) {
    int threads = 1;
    for (const std::string& name : facts.source.functions[site.node].kernel->names) {
        if (!facts.kernels.at(name).blockThreads)
            return std::nullopt;
        threads = std::max(threads, *facts.kernels.at(name).blockThreads);
    }
    return threads;
}

int mostBlocks(int threads, const GpuDescription& gpu) {
    return std::max(1, std::min(gpu.maxBlocksPerSm, gpu.maxThreadsPerSm / ((threads + 31) / 32 * 32)));
}

/// Registers are dealt out 8 to a thread at a time, from the four quarters of an SM.
int registersWith(int blocks, int threads, const GpuDescription& gpu) {
    const int warps = (threads + 31) / 32;
    return std::min(mostCap, gpu.registersPerSm / 4 / ((blocks * warps + 3) / 4) / 32 / 8 * 8);
}

/// The fewest blocks for each SM that leave a thread at most `cap` registers, or else as many as fit.
int blocksFor(int cap, int threads, const GpuDescription& gpu) {
    int blocks = 1;
    while (blocks < mostBlocks(threads, gpu) && registersWith(blocks, threads, gpu) > cap)
        ++blocks;
    return blocks;
}

LimitRegisters launchBounds(const Site& site, int threads, int blocks) {
    return {site.node, fmt::format("__launch_bounds__({}, {})", threads, blocks)};
}

/// ptxas sizes its shared spill area from launch bounds, so here the cap has to be put as a number of blocks.
Result<LimitRegisters> launchBoundsFor(const Site& site, int cap, const Facts& facts) {
    const auto refuse = [&](const std::string& cause) {
        return badInput(site.where, fmt::format("register-cap: '{}' cannot spill to shared memory: {}", site.id, cause),
                        "use spill=local");
    };
    for (const FunctionId id : functionsReachedFrom(site.node, facts.source))
        if (!facts.source.functions[id].dynamicShared.empty())
            return refuse("it uses dynamic shared memory");
    const std::optional<int> threads = blockThreadsOf(site, facts);
    if (!threads)
        return refuse("its block size is not known before it runs");
    const int blocks = blocksFor(cap, *threads, facts.gpu);
    if (const int least = registersWith(blocks, *threads, facts.gpu); least > cap)
        return refuse(fmt::format("with blocks of {} threads, launch bounds cannot ask for fewer than {} registers",
                                  *threads, least));
    return launchBounds(site, *threads, blocks);
}

/// Why a kernel cannot take an attribute.
std::optional<Obstacle> obstacleToLimiting(const Site& site, const Facts& facts) {
    const Function::Kernel& kernel = *facts.source.functions[site.node].kernel;
    if (!kernel.obstacle && kernel.names.empty())
        return Obstacle{site.where, "the workload does not launch it"};
    return kernel.obstacle;
}

int suggestedCap(const Site& site, const Facts& facts) {
    const KernelFacts& baseline = facts.kernels.at(facts.source.functions[site.node].kernel->names.front());
    return std::clamp(baseline.nextStepRegisters.value_or(baseline.resources.registers), leastCap, mostCap);
}

class RegisterCap : public Technique {
public:
    [[nodiscard]] TechniqueInfo info() const override {
        return {
            "register-cap",
            "Limits a kernel's registers, so that more warps may fit. Results are exact; what does not fit is spilled.",
            {{.key = "max", .help = "the most registers for each thread", .least = leastCap, .most = mostCap},
             {.key = "spill",
              .help = "the memory that takes the spills",
              .words = {"local", "shared"},
              .byDefault = "local"}}};
    }

    [[nodiscard]] std::optional<Offer> offer(const Facts& facts, const Site& site) const override {
        if (site.kind != SiteKind::Kernel)
            return std::nullopt;
        if (const auto obstacle = obstacleToLimiting(site, facts))
            return declined(site, *obstacle);
        return Offer{.suggested = {{"max", std::to_string(suggestedCap(site, facts))}}};
    }

    [[nodiscard]] Result<std::vector<Form>> rewrite(const Facts& facts, const ResolvedChoice& choice) const override {
        const int cap = choice.number("max");
        Form form;
        for (const Site* site : choice.sites) {
            if (choice.word("spill") == "local") {
                form.rewrites.emplace_back(LimitRegisters{site->node, fmt::format("__maxnreg__({})", cap)});
                continue;
            }
            form.rewrites.emplace_back(LEEWAY_TRY(launchBoundsFor(*site, cap, facts)));
            form.rewrites.emplace_back(BeginBlock{site->node, facts.source.functions[site->node].kernel->body,
                                                  R"(asm volatile(".pragma \"enable_smem_spilling\";");)"});
        }
        return std::vector{form};
    }

    [[nodiscard]] std::vector<std::string> review(const Facts& facts, const ResolvedChoice& choice,
                                                  const ResourcesByKernel& compiled) const override {
        std::vector<std::string> remarks;
        for (const Site* site : choice.sites)
            for (const std::string& name : facts.source.functions[site->node].kernel->names)
                if (const int used = compiled.at(name).registers; used > choice.number("max"))
                    remarks.push_back(fmt::format("ptxas did not go below {} registers for '{}'.", used, name));
        return remarks;
    }
};

class LaunchBounds : public Technique {
public:
    [[nodiscard]] TechniqueInfo info() const override {
        return {"launch-bounds",
                "Tells ptxas how many blocks should fit on an SM. Results are exact; what does not fit is spilled.",
                {{.key = "blocks", .help = "the least blocks for each SM", .least = 1, .most = 32}}};
    }

    [[nodiscard]] std::optional<Offer> offer(const Facts& facts, const Site& site) const override {
        if (site.kind != SiteKind::Kernel)
            return std::nullopt;
        if (const auto obstacle = obstacleToLimiting(site, facts))
            return declined(site, *obstacle);
        const std::optional<int> threads = blockThreadsOf(site, facts);
        if (!threads)
            return declined(site, {site.where, "its block size is not known before it runs"});
        return Offer{
            .suggested = {{"blocks", std::to_string(blocksFor(suggestedCap(site, facts), *threads, facts.gpu))}}};
    }

    [[nodiscard]] Result<std::vector<Form>> rewrite(const Facts& facts, const ResolvedChoice& choice) const override {
        Form form;
        for (const Site* site : choice.sites) {
            const int threads = *blockThreadsOf(*site, facts);
            if (const int most = mostBlocks(threads, facts.gpu); choice.number("blocks") > most)
                return badInput(site->where,
                                fmt::format("launch-bounds: an SM of this card holds at most {} blocks of {} threads",
                                            most, threads));
            form.rewrites.emplace_back(launchBounds(*site, threads, choice.number("blocks")));
        }
        return std::vector{form};
    }
};

} // namespace

std::shared_ptr<const Technique> makeLaunchBounds() {
    return std::make_shared<LaunchBounds>();
}

std::shared_ptr<const Technique> makeRegisterCap() {
    return std::make_shared<RegisterCap>();
}

} // namespace leeway
