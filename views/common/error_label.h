#pragma once

#include "core/support/error.h"

#include <QLabel>

#include <optional>

namespace leeway::views {

/// An error's message and hint as plain text, without the name of the technique that it starts with.
[[nodiscard]] QString faultText(const Error& error, std::string_view technique);

/// Says what is wrong with the fields above it. It is hidden while nothing is.
class ErrorLabel : public QLabel {
public:
    explicit ErrorLabel(const QString& name);

    void showError(const std::optional<Error>& error, std::string_view technique);

protected:
    void paintEvent(QPaintEvent* event) override;
};

} // namespace leeway::views
