#include "app/gpu_check/compare.h"

#include "core/explore/modeller.h"
#include "core/job/job_folder.h"
#include "core/model/occupancy.h"
#include "core/support/files.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace leeway::gpu_check {

namespace fs = std::filesystem;

namespace {

/// The most that a variant's outputs may differ between a card and the emulator, given its own error.
double toleranceFor(double error) {
    // Fused and approximate operations differ in the last bits of a float. Where the variant rounds to 16 bits, such a
    // difference now and then tips a rounding, but that must stay small beside the error that Leeway reports.
    return std::clamp(error / 10, 1e-5, 1e-3);
}

using Outputs = std::map<std::string, Array>;

/// The worst output's NRMSE. It is infinite if an output is missing, or if they disagree on a NaN or an infinity.
double differenceOf(const Outputs& reference, const Outputs& other) {
    double worst = reference.size() == other.size() ? 0 : HUGE_VAL;
    for (const auto& [name, expected] : reference) {
        const auto found = other.find(name);
        if (found == other.end() || found->second.size() != expected.size())
            return HUGE_VAL;
        double differences = 0;
        double squares = 0;
        for (std::uint64_t index = 0; index < expected.size(); ++index) {
            const double a = expected.at(index);
            const double b = found->second.at(index);
            if (std::isfinite(a) && std::isfinite(b)) {
                differences += (a - b) * (a - b);
                squares += a * a;
            } else if (a != b && !(std::isnan(a) && std::isnan(b))) {
                return HUGE_VAL;
            }
        }
        worst = std::max(worst, differences == 0 ? 0 : std::sqrt(differences / squares));
    }
    return worst;
}

class Checker {
public:
    Checker(fs::path folder, const Manifest& manifest, const Card& compiledFor, const GpuDescription& gpu,
            Backend& emulator)
        : m_folder(std::move(folder)), m_sampleSize(manifest.sampleSize), m_card(cardOf(gpu)), m_emulator(emulator),
          m_sameCode(compiledFor.gpu.computeMajor == gpu.computeMajor &&
                     compiledFor.gpu.computeMinor == gpu.computeMinor) {}

    Finding check(const Case& subject) {
        Finding finding{subject};
        if (const Result<void> done = checkOutputs(finding).and_then([&] { return checkTime(finding); }); !done)
            finding.problems.push_back(toString(done.error()));
        return finding;
    }

private:
    Result<JobResult> emulate(const std::string& name) {
        const Job job = LEEWAY_TRY(readJob(m_folder / "jobs", name));
        Result<JobResult> result = std::move(m_emulator.run({&job, 1}, {.timeout = Seconds(600)}, {}).front());
        if (!result)
            result.error().message.insert(0, "in the emulator, ");
        return result;
    }

    Result<void> checkOutputs(Finding& finding) {
        const JobResult measured = LEEWAY_TRY(readResult(m_folder / "results", finding.subject.outputsJob));
        JobResult emulated = LEEWAY_TRY(emulate(finding.subject.outputsJob));
        for (auto& entry : emulated.outputs)
            entry.second = sampleOf(entry.second, m_sampleSize);
        const Outputs& baseline = m_baselines.try_emplace(finding.subject.workload, measured.outputs).first->second;
        finding.error = differenceOf(baseline, measured.outputs);
        finding.difference = differenceOf(measured.outputs, emulated.outputs);
        if (const double tolerance = toleranceFor(finding.error); !(finding.difference <= tolerance))
            finding.problems.push_back(
                fmt::format("the emulator's outputs differ from the card's by {:.2g}, and {:.2g} is allowed",
                            finding.difference, tolerance));
        for (const LaunchProfile& launch : measured.launches)
            if (launch.driver && finding.subject.resources.contains(launch.shape.kernel))
                checkResources(finding, launch);
        if (!measured.launches.empty())
            finding.driver = measured.launches.front().driver.value_or(DriverFigures{});
        return {};
    }

    void checkResources(Finding& finding, const LaunchProfile& launch) const {
        const auto expect = [&](std::string_view what, int ours, int theirs) {
            if (ours != theirs)
                finding.problems.push_back(fmt::format("kernel '{}' has {} {} by the driver, but {} by Leeway",
                                                       launch.shape.kernel, theirs, what, ours));
        };
        KernelResources resources = finding.subject.resources.at(launch.shape.kernel);
        // On another architecture the driver compiles the PTX anew.
        if (m_sameCode)
            expect("registers", resources.registers, launch.driver->registers);
        resources.registers = launch.driver->registers;
        const Occupancy occupancy = computeOccupancy(m_card, resources, static_cast<int>(launch.shape.block.volume()),
                                                     static_cast<int>(launch.shape.dynamicSharedBytes));
        expect("blocks on an SM", occupancy.blocksPerSm, launch.driver->blocksPerSm);
    }

    Result<void> checkTime(Finding& finding) {
        const Case& subject = finding.subject;
        if (subject.timeJob.empty())
            return {};
        const JobResult measured = LEEWAY_TRY(readResult(m_folder / "results", subject.timeJob));
        const Job job = LEEWAY_TRY(readJob(m_folder / "jobs", subject.timeJob));
        Modeller modeller(*m_emulator.tracer(), m_card, {});
        finding.modelled =
            LEEWAY_TRY(modeller.model(job, subject.resources, {.timeout = Seconds(600)}, {})).performance.prediction;
        finding.measured = measured.time;
        return {};
    }

    fs::path m_folder;
    std::uint64_t m_sampleSize;
    Card m_card;
    Backend& m_emulator;
    bool m_sameCode;
    std::map<std::string, Outputs> m_baselines;
};

} // namespace

Result<Comparison> compareFolder(const fs::path& folder, Backend& emulator) {
    const Manifest manifest = LEEWAY_TRY(readManifest(folder));
    if (std::error_code error; !fs::is_directory(folder / "results", error))
        return badInput({folder}, "the folder has no results yet",
                        "run its 'run' on a GPU host, and put the results.tar.gz that it writes here");
    const std::string version = readFile(folder / "results" / "driver.txt").value_or("");
    Comparison comparison{LEEWAY_TRY(readGpu(folder / "results")), version.substr(0, version.find('\n'))};
    Checker checker(folder, manifest, findCard(manifest.card).value_or(cardOf(comparison.gpu)), comparison.gpu,
                    emulator);
    for (const Case& subject : manifest.cases)
        comparison.findings.push_back(checker.check(subject));
    return comparison;
}

} // namespace leeway::gpu_check
