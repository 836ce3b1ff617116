#pragma once

#include "core/support/error.h"

#include <QWidget>

#include <functional>
#include <map>

namespace leeway::views {

/// A banner in the window, where another program would open a box.
struct Notice {
    enum class Level { Note, Warning, Error };
    struct Button {
        QString text;
        std::function<void()> act;
    };
    Level level = Level::Note;
    QString text; ///< Plain.
    std::vector<Button> buttons;
};

/// A stack of notices, at most one for each topic. It takes no room while there are none.
class NoticeBar : public QWidget {
public:
    NoticeBar();

    /// One with no text withdraws the topic. A notice that the user has closed stays closed until its topic has another
    /// text.
    void post(const QString& topic, const Notice& notice);
    void withdraw(const QString& topic);
    void withdrawAll();
    /// Empty unless a notice is on show.
    [[nodiscard]] QString textOf(const QString& topic) const;

private:
    struct Posted {
        QString text;
        QWidget* banner;
    };
    std::map<QString, Posted> m_posted;
};

[[nodiscard]] Notice noticeOf(const Error& error);

} // namespace leeway::views
