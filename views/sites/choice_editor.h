#pragma once

#include "core/technique/plan.h"
#include "core/technique/technique_info.h"

#include <QWidget>

#include <functional>

namespace leeway::views {

/// The options that a site starts with: the offer's suggestions, then the defaults, then any value that is allowed.
[[nodiscard]] std::vector<Choice::Option> startingOptions(const TechniqueInfo& technique, const Offer& offer);

/// One control for each option of a technique, wrapped to the width at hand.
class ChoiceEditor : public QWidget {
public:
    using Edited = std::function<void(std::vector<Choice::Option>)>;
    ChoiceEditor(const TechniqueInfo& technique, Edited edited);

    void setOptions(const std::vector<Choice::Option>& options);
    /// `typed` hears of each change to a text field, before that is finished and reported.
    void whileTyping(Edited typed) { m_typed = std::move(typed); }

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    struct Field {
        OptionSpec spec;
        QWidget* box; ///< The label and the control.
        std::function<QString()> get;
        std::function<void(const QString&)> set;
    };
    void addField(const OptionSpec& option);
    void arrange();
    void report();
    [[nodiscard]] std::vector<Choice::Option> options() const;

    std::vector<Field> m_fields;
    Edited m_edited;
    Edited m_typed;
};

} // namespace leeway::views
