#pragma once

#include "plugins/perforate-output/slicer.h"

#include <functional>

namespace leeway::perforating {

/// Lines of code, each indented from the first.
using Lines = std::vector<std::string>;

/// Lines one level further in.
[[nodiscard]] Lines indented(Lines lines);
Lines& operator+=(Lines& lines, const Lines& more);

/// A kernel's statements, cut down to those that decide which elements it stores, with `visit`'s lines in place of each
/// store. Run by the same threads, they visit just the elements that the kernel writes, so a border that it leaves
/// alone stays so, at any size.
[[nodiscard]] Lines visitStores(const Writer& writer, const Slicer& slicer,
                                const std::function<Lines(const Place&)>& visit);

} // namespace leeway::perforating
