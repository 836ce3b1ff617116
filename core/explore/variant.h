#pragma once

#include "core/job/job_result.h"
#include "core/model/occupancy.h"
#include "core/model/prediction.h"
#include "core/ptx/analysis.h"
#include "core/quality/quality.h"
#include "core/technique/plan.h"

namespace leeway {

struct Performance;
struct RaceCheck;

struct KernelFigures {
    std::string name;
    KernelResources resources;
    int blockThreads = 0; ///< Of its first launch, which the occupancy is for.
    int dynamicSharedBytes = 0;
    Occupancy occupancy;
    std::vector<OccupancyStep> occupancySteps;
};

enum class TimeBasis { Measured, Modelled };

/// `measured` or `modelled`: the label that goes wherever a time or a speed-up is shown.
[[nodiscard]] std::string_view nameOf(TimeBasis basis);

struct TimeFigure {
    double ms = 0;
    TimeBasis basis = TimeBasis::Modelled;
    std::optional<double> spreadMs;       ///< Of a measurement: the interquartile range.
    std::string bound;                    ///< Of a model: what takes most of the time.
    std::map<std::string, double> params; ///< All of them at the `[timing]` size, if the workload has one.
};

/// Taking the inputs to the types in which they are stored, and the outputs back. A program pays this once, however
/// often it runs the steps, so it is no part of their time. It is always modelled.
struct ConversionFigure {
    double ms = 0;
    std::uint64_t bytes = 0; ///< Read and written.
};

/// What is known of a variant, and kept in a saved exploration.
struct Figures {
    std::string backend;
    std::string device;
    std::vector<KernelFigures> kernels;
    TimeFigure time;                 ///< Outputs are measured where this is, and emulated where it is modelled.
    std::optional<Prediction> model; ///< At the size of `time`. On a GPU it stands beside the measurement.
    std::optional<double> modelledSpeedup;
    std::optional<double> speedupBand; ///< Of the modelled speed-up, as a ratio like the model's other bands.
    std::optional<double> measuredJoules;
    std::optional<Counters> counters; ///< Only the emulator counts.
    double compileWallMs = 0;
    double executeWallMs = 0;
    double speedup = 1;
    std::optional<double> error = 0.0;          ///< The worst output's. Absent if a NaN or an infinity is new.
    std::map<std::string, Quality> outputs;     ///< Empty for the baseline.
    std::optional<double> noise;                ///< Of the baseline on a GPU: the error between two of its runs.
    std::optional<ConversionFigure> conversion; ///< At the size of `time`.
    std::shared_ptr<const RaceCheck> races;     ///< Null if none were looked for.
};

/// A plan with its compiled code and results.
struct Variant {
    std::string name;
    std::string notes;
    Plan plan; ///< With full site ids and every default spelled out, in a fixed order.
    std::string patch;
    Blob ptx; ///< Shared, so that a copy of hundreds of variants costs little.
    Figures figures;
    std::vector<std::string> remarks; ///< What the user should know: "merge saved no register".

    // These are not saved. They are empty in a variant that was loaded, until its plan is evaluated again.
    std::map<std::string, Array> outputs;
    /// Lines are those of the unpatched source, in every variant.
    std::shared_ptr<const std::vector<KernelAnalysis>> analyses;
    std::shared_ptr<const Performance> performance; ///< At the size of `figures.time`.
    std::string printed;                            ///< What its kernels wrote with printf.
};

} // namespace leeway
