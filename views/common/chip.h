#pragma once

#include <QAbstractButton>

namespace leeway::views {

/// A small rounded button that is filled while it is checked. Its text is shown as it is.
class Chip : public QAbstractButton {
public:
    Chip(const QString& name, const QString& text, bool checkable);
    [[nodiscard]] QSize sizeHint() const override;

protected:
    bool event(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
};

} // namespace leeway::views
