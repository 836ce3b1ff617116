#include "core/remote/slurm_options.h"

#include "core/support/suggest.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

namespace leeway {

namespace {

/// Those that say what a task gets, when, and who pays. sbatch takes any prefix of a name, so a list of the others
/// could not keep them out.
const std::vector<std::string> passedOptions{
    "account",          "begin",         "comment",   "constraint",  "cpu-freq",    "cpus-per-gpu", "cpus-per-task",
    "deadline",         "dependency",    "exclude",   "exclusive",   "export",      "gpu-freq",     "gpus",
    "gpus-per-node",    "gpus-per-task", "gres",      "gres-flags",  "hint",        "licenses",     "mail-type",
    "mail-user",        "mcs-label",     "mem",       "mem-per-cpu", "mem-per-gpu", "network",      "nice",
    "nodelist",         "oversubscribe", "partition", "prefer",      "priority",    "qos",          "reservation",
    "threads-per-core", "time",          "time-min",  "tmp",         "wckey"};

struct SbatchOption {
    std::string name;
    std::optional<std::string> value;

    explicit SbatchOption(std::string_view text) {
        text.remove_prefix(text.starts_with("--") ? 2 : 0);
        name = text.substr(0, text.find('='));
        if (name.size() < text.size())
            value = text.substr(name.size() + 1);
    }

    [[nodiscard]] bool asksForGpu() const {
        return name.starts_with("gpus") || (name == "gres" && value && value->find("gpu") != std::string::npos);
    }

    [[nodiscard]] Result<std::string> flag() const {
        if (std::ranges::count(passedOptions, name) == 0)
            return badInput({}, fmt::format("'{}' is not an option that Leeway passes to sbatch", name),
                            name.starts_with('-') || name.find(' ') != std::string::npos
                                ? "write each by its long name, as in time=30"
                                : suggestName(name, passedOptions));
        // Without its value, an option would take the next word for one.
        const bool standsAlone = name == "exclusive" || name == "oversubscribe" || name == "nice";
        if (value ? value->empty() : !standsAlone)
            return badInput({}, fmt::format("the Slurm option '{}' has no value", name),
                            fmt::format("write it as {}=VALUE", name));
        if (value && std::ranges::any_of(*value, [](unsigned char letter) { return letter < ' '; }))
            return badInput({}, fmt::format("the Slurm option '{}' holds a line break or a control character", name));
        return "--" + name + (value ? '=' + *value : "");
    }
};

bool namesGpu(const std::vector<std::string>& options) {
    return std::ranges::any_of(options, [](const std::string& text) { return SbatchOption(text).asksForGpu(); });
}

} // namespace

bool SlurmOptions::wantsGpus() const {
    return onGpus || namesGpu(others);
}

Result<std::vector<std::string>> SlurmOptions::sbatchFlags() const {
    if (tasks < 1 || tasks > mostTasks)
        return badInput({}, fmt::format("the number of Slurm tasks must be from 1 to {}", mostTasks));
    std::vector<std::string> texts = others;
    if (!partition.empty())
        texts.push_back("partition=" + partition);
    if (!account.empty())
        texts.push_back("account=" + account);
    if (onGpus && !namesGpu(others)) {
        // Of two `gres` options, sbatch keeps only the last.
        const auto gres = std::ranges::find_if(texts, [](const std::string& text) {
            const SbatchOption option(text);
            return option.name == "gres" && option.value;
        });
        (gres == texts.end() ? texts.emplace_back("gres=") : gres->append(",")).append("gpu:1");
    }
    std::vector<std::string> flags;
    flags.reserve(texts.size());
    for (const std::string& text : texts)
        flags.push_back(LEEWAY_TRY(SbatchOption(text).flag()));
    return flags;
}

} // namespace leeway
