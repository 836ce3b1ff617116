#pragma once

#include "core/source/source_model.h"

#include <set>

namespace leeway {

/// Makes doubles of the floats in C++: the types, their vectors, the literals, and the maths functions and intrinsics.
/// It works on words, so that macros and templates follow, and it keeps every line's number.
class CodeWidener {
public:
    explicit CodeWidener(const SourceModel& source);

    [[nodiscard]] std::string widen(std::string_view code) const { return widen(code, code); }
    /// The source's files, with only their device code changed.
    [[nodiscard]] std::vector<SourceFile> widenFiles() const;

private:
    /// `part` is `whole` with all that must stay turned to spaces.
    [[nodiscard]] std::string widen(std::string_view whole, std::string_view part) const;
    [[nodiscard]] std::string widenWord(const std::string& word, std::string_view before) const;

    const SourceModel& m_source;
    std::set<std::string> m_ownNames; ///< Of the user's variables and members.
};

/// The first place where a source relies on the size or the bits of a float, so that doubles would change its meaning.
[[nodiscard]] std::optional<Obstacle> obstacleToWidening(const SourceModel& source);

/// The first place where a source that has been widened still works in less than f64.
[[nodiscard]] std::optional<Obstacle> narrowPartOf(const SourceModel& widened);

} // namespace leeway
