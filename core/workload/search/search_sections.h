#pragma once

#include "core/workload/workload.h"

// What a workload tells the search: `[tune]` and `[[unseen]]`.
namespace leeway {

/// A param, or a macro of `options`, that may take other values.
struct Tunable {
    std::string name;
    Location where;
    bool isMacro = false;
    std::string current;             ///< Its value in the baseline.
    std::vector<std::string> values; ///< As listed, each once.
};

struct TunedValue {
    std::string name;
    std::string value;

    bool operator==(const TunedValue&) const = default;
};

[[nodiscard]] std::span<const Tunable> tunablesOf(const Workload& workload);
/// The value as a plan spells it, or why the tunable cannot have it.
[[nodiscard]] Result<std::string> checkTunedValue(const Tunable& tunable, std::string_view value);
/// The workload with some of its tunables set. It is an error if they break a condition of `require`.
[[nodiscard]] Result<Workload> withTunedValues(const Workload& workload, std::span<const TunedValue> values);

struct WorkloadEdit {
    std::string before;
    std::string after;
};
/// The workload's text with the params among those values written in. Nothing if that cannot be done.
[[nodiscard]] std::optional<WorkloadEdit> editForTunedValues(const Workload& workload,
                                                             std::span<const TunedValue> values);

/// The workload on data that a search does not see. It has no `[timing]`.
struct UnseenInput {
    std::string name; ///< `seed 1`, `src = night.png`.
    Workload workload;
};

/// Those of `[[unseen]]`, and then `seeds` with all random data drawn anew, if there is any.
[[nodiscard]] Result<std::vector<UnseenInput>> unseenInputsOf(const Workload& workload, int seeds);

} // namespace leeway
