#include "app/wiring/wiring.h"

#include "core/compile/cache.h"
#include "core/support/suggest.h"
#include "gpu-backends/cuda/cuda_backend.h"
#include "gpu-backends/emulator/emulator_backend.h"
#include "plugins/approximate-load/approximate_load.h"
#include "plugins/bypass-cache/bypass_cache.h"
#include "plugins/elide-sync/elide_sync.h"
#include "plugins/fast-math/fast_math.h"
#include "plugins/merge/merge.h"
#include "plugins/perforate-input/perforate_input.h"
#include "plugins/perforate-loop/perforate_loop.h"
#include "plugins/perforate-output/perforate_output.h"
#include "plugins/precision/precision.h"
#include "plugins/register-cap/register_cap.h"
#include "plugins/replicate/replicate.h"
#include "plugins/storage/storage.h"
#include "plugins/swizzle/swizzle.h"
#include "plugins/tensor-core/tensor_core.h"

namespace leeway {

namespace {

/// `auto` takes the GPU if there is one and it is the card that was asked for.
Result<std::shared_ptr<Backend>> makeBackend(const std::string& name, const std::optional<Card>& wanted) {
    if (name == "emulator")
        return makeEmulatorBackend();
    if (name != "auto" && name != "cuda")
        return badInput({}, "there is no backend '" + name + "'",
                        suggestName(name, std::vector<std::string>{"auto", "cuda", "emulator"}));
    auto cuda = makeCudaBackend();
    if (cuda && wanted)
        if (const std::string own = cardOf(*(*cuda)->gpu()).name; own != wanted->name)
            cuda = badInput({}, "this machine's GPU is " + own + ", not " + wanted->name,
                            "leave --device out, or model that card with --backend emulator");
    if (!cuda && name == "auto")
        return makeEmulatorBackend();
    return cuda;
}

} // namespace

Result<Environment> makeEnvironment(const EnvironmentRequest& request, const Control& control) {
    if (control.stop.stop_requested())
        return cancelled();
    std::optional<Card> card;
    if (!request.device.empty())
        card = LEEWAY_TRY(findCard(request.device));
    const std::shared_ptr<Backend> backend = LEEWAY_TRY(makeBackend(request.backend, card));
    if (const auto gpu = backend->gpu())
        card = cardOf(*gpu);
    return Environment{.techniques = {makePrecision(), makeMerge(), makePerforateLoop(), makeRegisterCap(),
                                      makeLaunchBounds(), makeStorage(), makeFastMath(), makeTensorCore(),
                                      makePerforateOutput(), makeBypassCache(), makePerforateInput(),
                                      makeApproximateLoad(), makeSwizzle(), makeReplicate(), makeElideSync()},
                       .backend = backend,
                       .card = card ? *card : findCard(defaultCardName).value(),
                       .runOptions = request.runOptions,
                       .cacheFolder = request.useCache ? defaultCacheFolder() : std::nullopt,
                       .emulator = backend->gpu() ? makeEmulatorBackend() : nullptr,
                       .schedules = request.schedules};
}

} // namespace leeway
