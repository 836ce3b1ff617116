#include "app/wiring/techniques.h"
#include "app/wiring/wiring.h"
#include "core/explore/keeping/recovery.h"
#include "core/install/folders.h"
#include "views/remote/remembered.h"
#include "views/window/main_window.h"
#include "views/window/notices.h"

#include <QApplication>
#include <QCommandLineParser>

#include <algorithm>
#include <array>
#include <clocale>
#include <cmath>
#include <csignal>
#include <iostream>

namespace {

using namespace leeway;

constexpr int badInputStatus = 2;

struct Arguments {
    std::filesystem::path file;
    std::vector<std::string> settings;
    Plan plan;
    EnvironmentRequest request;
};

std::vector<std::string> valuesOf(const QCommandLineParser& parser, const QString& flag) {
    std::vector<std::string> values;
    for (const QString& value : parser.values(flag))
        values.push_back(value.toStdString());
    return values;
}

void describeFlags(QCommandLineParser& parser) {
    parser.setApplicationDescription("Explores approximations of CUDA kernels.");
    parser.addPositionalArgument("FILE",
                                 "A workload (.toml), a saved exploration (.leeway), a lab (.lab.toml), or a source "
                                 "(.cu) to draft a workload from.",
                                 "[FILE]");
    parser.addOptions({{{"h", "help"}, "Shows this text."},
                       {"version", "Shows Leeway's version."},
                       {"backend", "Where kernels run: auto, emulator, cuda, ssh://HOST or slurm.", "NAME", "auto"},
                       {"device", "The card to compile for and to model, or a card file.", "CARD"},
                       {"apply", "Starts with this choice switched on. Repeatable.", "CHOICE"},
                       {"set", "Overrides one of the workload's params. Repeatable.", "NAME=VALUE"},
                       {"timeout", "The longest that one run may take.", "SECONDS"},
                       {"no-cache", "Neither reads nor writes the cache."}});
}

Result<Arguments> argumentsOf(const QCommandLineParser& parser) {
    Arguments arguments{.settings = valuesOf(parser, "set"), .plan = LEEWAY_TRY(parsePlan(valuesOf(parser, "apply")))};
    const QStringList files = parser.positionalArguments();
    if (files.size() > 1)
        return badInput({}, "leeway-gui opens one file at a time");
    if (files.isEmpty() && (parser.isSet("apply") || parser.isSet("set")))
        return badInput({}, "--apply and --set need a file to open");
    arguments.file = files.value(0).toStdString();
    arguments.request.backend = parser.value("backend").toStdString();
    arguments.request.device = parser.value("device").toStdString();
    arguments.request.useCache = !parser.isSet("no-cache");
    if (parser.isSet("timeout")) {
        const double seconds = parser.value("timeout").toDouble();
        if (!std::isfinite(seconds) || seconds <= 0)
            return badInput({}, "--timeout takes a number of seconds above 0");
        arguments.request.runOptions.timeout = Seconds(seconds);
    }
    return arguments;
}

views::WindowSetup setupOf(const EnvironmentRequest& request) {
    // The window knows cards by their names, and a card file outside the user's folder is found only by its path.
    const std::string given = findCard(request.device).value_or(Card{}).name;
    const auto make = [request, given](const views::Target& target, const Control& control) {
        EnvironmentRequest own = request;
        own.backend = target.backend;
        own.device = !given.empty() && target.device == given ? request.device : target.device;
        own.slurm = views::rememberedSlurm().value_or(SlurmOptions{});
        return makeEnvironment(own, control);
    };
    std::vector labFolders{shippedPath("labs")};
    for (const std::filesystem::path& folder : dataFolders())
        labFolders.push_back(folder / "labs");
    return {.makeEnvironment = make,
            .backends = {"emulator", "cuda"},
            .target = {request.backend, request.device},
            .samplesFolder = shippedPath("sample-kernels"),
            .stateFolder = defaultStateFolder().value_or(""),
            .labFolders = labFolders};
}

} // namespace

int main(int argc, char** argv) {
    // Flags are read before the display is opened, so that --help and mistakes need none.
    QCommandLineParser parser;
    describeFlags(parser);
    if (const QCoreApplication console(argc, argv);
        !parser.parse(QCoreApplication::arguments()) || parser.isSet("help")) {
        const bool asked = parser.errorText().isEmpty();
        (asked ? std::cout : std::cerr) << (asked ? parser.helpText() : parser.errorText() + '\n').toStdString();
        return asked ? 0 : badInputStatus;
    }
    if (parser.isSet("version")) {
        std::cout << "leeway " LEEWAY_VERSION "\n";
        return 0;
    }
    const Result<Arguments> arguments = argumentsOf(parser);
    if (!arguments) {
        std::cerr << toString(arguments.error()) << '\n';
        return badInputStatus;
    }

    // Qt would abort, and advise installing the program again.
    if (std::ranges::all_of(std::array{"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}, qEnvironmentVariableIsEmpty)) {
        std::cerr << "leeway-gui needs a display, and neither DISPLAY nor WAYLAND_DISPLAY is set\n"
                     "  over SSH, log in with ssh -X, or use the command 'leeway'\n";
        return badInputStatus;
    }

    // A write past `ulimit -f` then fails as on a full disk, and does not end the program.
    std::signal(SIGXFSZ, SIG_IGN);
    const QApplication application(argc, argv);
    // Qt takes up the user's locale, in which the C library might read and write 0.5 as 0,5.
    std::setlocale(LC_NUMERIC, "C");
    QApplication::setApplicationVersion(LEEWAY_VERSION);
    QApplication::setDesktopFileName("leeway");
    views::prepareApplication();
    views::MainWindow window(setupOf(arguments->request));
    window.show();
    QStringList refusals;
    for (const Error& refusal : outsidePlugins().refused)
        refusals << QString::fromStdString(toString(refusal));
    if (!arguments->file.empty())
        window.open(arguments->file, arguments->settings, arguments->plan);
    window.notices().post("plugins", {views::Notice::Level::Warning, refusals.join('\n')});
    return QApplication::exec();
}
