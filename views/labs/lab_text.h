#pragma once

#include "views/common/glossary.h"

#include <functional>

namespace leeway::views {

/// A lab's Markdown as rich text. Only words, emphasis, code, lists and links to panels and terms come through, so
/// that someone else's lab can load nothing and lead nowhere.
[[nodiscard]] QString labHtml(std::string_view markdown);

using PanelShower = std::function<void(const QString& name)>;

/// A label of a lab's Markdown. It is hidden while it has none.
class LabText : public TermLabel {
public:
    LabText(const QString& name, PanelShower showPanel);

    /// `lead` is rich text that starts the first paragraph.
    void setMarkdown(std::string_view markdown, const QString& lead = {});
    /// Gives it a tinted ground, with a bar of this colour at its left.
    void setTint(const QColor& tint);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QString m_shown;
    QColor m_tint;
};

} // namespace leeway::views
