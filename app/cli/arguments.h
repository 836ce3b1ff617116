#pragma once

#include "app/cli/init_arguments.h"
#include "app/cli/search/search_arguments.h"
#include "app/wiring/wiring.h"
#include "core/job/fault_order.h"

namespace leeway::capture {
struct Request;
}

namespace leeway::cli {

/// The parts of what `errors` shows.
enum class ErrorView { Histogram, Iterations, Variables };

enum class Verb {
    Doctor,
    Init,
    Capture,
    Emulate,
    Inspect,
    Run,
    Profile,
    Explore,
    Search,
    Registers,
    Errors,
    Faults,
    Export,
    Lab,
    Report,
    Calibrate
};

struct FaultArguments {
    std::optional<std::uint64_t> runs;
    FaultGroup group = FaultGroup::All;
    bool predictsOnly = false;
};

struct Arguments {
    Verb verb = Verb::Run;
    std::filesystem::path input;
    std::vector<std::string> choices;
    std::vector<std::string> settings;
    std::optional<std::string> variant;
    EnvironmentRequest environment;
    bool json = false;

    InitArguments init;

    bool crossCheck = false;
    bool findsRanges = true;

    std::vector<ErrorView> errorViews{ErrorView::Histogram, ErrorView::Iterations, ErrorView::Variables};
    std::string loweredType; ///< Empty for the next narrower one.

    std::filesystem::path outputsFolder;
    std::filesystem::path savePath;
    bool embedsData = false;
    std::string name;
    std::optional<double> maxError; ///< As a fraction.
    std::optional<Seconds> timeLimit;
    std::string kernel;
    SearchArguments search;

    FaultArguments faults;

    std::filesystem::path patchPath;
    std::filesystem::path root;

    std::filesystem::path reportPath;
    std::optional<std::size_t> mostPictured;

    std::shared_ptr<capture::Request> capture;

    std::filesystem::path cardPath;
    bool force = false;
};

/// `emulate` gives any status that its program does.
enum ExitStatus : int { Done = 0, OverBudget = 1, BadInput = 2, RunFailed = 3, Interrupted = 130 };

/// The arguments, or else the status to exit with, once the help or the mistake has been printed.
[[nodiscard]] tl::expected<Arguments, ExitStatus> parseArguments(int count, const char* const* words);

} // namespace leeway::cli
