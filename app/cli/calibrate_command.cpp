#include "app/cli/calibrate_command.h"

#include "app/cli/report.h"
#include "core/calibrate/calibration.h"
#include "core/calibrate/microbenchmarks.h"

#include <iostream>

namespace leeway::cli {

namespace fs = std::filesystem;

namespace {

Result<fs::path> cardFileFor(const GpuDescription& gpu, const Arguments& arguments) {
    fs::path file = arguments.cardPath;
    if (file.empty()) {
        const std::optional<fs::path> folder = userCardFolder();
        if (!folder)
            return badInput({}, "there is no home folder to keep the card file in", "name one with -o");
        file = *folder / (asCardName(gpu.name) + ".csv");
    }
    if (std::error_code ignored; fs::exists(file, ignored) && !arguments.force)
        return badInput({file}, "the file exists", "replace it with --force, or name another with -o");
    return file;
}

} // namespace

Result<ExitStatus> calibrateCard(const Arguments& arguments, const Control& control, ProgressLine& progress) {
    if (!arguments.cardPath.empty() && arguments.cardPath.extension() != ".csv")
        return badInput({arguments.cardPath}, "the name of a card file ends in .csv");
    const Result<Environment> environment = makeEnvironment({.backend = "cuda"});
    if (!environment)
        return failure(ErrorKind::BackendFailure, "calibration needs a GPU, but " + environment.error().message,
                       "run it on a machine with the card, or write a card file by hand; see docs/model.md");
    Backend& backend = *environment->backend;
    const GpuDescription gpu = backend.gpu().value();
    const fs::path file = LEEWAY_TRY(cardFileFor(gpu, arguments));
    const BenchmarkCode benchmarks = LEEWAY_TRY(compileMicrobenchmarks(gpu, control));
    const std::vector<CardEntry> entries =
        LEEWAY_TRY(calibrate(backend, benchmarks.code, arguments.environment.runOptions, control));
    LEEWAY_TRY(writeCardFile(file, entries));
    const Calibration calibration{file, LEEWAY_TRY(readCardFile(file)), entries};
    progress.clear();
    std::cout << (arguments.json ? asJson(calibration) : asText(calibration));
    return Done;
}

} // namespace leeway::cli
