#include "plugins/register-cap/register_cap.h"

#include <fmt/core.h>

#include <algorithm>

namespace leeway {

namespace {

constexpr int leastCap = 16;
constexpr int mostCap = 255;

/// ptxas sizes its shared spill area from launch bounds, so here the cap has to be put as a number of blocks.
Result<std::string> launchBoundsFor(const Site& site, int cap, const Facts& facts) {
    const auto refuse = [&](const std::string& cause) {
        return badInput(site.where, fmt::format("register-cap: '{}' cannot spill to shared memory: {}", site.id, cause),
                        "use spill=local");
    };
    for (const FunctionId id : functionsReachedFrom(site.node, facts.source))
        if (!facts.source.functions[id].dynamicShared.empty())
            return refuse("it uses dynamic shared memory");
    int threads = 1;
    for (const std::string& name : facts.source.functions[site.node].kernel->names) {
        if (!facts.kernels.at(name).blockThreads)
            return refuse("its block size is not known before it runs");
        threads = std::max(threads, *facts.kernels.at(name).blockThreads);
    }

    // Registers are dealt out 8 to a thread at a time, from the four quarters of an SM.
    const int warps = (threads + 31) / 32;
    const auto registersWith = [&](int blocks) {
        return facts.gpu.registersPerSm / 4 / ((blocks * warps + 3) / 4) / 32 / 8 * 8;
    };
    const int mostBlocks = std::min(facts.gpu.maxBlocksPerSm, facts.gpu.maxThreadsPerSm / (warps * 32));
    for (int blocks = 1; blocks <= mostBlocks; ++blocks)
        if (std::min(registersWith(blocks), mostCap) <= cap)
            return fmt::format("__launch_bounds__({}, {})", threads, blocks);
    return refuse(fmt::format("with blocks of {} threads, launch bounds cannot ask for fewer than {} registers",
                              threads, registersWith(std::max(mostBlocks, 1))));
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
        const Function::Kernel& kernel = *facts.source.functions[site.node].kernel;
        if (kernel.obstacle)
            return declined(site, *kernel.obstacle);
        if (kernel.names.empty())
            return declined(site, {site.where, "the workload does not launch it"});
        const KernelFacts& baseline = facts.kernels.at(kernel.names.front());
        const int cap =
            std::clamp(baseline.nextStepRegisters.value_or(baseline.resources.registers), leastCap, mostCap);
        return Offer{.suggested = {{"max", std::to_string(cap)}}};
    }

    [[nodiscard]] Result<std::vector<Form>> rewrite(const Facts& facts, const ResolvedChoice& choice) const override {
        const int cap = choice.number("max");
        Form form;
        for (const Site* site : choice.sites) {
            if (choice.word("spill") == "local") {
                form.rewrites.emplace_back(LimitRegisters{site->node, fmt::format("__maxnreg__({})", cap)});
                continue;
            }
            form.rewrites.emplace_back(LimitRegisters{site->node, LEEWAY_TRY(launchBoundsFor(*site, cap, facts))});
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

} // namespace

std::shared_ptr<const Technique> makeRegisterCap() {
    return std::make_shared<RegisterCap>();
}

} // namespace leeway
