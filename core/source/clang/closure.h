#pragma once

#include "core/source/clang/top_level.h"

#include <set>
#include <span>

namespace leeway::parsing {

/// The code that some declarations need, directly or not.
struct Closure {
    std::vector<Span> kept;        ///< Sorted and disjoint.
    std::vector<Span> hostMethods; ///< Inside kept classes, and cut out of them.
    std::set<clang::FileID> systemFiles;
    std::map<std::string, std::string> systemTypes; ///< The built-in type behind each of the system's typedefs.

    [[nodiscard]] bool holds(Span span) const;
};

[[nodiscard]] Closure findClosure(std::span<const clang::Decl* const> roots, const TopLevel& level,
                                  const SourceText& text);

/// A file with all but the closure and the preprocessor lines that it may need turned to spaces.
/// `#include` lines go too: the source model lists them.
[[nodiscard]] std::string cutOut(FileId file, const Closure& closure, const SourceText& text);

} // namespace leeway::parsing
