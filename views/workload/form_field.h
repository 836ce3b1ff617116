#pragma once

#include <QWidget>

#include <optional>

class QLabel;
class QLineEdit;

namespace leeway::views {

/// A line of text to edit, with its name above it and, while it is a guess, the reason below.
class FormField : public QWidget {
    Q_OBJECT
public:
    FormField(const QString& name, const QString& caption);

    [[nodiscard]] QLineEdit& edit() const { return *m_edit; }
    void setGuess(const std::optional<QString>& reason);
    void setWrong(bool wrong);

signals:
    /// The user has clicked the reason.
    void guessAccepted();

protected:
    void changeEvent(QEvent* event) override;

private:
    void tint();

    QLineEdit* m_edit;
    QLabel* m_guess;
    bool m_isWrong = false;
};

/// Another control, under a name, so that it lines up with the fields beside it.
[[nodiscard]] QWidget* underCaption(const QString& caption, QWidget* control);

} // namespace leeway::views
