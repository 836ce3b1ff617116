#pragma once

#include "core/source/clang/source_text.h"
#include "core/source/survey.h"

namespace leeway::parsing {

/// The kernels that the user's files define, in their order, with each instance of a template.
[[nodiscard]] std::vector<SurveyedKernel> surveyKernels(const clang::ASTContext& context, const SourceText& text);

} // namespace leeway::parsing
