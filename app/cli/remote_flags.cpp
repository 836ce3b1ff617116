#include "app/cli/remote_flags.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace leeway::cli {

void addBackendFlags(CLI::App& command, EnvironmentRequest& request) {
    command
        .add_option("--backend", request.backend,
                    "auto (the default), cuda, emulator, ssh://[USER@]HOST[:PORT][/FOLDER] or slurm")
        ->type_name("NAME");
    SlurmOptions& slurm = request.slurm;
    // Options are read in the order in which they are added, so the backend is known by then.
    const auto needsSlurm = [&](const std::string&) {
        return std::string(request.backend == "slurm" ? "" : "it needs --backend slurm");
    };
    for (CLI::Option* option :
         {command.add_option("--partition", slurm.partition, "The partition")->type_name("NAME"),
          command.add_option("--account", slurm.account, "The account to charge")->type_name("NAME"),
          command.add_flag("--slurm-gpu", slurm.onGpus,
                           "Measures on the nodes' cards; by default they run the emulator"),
          command.add_option("--slurm-tasks", slurm.tasks, "The most tasks at once; 16 by default")
              ->check(CLI::Range(1, SlurmOptions::mostTasks).description(""))
              ->type_name("N"),
          command.add_option("--slurm-option", slurm.others, "An option of sbatch, such as time=30; repeatable")
              ->allow_extra_args(false)
              ->type_name("NAME=VALUE"),
          command
              .add_option_function<std::string>(
                  "--slurm-folder", [&](const std::string& folder) { slurm.folder = folder; },
                  "A folder that the nodes share; ~/.cache/leeway-slurm by default")
              ->type_name("DIR")})
        option->group("With --backend slurm")->check(needsSlurm);
}

} // namespace leeway::cli
