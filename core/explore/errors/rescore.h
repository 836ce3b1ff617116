#pragma once

#include "core/explore/explorer.h"

namespace leeway {

/// The exploration with another reference, and with each variant run again and scored against that. Their times,
/// names and notes stay. The explorer keeps its own reference: open another on the result.
[[nodiscard]] Result<Exploration> withReference(Explorer::Parts parts, Exploration exploration, Reference reference,
                                                const Control& control = {});

/// The reference that an exploration's errors are against.
[[nodiscard]] Reference referenceOf(const Exploration& exploration);

/// Changes its settings alone, so it should have no variants.
void chooseReference(Exploration& exploration, Reference reference);

/// Gives a variant the remark that its errors are against an fp64 run, or takes that away.
void noteReference(Variant& variant, Reference reference);

/// `against the baseline`, `against an fp64 run`.
[[nodiscard]] std::string_view againstText(Reference reference);

} // namespace leeway
