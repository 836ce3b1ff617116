#include "plugins/tensor-core/tensor_core.h"

#include "core/technique/job_steps.h"
#include "plugins/tensor-core/tiled_kernel.h"

#include <fmt/core.h>

#include <algorithm>

namespace leeway {

namespace {

constexpr DeviceHeader tensorHeader{
    "leeway_tensor_core.cuh",
#include "leeway_tensor_core.cuh.inc"
};

struct Tiling {
    Code body;
    ShapeChange shape;
    std::array<std::optional<std::int64_t>, 2> blockSizes;

    bool operator==(const Tiling&) const = default;
};

/// The instances of a template share their text, so they must all be the same product.
tl::expected<Tiling, Obstacle> tilingOf(const SourceModel& source, FunctionId kernel, std::string_view operands,
                                        std::string_view sums) {
    const Function& function = source.functions[kernel];
    if (function.kernel->obstacle)
        return tl::unexpected(*function.kernel->obstacle);
    const Syntax& syntax = *source.syntax;
    std::optional<Tiling> common;
    for (InstanceId instance = 0; instance < syntax.instances.size(); ++instance) {
        if (syntax.instances[instance].function != kernel)
            continue;
        const auto product = tensor::recogniseProduct(syntax, instance);
        const auto body =
            product.and_then([&](const auto& found) { return tensor::tiledBody(source, found, operands, sums); });
        if (!body)
            return tl::unexpected(body.error());
        const Tiling tiling{
            *body, tensor::tiledShape(syntax, *product), {product->axes[0].blockSize, product->axes[1].blockSize}};
        if (common && *common != tiling)
            return tl::unexpected(
                Obstacle{function.where, "the instances of its template differ in their sizes or indices"});
        common = tiling;
    }
    return common.value();
}

/// `blockIdx.x * 16 + threadIdx.x` numbers the threads one by one only in blocks that are 16 wide.
std::optional<Obstacle> findOtherBlock(const Job& job, const Function& kernel, const Tiling& tiling) {
    for (const LaunchStep* launch : actionsOf<LaunchStep>(job.steps)) {
        if (!kernel.isKernelNamed(launch->kernel))
            continue;
        for (const int axis : {0, 1}) {
            const Expression& size = launch->block[axis];
            if (const auto wanted = tiling.blockSizes[axis];
                wanted && (size.varies() || evaluate(size) != static_cast<double>(*wanted)))
                return Obstacle{kernel.where,
                                fmt::format("it multiplies blockIdx.{0} by {1}, but a launch's blockDim.{0} is not {1}",
                                            "xy"[axis], *wanted)};
        }
    }
    return std::nullopt;
}

tl::expected<Tiling, Obstacle> checkedTiling(const Facts& facts, const Site& site, std::string_view operands,
                                             std::string_view sums) {
    auto tiling = tilingOf(facts.source, site.node, operands, sums);
    if (tiling && facts.job)
        if (const auto obstacle = findOtherBlock(*facts.job, facts.source.functions[site.node], *tiling))
            return tl::unexpected(*obstacle);
    return tiling;
}

class TensorCore : public Technique {
public:
    [[nodiscard]] TechniqueInfo info() const override {
        return {.name = "tensor-core",
                .summary =
                    "Computes a matrix product in tiles on the tensor cores, from operands rounded to 16 or 19 bits.",
                .options = {{.key = "as",
                             .help = "the operands' type: bf16 and tf32 have a float's range, and need sm_80",
                             .words = {"f16", "bf16", "tf32"},
                             .byDefault = "f16"},
                            {.key = "accumulate",
                             .help = "the sums' type: f16 goes only with as=f16",
                             .words = {"f32", "f16"},
                             .byDefault = "f32"}},
                .changesInterface = true};
    }

    [[nodiscard]] std::optional<Offer> offer(const Facts& facts, const Site& site) const override {
        if (site.kind != SiteKind::Kernel || !facts.source.syntax)
            return std::nullopt;
        const auto tiling = checkedTiling(facts, site, "f16", "f32");
        return tiling ? Offer{} : declined(site, tiling.error());
    }

    [[nodiscard]] Result<std::vector<Form>> rewrite(const Facts& facts, const ResolvedChoice& choice) const override {
        const std::string& operands = choice.word("as");
        const std::string& sums = choice.word("accumulate");
        const Location& where = choice.sites.front()->where;
        if (operands != "f16" && sums == "f16")
            return badInput(where, fmt::format("tensor-core: tensor cores add up products of {} only in f32", operands),
                            "use accumulate=f32, or as=f16");
        if (const int architecture = facts.gpu.architecture(); operands != "f16" && architecture < 80)
            return badInput(
                where,
                fmt::format("tensor-core: the tensor cores of this card (sm_{}) have no {}, which needs sm_80",
                            architecture, operands),
                "use as=f16, or choose a later card");
        Form form{.headers = {tensorHeader}};
        for (const Site* site : choice.sites) {
            const auto tiling = checkedTiling(facts, *site, operands, sums);
            if (!tiling)
                return badInput(tiling.error().where, "tensor-core: " + tiling.error().reason);
            form.rewrites.emplace_back(ReplaceBody{site->node, tiling->body, true});
            form.rewrites.emplace_back(LaunchChange{.shapes = {tiling->shape}});
            // The old bounds were for the old blocks.
            if (!facts.source.functions[site->node].kernel->registerAttributes.empty())
                form.rewrites.emplace_back(
                    LimitRegisters{site->node, fmt::format("__launch_bounds__({})", tensor::mostThreads)});
        }
        return std::vector{std::move(form)};
    }
};

} // namespace

std::shared_ptr<const Technique> makeTensorCore() {
    return std::make_shared<TensorCore>();
}

} // namespace leeway
