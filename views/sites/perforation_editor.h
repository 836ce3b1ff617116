#pragma once

#include "core/job/array.h"
#include "views/sites/choice_editor.h"

class QLabel;

namespace leeway::views {

class ErrorLabel;
class PatternPreview;

/// The options of `perforate-output` or `perforate-input`, with a preview that follows the typing. Options that
/// describe no pattern for the buffer get their error here, and are not reported.
class PerforationEditor : public QWidget {
public:
    PerforationEditor(const TechniqueInfo& technique, Shape shape, ChoiceEditor::Edited edited,
                      const std::function<void()>& openGallery);

    void setOptions(const std::vector<Choice::Option>& options);

private:
    enum class Check { Quick, Thorough };
    /// The options as a plan spells them, if they are good.
    std::optional<std::vector<Choice::Option>> preview(const std::vector<Choice::Option>& options, Check check);

    TechniqueInfo m_technique;
    Shape m_shape;
    ChoiceEditor* m_fields;
    PatternPreview* m_preview;
    QLabel* m_share;
    ErrorLabel* m_error;
    std::vector<Choice::Option> m_applied;
};

} // namespace leeway::views
