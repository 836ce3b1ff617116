#include "app/wiring/wiring.h"

#include "app/wiring/techniques.h"
#include "core/compile/cache.h"
#include "core/support/suggest.h"
#include "gpu-backends/cuda/cuda_backend.h"
#include "gpu-backends/emulator/emulator_backend.h"
#include "gpu-backends/remote/slurm/slurm_backend.h"
#include "gpu-backends/remote/ssh/ssh_backend.h"

namespace leeway {

namespace {

Result<std::shared_ptr<Backend>> makeNamedBackend(const EnvironmentRequest& request, const Control& control) {
    const std::string& name = request.backend;
    if (name == "emulator")
        return makeEmulatorBackend();
    if (name == "auto" || name == "cuda")
        return makeCudaBackend(control);
    if (name == "slurm")
        return makeSlurmBackend(request.slurm, control);
    if (name.starts_with(SshAddress::scheme))
        return makeSshBackend(LEEWAY_TRY(SshAddress::parse(name)), control);
    return badInput({}, "there is no backend '" + name + "'",
                    name.starts_with("ssh") ? "write ssh://[USER@]HOST[:PORT]"
                                            : suggestName(name, std::vector<std::string>{"auto", "cuda", "emulator",
                                                                                         "slurm", "ssh://HOST"}));
}

/// `auto` takes the GPU if there is one and it is the card that was asked for.
Result<std::shared_ptr<Backend>> makeBackend(const EnvironmentRequest& request, const std::optional<Card>& wanted,
                                             const Control& control) {
    auto backend = makeNamedBackend(request, control);
    if (const auto gpu = backend ? (*backend)->gpu() : std::nullopt; gpu && wanted)
        if (const std::string own = cardOf(*gpu).name; own != wanted->name) {
            const std::string name = (*backend)->name();
            backend = badInput({},
                               (name == "cuda" ? "this machine's GPU" : "the GPU of " + name) + " is " + own +
                                   ", not " + wanted->name,
                               "leave --device out, or model that card with --backend emulator");
        }
    if (!backend && request.backend == "auto" && backend.error().kind != ErrorKind::Cancelled)
        return makeEmulatorBackend();
    return backend;
}

} // namespace

Result<Environment> makeEnvironment(const EnvironmentRequest& request, const Control& control) {
    std::optional<Card> card;
    if (!request.device.empty())
        card = LEEWAY_TRY(findCard(request.device));
    const std::shared_ptr<Backend> backend = LEEWAY_TRY(makeBackend(request, card, control));
    if (const auto gpu = backend->gpu())
        card = cardOf(*gpu);
    return Environment{.techniques = allTechniques(),
                       .backend = backend,
                       .card = card ? *card : findCard(defaultCardName).value(),
                       .runOptions = request.runOptions,
                       .cacheFolder = request.useCache ? defaultCacheFolder() : std::nullopt,
                       .emulator = backend->name() == "emulator" ? nullptr : makeEmulatorBackend(),
                       .schedules = request.schedules};
}

} // namespace leeway
