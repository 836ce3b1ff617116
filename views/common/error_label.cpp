#include "views/common/error_label.h"

#include "views/common/theme.h"
#include "views/common/wording.h"

#include <QPainter>

namespace leeway::views {

QString faultText(const Error& error, std::string_view technique) {
    std::string_view message = error.message;
    if (message.starts_with(std::string(technique) + ": "))
        message.remove_prefix(technique.size() + 2);
    return sentence(message) + (error.hint.empty() ? "" : ' ' + sentence(error.hint));
}

ErrorLabel::ErrorLabel(const QString& name) {
    setObjectName(name);
    setTextFormat(Qt::PlainText);
    setWordWrap(true);
    setFont(smallFont());
    setMinimumWidth(1);
    hide();
}

void ErrorLabel::showError(const std::optional<Error>& error, std::string_view technique) {
    setText(error ? faultText(*error, technique) : "");
    setVisible(error.has_value());
}

void ErrorLabel::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.setPen(colours().error);
    painter.drawText(contentsRect(), Qt::TextWordWrap, text());
}

} // namespace leeway::views
