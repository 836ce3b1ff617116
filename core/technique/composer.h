#pragma once

#include "core/source/edited_text.h"
#include "core/technique/rewrite.h"

#include <span>

namespace leeway {

struct ChosenForm {
    std::string choice; ///< As text, to explain a conflict with.
    const Form* form = nullptr;
};

/// A source with a plan applied. The lists go by FileId.
struct PatchedSource {
    std::vector<std::string> texts;      ///< The user's whole files, with the `#include` lines that they now need.
    std::vector<EditedText> deviceTexts; ///< The device code, with the same edits. The headers go before it.
    std::vector<DeviceHeader> headers;   ///< They belong beside the main file.
    LaunchChange launchChange;           ///< Of all the choices together.
    std::vector<std::string> findings;   ///< What whoever applies it should know of its host code, a sentence each.
    bool isComplete = true;              ///< Otherwise a finding names host code that must be changed by hand.
};

/// Applies the rewrites of several choices together, or explains their conflict.
[[nodiscard]] Result<PatchedSource> compose(const SourceModel& source, std::span<const ChosenForm> forms);

} // namespace leeway
