#include "benchmarks/score/pipeline.h"

#include "core/compile/nvrtc.h"
#include "core/model/time_model.h"
#include "core/sass/disassembler.h"
#include "core/sass/listing.h"
#include "core/support/files.h"
#include "gpu-backends/emulator/trace/tracer.h"

#include <fmt/format.h>

#include <cstring>

namespace leeway::score {

namespace {

struct Built {
    std::string ptx;
    std::string sass;
    KernelResources resources;
};

Result<Built> build(const Case& measured, const std::filesystem::path& kernelFolder, Cache& cache) {
    const CompileRequest request{.name = measured.source + ".cu",
                                 .text = LEEWAY_TRY(readFile(kernelFolder / (measured.source + ".cu"))),
                                 .architecture = measured.card.gpu.architecture(),
                                 .options = {.macros = measured.macros}};
    const std::string key =
        fmt::format("{} {} {}", request.architecture, fmt::join(measured.macros, " "), request.text);
    const auto find = [&]() -> std::optional<Built> {
        const auto ptx = cache.find("ptx " + key);
        const auto sass = cache.find("sass " + key);
        const auto resources = cache.find(measured.shape.kernel + " resources " + key);
        if (!ptx || !sass || !resources || resources->size() != sizeof(KernelResources))
            return {};
        Built built{*ptx, *sass};
        std::memcpy(&built.resources, resources->data(), sizeof built.resources);
        return built;
    };
    if (const auto kept = find())
        return *kept;

    const auto disassembler = sass::findDisassembler();
    if (!disassembler)
        return badInput({}, "nvdisasm is not installed", "run scripts/setup");
    const Compiled compiled = LEEWAY_TRY(compileWithNvrtc(request, {}));
    Built built{compiled.ptx, LEEWAY_TRY(sass::disassemble(*disassembler, compiled.cubin)),
                compiled.resources.at(measured.shape.kernel)};
    cache.store("ptx " + key, built.ptx);
    cache.store("sass " + key, built.sass);
    for (const auto& [kernel, resources] : compiled.resources)
        cache.store(fmt::format("{} resources {}", kernel, key),
                    {reinterpret_cast<const char*>(&resources), sizeof resources});
    return built;
}

double rooflineMsOf(const Case& measured, const JobTrace& trace, const ResourcesByKernel& resources) {
    const LaunchPerformance launch = modelPerformance(measured.card, trace, {}, resources, nullptr).launches.front();
    double bytes = 0;
    for (const BufferUse& use : launch.buffers) {
        const Buffer& buffer = measured.buffers.at(std::stoul(use.name.substr(std::strlen("buffer"))));
        const auto size = static_cast<double>(buffer.elements * sizeOf(buffer.type));
        bytes += std::min(use.l1ReadBytes, size) + std::min(use.writtenBytes, size);
    }
    const double clockShare = measured.clockMhz.value_or(measured.card.gpu.smClockMhz) / measured.card.gpu.smClockMhz;
    return 1e3 * std::max(launch.roofline.operations / launch.roofline.peakOperationsPerS / clockShare,
                          bytes / (measured.card.gpu.dramPeakGbPerS * 1e9));
}

} // namespace

Result<Prepared> prepare(const Case& measured, const std::filesystem::path& kernelFolder, Cache& cache,
                         const std::string& tracerVersion) {
    const Built built = LEEWAY_TRY(build(measured, kernelFolder, cache));
    const TraceRequest request{measured.card, {{measured.shape.kernel, built.resources}}};
    const std::string key = fmt::format("trace {} {} {} {} {}", tracerVersion, measured.file, measured.row,
                                        contentHash(built.ptx), encode(request));
    std::optional<std::string> bytes = cache.find(key);
    if (!bytes) {
        Job job = jobOf(measured);
        job.code = {.ptx = Blob(built.ptx),
                    .loweredNames = {{measured.shape.kernel, measured.shape.kernel}},
                    .ptxName = measured.source + ".ptx"};
        bytes = encode(Result<JobTrace>(
            LEEWAY_TRY(emulator::trace(job, request, {.run = {.threads = 1, .timeout = Seconds(600)}}))));
        cache.store(key, *bytes);
    }
    const JobTrace trace = LEEWAY_TRY(decodeTrace(*bytes));
    const sass::Listing listing = sass::parse(built.sass);
    return Prepared{
        measured,
        demandOf(measured.card, trace.launches.front(), {built.resources, listing.find(measured.shape.kernel)}),
        demandOf(measured.card, trace.launches.front(), {built.resources}),
        trace.sampled,
        trace.dependsOnData,
        rooflineMsOf(measured, trace, request.resources) / measured.unitsOfLaunch};
}

} // namespace leeway::score
