// The program behind scripts/gpu-check.

#include "app/gpu_check/pack.h"
#include "app/gpu_check/report.h"
#include "app/wiring/wiring.h"

#include <CLI/CLI.hpp>
#include <fmt/core.h>

namespace leeway::gpu_check {

namespace {

Result<int> packCommand(const PackRequest& request, const std::string& device) {
    Environment environment = LEEWAY_TRY(makeEnvironment({.backend = "emulator", .device = device}));
    if (device.empty())
        environment.card = LEEWAY_TRY(makeEnvironment({})).card;
    const std::string card = environment.card.name;
    LEEWAY_TRY(pack(request, std::move(environment),
                    {.onProgress = [](const Progress& progress) { fmt::print(stderr, "{}\n", progress.stage); }}));
    fmt::print("Packed for the {}. Copy {} to a GPU host, and start its 'run' there.\n", card, request.folder.string());
    return 0;
}

Result<int> compareCommand(const std::filesystem::path& folder) {
    const Environment environment = LEEWAY_TRY(makeEnvironment({.backend = "emulator"}));
    const Comparison comparison = LEEWAY_TRY(compareFolder(folder, *environment.backend));
    fmt::print("{}", reportOf(comparison));
    return std::ranges::all_of(comparison.findings, [](const Finding& finding) { return finding.problems.empty(); })
               ? 0
               : 1;
}

} // namespace

} // namespace leeway::gpu_check

int main(int argc, char** argv) {
    using namespace leeway;
    gpu_check::PackRequest request;
    std::string device;
    CLI::App app("Holds the emulator and the model to a real card. See docs/gpu.md.");
    app.require_subcommand(1);
    CLI::App* pack = app.add_subcommand("pack", "Write the runner and jobs to a new folder");
    pack->add_option("folder", request.folder)->required();
    pack->add_option("--plans", request.plans, "The list of workloads and plans")->required();
    pack->add_option("--device", device, "The card to compile for; by default this machine's, or else h100-sxm");
    pack->add_flag("--compact", request.compact, "Small enough to keep as test data");
    app.add_subcommand("compare", "Check a folder's results")->add_option("folder", request.folder)->required();
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : 2;
    }
    const Result<int> status =
        *pack ? gpu_check::packCommand(request, device) : gpu_check::compareCommand(request.folder);
    if (status)
        return *status;
    fmt::print(stderr, "{}\n", toString(status.error()));
    return status.error().kind == ErrorKind::BadInput ? 2 : 3;
}
