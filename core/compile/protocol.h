#pragma once

#include "core/compile/compiled.h"
#include "core/source/survey.h"

namespace leeway {

// What passes between a program and its compile worker, and what the cache holds. Both ends are of one build, so
// this is not a released format.

using WorkerRequest = std::variant<ParseRequest, std::vector<CompileRequest>, SurveyRequest>;
using CompileReplies = std::vector<Result<Compiled>>;

/// These exist for WorkerRequest, Result<SourceModel>, Result<Survey>, CompileReplies, CompileRequest and Compiled.
template <typename Message>
[[nodiscard]] std::string encode(const Message& message);
template <typename Message>
[[nodiscard]] Message decode(std::string_view bytes);

} // namespace leeway
