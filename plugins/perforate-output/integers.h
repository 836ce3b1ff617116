#pragma once

#include "plugins/perforate-output/writers.h"

// A kernel's integers: their values in the workload's launches, and how code spells them.
namespace leeway::perforating {

/// `threadIdx.y`, for `threadIdx` and 1.
[[nodiscard]] Atom builtIn(std::string_view name, int axis);
/// Stands for `blockIdx * blockDim + threadIdx`.
[[nodiscard]] Atom gridThread(int axis);

/// Whether an atom can differ between the threads of a launch, or between iterations.
[[nodiscard]] bool varies(const Atom& atom);
[[nodiscard]] bool isUniform(const Polynomial& value);

/// A value in terms of `gridThread`, where that is all that it makes of the thread and the block. Indices that are
/// taken apart with `/` and `%` and put together again are seen through.
[[nodiscard]] Polynomial inGridThreads(Polynomial value, const Writer& writer);

/// Its value in a launch, if that is known beforehand. For the launch's last thread, if it varies.
[[nodiscard]] std::optional<std::int64_t> valueIn(const Polynomial& value, const Sample& sample, const Writer& writer);

/// An `int` operand for the kernel's body.
[[nodiscard]] std::string codeOf(const Polynomial& value, const Syntax& syntax);

/// The same for a launch's arithmetic, if it is made of integer parameters and the launch's shape.
[[nodiscard]] std::optional<Extent> extentOf(const Polynomial& value, const Writer& writer);

} // namespace leeway::perforating
