#include "app/wiring/techniques.h"

#include "core/explore/tuning/tune_choice.h"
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

std::vector<std::shared_ptr<const Technique>> ownTechniques() {
    return {makePrecision(),      makeMerge(),           makePerforateLoop(), makeRegisterCap(),     makeLaunchBounds(),
            makeStorage(),        makeFastMath(),        makeTensorCore(),    makePerforateOutput(), makeBypassCache(),
            makePerforateInput(), makeApproximateLoad(), makeSwizzle(),       makeReplicate(),       makeElideSync()};
}

} // namespace

const Plugins& outsidePlugins() {
    static const Plugins plugins = [] {
        std::vector<std::string> taken{std::string(tuneName)};
        for (const auto& technique : ownTechniques())
            taken.push_back(technique->info().name);
        return loadPlugins(pluginFolders(), taken);
    }();
    return plugins;
}

std::vector<std::shared_ptr<const Technique>> allTechniques() {
    std::vector<std::shared_ptr<const Technique>> techniques = ownTechniques();
    techniques.insert(techniques.end(), outsidePlugins().techniques.begin(), outsidePlugins().techniques.end());
    return techniques;
}

} // namespace leeway
