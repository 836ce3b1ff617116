#pragma once

#include "core/labs/attempt.h"

namespace leeway::labs {

/// What a student has done in a step, as plain text for an instructor: its plan, figures, answers, tries and hints.
[[nodiscard]] std::string stepRecordOf(const Attempt& attempt, std::size_t index);
/// The same for the whole lab.
[[nodiscard]] std::string recordOf(const Attempt& attempt);

/// An exploration's notes with the record in place of this lab's earlier one, or else at their end.
[[nodiscard]] std::string withRecord(const std::string& notes, const Attempt& attempt);

} // namespace leeway::labs
