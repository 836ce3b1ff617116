#pragma once

#include "core/source/survey.h"
#include "core/support/control.h"

namespace leeway {

/// Runs `surveySource` in a child process.
[[nodiscard]] Result<Survey> surveyInWorker(const SurveyRequest& request, const Control& control);

} // namespace leeway
