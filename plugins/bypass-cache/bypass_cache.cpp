#include "plugins/bypass-cache/bypass_cache.h"

#include "core/technique/buffer_pointers.h"
#include "core/technique/clones.h"

#include <fmt/core.h>

#include <algorithm>

namespace leeway {

namespace {

constexpr DeviceHeader bypassHeader{
    "leeway_bypass_cache.cuh",
#include "leeway_bypass_cache.cuh.inc"
};

constexpr int maxWarps = 32;

/// The loads of some buffers that can be changed.
struct Loads {
    struct Load {
        FunctionId function = 0;
        bool isCall = false;
        bool mayBeWritten = false;
    };
    std::map<Span, Load> all;
    int warpsPerBlock = 1; ///< In the largest block that makes one.

    void add(const Site& buffer, const Facts& facts) {
        for (const BufferPointers& reach : pointersTo(buffer.id, facts)) {
            for (const PointerId id : reach.pointers) {
                const Pointer& pointer = facts.source.pointers[id];
                if (obstacleToChanging(pointer.function, facts.source))
                    continue;
                for (const bool isCall : {false, true}) {
                    for (const Span span : isCall ? pointer.loadCalls : pointer.loads) {
                        all.emplace(span, Load{pointer.function, isCall}).first->second.mayBeWritten |=
                            reach.mayBeWritten;
                        const int threads = facts.kernels.at(reach.kernel).blockThreads.value_or(32 * maxWarps);
                        warpsPerBlock = std::max(warpsPerBlock, (threads + 31) / 32);
                    }
                }
            }
        }
    }
};

Form formFor(const Loads& loads, int warps) {
    Form form{.headers = {bypassHeader}, .setting = fmt::format("warps={}", warps)};
    for (const auto& [span, load] : loads.all) {
        if (load.isCall)
            form.rewrites.emplace_back(
                ReplaceName{load.function, span, fmt::format("leeway::ldg_cached_by<{}>", warps)});
        else
            form.rewrites.emplace_back(WrapExpression{
                load.function, span,
                fmt::format("leeway::{}cached_by<{}>(", load.mayBeWritten ? "written_" : "", warps), ")"});
    }
    return form;
}

class BypassCache : public Technique {
public:
    [[nodiscard]] TechniqueInfo info() const override {
        return {"bypass-cache",
                "Lets only the first warps of each block load a buffer through L1, so that what they load stays there. "
                "Results are exact.",
                {{.key = "warps",
                  .help = "how many warps use L1; auto times several numbers and keeps the fastest",
                  .words = {"auto", "0", "1", "2", "4", "8", "16"},
                  .most = maxWarps,
                  .byDefault = "auto"}}};
    }

    [[nodiscard]] std::optional<Offer> offer(const Facts& facts, const Site& site) const override {
        if (site.kind != SiteKind::Buffer)
            return std::nullopt;
        Loads loads;
        loads.add(site, facts);
        if (loads.all.empty())
            return declined(site, {site.where, "no kernel has a plain read of it through a pointer parameter"});
        return Offer{};
    }

    [[nodiscard]] Result<std::vector<Form>> rewrite(const Facts& facts, const ResolvedChoice& choice) const override {
        Loads loads;
        for (const Site* site : choice.sites)
            loads.add(*site, facts);
        if (choice.word("warps") != "auto")
            return std::vector{formFor(loads, choice.number("warps"))};
        std::vector<Form> sweep;
        for (int warps = 0; warps < loads.warpsPerBlock; warps = std::max(1, 2 * warps))
            sweep.push_back(formFor(loads, warps));
        return sweep;
    }
};

} // namespace

std::shared_ptr<const Technique> makeBypassCache() {
    return std::make_shared<BypassCache>();
}

} // namespace leeway
