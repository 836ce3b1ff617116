#pragma once

#include "core/job/job.h"
#include "core/job/kernel.h"
#include "core/quality/quality.h"
#include "core/workload/compile_options.h"

namespace leeway {

/// A name in the workload, and where it first stands.
struct NameUse {
    std::string name;
    Location where;
};

/// Which params hold: those of `[params]`, or with `[timing]` laid over them.
enum class Size { Quality, Timing };

struct WorkloadDocument;

/// How to run the kernels. Reading one checks all that can be checked without the source and the data files.
struct Workload {
    std::filesystem::path path;   ///< As the user named it.
    std::filesystem::path source; ///< As written: relative to the workload's folder, or absolute.
    Location sourceWhere;
    std::vector<NameUse> kernels; ///< Each once, in order of first use.
    std::vector<NameUse> symbols;
    std::vector<NameUse> buffers;
    bool hasTiming = false;
    std::shared_ptr<const WorkloadDocument> document;
    Reference reference = Reference::Baseline;
};

/// The setting that overrides a workload's `reference`. It travels with those of `--set`, and so is saved with them.
[[nodiscard]] std::string settingFor(Reference reference);

/// `settings` are the `NAME=VALUE` texts of `--set`, and those that `settingFor` gives.
[[nodiscard]] Result<Workload> parseWorkload(std::string_view text, const std::filesystem::path& path,
                                             std::span<const std::string> settings = {});

[[nodiscard]] std::map<std::string, double> paramsOf(const Workload& workload, Size size);
[[nodiscard]] Result<CompileOptions> compileOptionsOf(const Workload& workload, Size size);
/// The files that initialisers read, as written.
[[nodiscard]] std::vector<std::filesystem::path> dataFilesOf(const Workload& workload);

/// Shapes the buffers, and reads or generates their data. The kernels and symbols give the layout of structs.
[[nodiscard]] Result<std::vector<JobBuffer>> makeBuffers(const Workload& workload, Size size,
                                                         std::span<const KernelSignature> kernels = {},
                                                         std::span<const Parameter> symbols = {});

/// Makes the buffers, and binds the steps to the kernels. The job lacks only its code.
/// Each of `symbols` describes a variable as a pointer to its elements.
[[nodiscard]] Result<Job> makeJob(const Workload& workload, Size size, std::span<const KernelSignature> kernels,
                                  std::span<const Parameter> symbols = {});

/// How each output is scored, by name, checked against the shapes in a job of Size::Quality.
[[nodiscard]] Result<std::map<std::string, Scoring>> scoringsOf(const Workload& workload, const Job& job);

} // namespace leeway
