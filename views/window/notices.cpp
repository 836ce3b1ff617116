#include "views/window/notices.h"

#include "views/common/chip.h"
#include "views/common/theme.h"
#include "views/common/wording.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPainter>

namespace leeway::views {

namespace {

/// A compiler's log can fill a screen. The rest is in the tooltip.
constexpr int mostLines = 6;
constexpr int mostCharacters = 700;

class Banner : public QWidget {
public:
    explicit Banner(const Notice& notice) : m_level(notice.level) {
        const QString start = notice.text.section('\n', 0, mostLines - 1).left(mostCharacters);
        auto* label = new QLabel;
        label->setTextFormat(Qt::PlainText);
        label->setText(start == notice.text ? start : start + " …");
        label->setToolTip(start == notice.text ? "" : plainTip(notice.text));
        label->setWordWrap(true);
        label->setMinimumWidth(100);
        label->setTextInteractionFlags(Qt::TextSelectableByMouse);
        auto* layout = new QHBoxLayout(this);
        layout->setContentsMargins(12, 6, 6, 6);
        layout->addWidget(label, 1);
        std::vector<Notice::Button> buttons = notice.buttons;
        buttons.push_back({"×", [this] { hide(); }});
        for (const Notice::Button& button : buttons) {
            auto* chip = new Chip(button.text, button.text, false);
            connect(chip, &Chip::clicked, this, button.act);
            layout->addWidget(chip, 0, Qt::AlignTop);
        }
    }

protected:
    void paintEvent(QPaintEvent*) override {
        const Colours c = colours();
        const QColor colour = std::array{c.variant, c.warning, c.error}[static_cast<int>(m_level)];
        QPainter painter(this);
        painter.fillRect(rect(), blend(c.base, colour, 0.13));
        painter.fillRect(0, 0, 4, height(), colour);
    }

private:
    Notice::Level m_level;
};

} // namespace

NoticeBar::NoticeBar() {
    setObjectName("notices");
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(1);
}

void NoticeBar::post(const QString& topic, const Notice& notice) {
    if (const auto posted = m_posted.find(topic); posted != m_posted.end() && posted->second.text == notice.text)
        return;
    withdraw(topic);
    if (notice.text.isEmpty())
        return;
    auto* banner = new Banner(notice);
    layout()->addWidget(banner);
    banner->show();
    m_posted[topic] = {notice.text, banner};
}

void NoticeBar::withdraw(const QString& topic) {
    if (const auto posted = m_posted.extract(topic)) {
        // One of its own buttons may have led here.
        posted.mapped().banner->hide();
        posted.mapped().banner->deleteLater();
    }
}

void NoticeBar::withdrawAll() {
    while (!m_posted.empty())
        withdraw(QString(m_posted.begin()->first));
}

QString NoticeBar::textOf(const QString& topic) const {
    const auto posted = m_posted.find(topic);
    return posted == m_posted.end() || posted->second.banner->isHidden() ? "" : posted->second.text;
}

Notice noticeOf(const Error& error) {
    return {Notice::Level::Error, qs(toString(error)).trimmed()};
}

} // namespace leeway::views
