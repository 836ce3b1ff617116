#include "app/cli/commands.h"
#include "app/cli/interrupt.h"
#include "app/wiring/techniques.h"

#include <csignal>
#include <iostream>

int main(int count, char** words) {
    using namespace leeway;
    // A write past `ulimit -f` then fails as on a full disk, and does not end the program.
    std::signal(SIGXFSZ, SIG_IGN);
    const auto arguments = cli::parseArguments(count, words);
    if (!arguments)
        return arguments.error();
    if (arguments->verb != cli::Verb::Doctor)
        for (const Error& refusal : outsidePlugins().refused)
            std::cerr << "note: " << toString(refusal) << '\n';
    Result<cli::ExitStatus> status = cli::runCommand(*arguments, cli::stopOnInterrupt());
    if (status && !std::cout.flush())
        status = badInput({}, "cannot write to standard output");
    if (status)
        return *status;
    if (status.error().kind == ErrorKind::Cancelled)
        return cli::Interrupted;
    std::cerr << (status.error().where.file.empty() ? "leeway: " : "") << toString(status.error()) << '\n';
    return status.error().kind == ErrorKind::BadInput ? cli::BadInput : cli::RunFailed;
}
