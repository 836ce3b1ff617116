#include "tests/remote/servers/slurm_cluster.h"

#include "tests/testing.h"

#include <fmt/core.h>

#include <pwd.h>

namespace leeway::testing {

namespace fs = std::filesystem;

namespace {

constexpr std::string_view slurmConfiguration = R"(ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort={controller}
SlurmdPort={node}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.socket
PluginDir={plugins}
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
SlurmctldLogFile=/dev/null
SlurmdLogFile=/dev/null
MailProg=/bin/true
MessageTimeout=60
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
SlurmdParameters=config_overrides
ReturnToService=2
GresTypes=gpu
NodeName=node NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=4 Gres=gpu:2
PartitionName=main Nodes=ALL Default=YES
PartitionName=lab Nodes=ALL
PartitionName=closed Nodes=ALL State=DOWN
)";

std::string outputOf(const Command& command) {
    const ProcessResult ran = must(runProcess(command));
    if (ran.status != 0)
        throw std::runtime_error(command.front() + ": " + ran.errorOutput);
    return ran.output;
}

} // namespace

SlurmCluster::SlurmCluster(Lab& lab, const std::string& settings) {
    const fs::path folder = lab.folder() / "slurm";
    const fs::path plugins = Lab::unpacked(Lab::libraries() / "slurm-wlm");
    fs::create_directories(folder / "state");
    fs::create_directories(folder / "spool");
    must(writeFile(folder / "slurm.conf",
                   settings + fmt::format(slurmConfiguration, fmt::arg("controller", m_controllerPort.number()),
                                          fmt::arg("node", m_nodePort.number()),
                                          fmt::arg("user", getpwuid(getuid())->pw_name),
                                          fmt::arg("folder", folder.string()), fmt::arg("plugins", plugins.string()))));
    must(writeFile(folder / "gres.conf", "Name=gpu File=/dev/null\nName=gpu File=/dev/zero\n"));
    // The plugin for version 2 would ask systemd for a scope.
    must(writeFile(folder / "cgroup.conf", "CgroupPlugin=cgroup/v1\n"));

    std::vector<std::string> inherited;
    for (char** entry = environ; *entry; ++entry)
        if (const std::string_view text = *entry; text.starts_with("SLURM") || text.starts_with("SBATCH_"))
            inherited.emplace_back(text.substr(0, text.find('=')));
    for (const std::string& name : inherited)
        lab.setVariable(name, nullptr);
    lab.setVariable("SLURM_CONF", (folder / "slurm.conf").c_str());
    // Tasks inherit these from sbatch.
    for (const auto& [name, value] : lab.cardVariables())
        name == "LD_LIBRARY_PATH" ? lab.prependTo(name, value) : lab.setVariable(name, value.c_str());
    lab.prependTo("LD_LIBRARY_PATH", plugins);
    lab.prependTo("PATH", Lab::unpacked("usr/bin"));

    const auto at = [&](const char* flag, const char* file) { return flag + (folder / file).string(); };
    outputOf({Lab::unpacked("usr/sbin/mungekey"), at("--keyfile=", "munge.key")});
    lab.start(folder / "munged.log",
              {Lab::unpacked("usr/sbin/munged"), "--foreground", "--force", at("--key-file=", "munge.key"),
               at("--socket=", "munge.socket"), at("--pid-file=", "munged.pid"), at("--seed-file=", "munge.seed")});
    await("munged to listen", [&] { return exists(folder / "munged.pid"); });
    // They behave as daemons only under these names.
    for (const std::string daemon : {"slurmctld", "slurmd", "slurmstepd"})
        fs::create_symlink(Lab::unpacked("usr/sbin/" + daemon + "-wlm"), folder / daemon);
    // Slurm listens at the address of the machine's name.
    const auto start = [&](const std::string& daemon, Command words) {
        words.insert(words.begin(),
                     {"env", "LD_PRELOAD=libnss_wrapper.so", "NSS_WRAPPER_HOSTNAME=localhost", folder / daemon, "-D"});
        lab.start(folder / (daemon + ".log"), words);
    };
    start("slurmctld", {"-i"});
    await("slurmctld to start",
          [&] { return countOf(readFile(folder / "slurmctld.log").value_or(""), "Running as primary") != 0; });
    start("slurmd", {"-N", "node", "-d", folder / "slurmstepd"});
    await("the node to be idle", [] { return outputOf({"sinfo", "-h", "-p", "main", "-o", "%T"}) == "idle\n"; });
}

std::string SlurmCluster::tasks(const std::string& format, const std::string& states) const {
    return outputOf({"env", "-u", "SQUEUE_PARTITION", "squeue", "--noheader", "--array", "--states=" + states,
                     "--format=" + format});
}

void SlurmCluster::cancel(const std::string& task, bool isSudden) const {
    outputOf(isSudden ? Command{"scancel", "--full", "--signal=KILL", task} : Command{"scancel", task});
}

} // namespace leeway::testing
