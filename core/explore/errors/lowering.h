#pragma once

#include "core/explore/explorer.h"

namespace leeway {

/// One variable or buffer in a narrower type, with all else as in the baseline.
struct Lowering {
    Choice choice;                ///< It has one site and the option `to`.
    std::optional<double> error;  ///< The worst output's. Absent if a NaN or an infinity is new, and on a failure.
    std::optional<Error> failure; ///< The choice was refused, or its kernels faulted or did not end.

    [[nodiscard]] const std::string& site() const { return choice.sites.front(); }
    [[nodiscard]] const std::string& type() const { return choice.options.front().value; }
};

/// The types that sites can be lowered to.
inline constexpr std::array<std::string_view, 3> loweredTypes{"f16", "bf16", "f32"};

/// A `precision` choice for each variable, array and member, and a `storage` choice for each buffer of floats, that is
/// wider than `to` and is on offer. With no `to`, doubles go to f32 and floats to f16.
[[nodiscard]] std::vector<Choice> loweringChoicesOf(const Inventory& inventory, std::string_view to = {});

/// Compiles, runs and scores one of those, without timing it. It fails only if it is stopped or the baseline fails.
[[nodiscard]] Result<Lowering> lowerAlone(Explorer::Parts parts, const Choice& choice, const Control& control = {});

/// Whether one does more harm than another. Failures come first, and then errors that are not finite.
[[nodiscard]] bool isWorse(const Lowering& one, const Lowering& other);

} // namespace leeway
