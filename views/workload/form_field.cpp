#include "views/workload/form_field.h"

#include "views/common/theme.h"
#include "views/common/wording.h"

#include <QBoxLayout>
#include <QEvent>
#include <QLabel>
#include <QLineEdit>
#include <QPainter>

namespace leeway::views {

namespace {

/// One line of small print that takes the width it is given.
class SmallPrint : public QLabel {
public:
    SmallPrint(const QString& text, QColor Colours::* colour) : m_colour(colour) {
        setTextFormat(Qt::PlainText);
        setText(text);
        setFont(smallFont());
        setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        setFixedHeight(fontMetrics().height());
    }

    std::function<void()> onClick;

protected:
    void paintEvent(QPaintEvent*) override {
        QPainter painter(this);
        painter.setPen(blend(colours().*m_colour, colours().text, onClick ? 0.3 : 0));
        painter.drawText(rect(), Qt::AlignVCenter, fontMetrics().elidedText(text(), Qt::ElideRight, width()));
    }
    void mouseReleaseEvent(QMouseEvent*) override {
        if (onClick)
            onClick();
    }

private:
    QColor Colours::* m_colour;
};

QBoxLayout* captionedColumn(QWidget* holder, const QString& caption, QWidget* control) {
    auto* column = new QVBoxLayout(holder);
    column->setContentsMargins({});
    column->setSpacing(1);
    column->setAlignment(Qt::AlignTop);
    auto* label = new SmallPrint(caption, &Colours::dim);
    label->setToolTip(caption.isEmpty() ? "" : plainTip(caption));
    column->addWidget(label);
    column->addWidget(control);
    control->setAccessibleName(caption);
    return column;
}

} // namespace

FormField::FormField(const QString& name, const QString& caption) : m_edit(new QLineEdit) {
    auto* guess = new SmallPrint({}, &Colours::warning);
    guess->onClick = [this] { emit guessAccepted(); };
    guess->setCursor(Qt::PointingHandCursor);
    guess->setObjectName("guess " + name);
    guess->hide();
    m_guess = guess;
    m_edit->setObjectName(name);
    captionedColumn(this, caption, m_edit)->addWidget(m_guess);
}

void FormField::setGuess(const std::optional<QString>& reason) {
    m_guess->setText(reason ? "Guess: " + *reason : "");
    m_guess->setToolTip(plainTip(m_guess->text() + ". Click to accept it."));
    m_guess->setVisible(reason.has_value());
    tint();
}

void FormField::setWrong(bool wrong) {
    m_isWrong = wrong;
    tint();
}

void FormField::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange)
        tint();
}

void FormField::tint() {
    const Colours c = colours();
    QPalette own;
    own.setColor(QPalette::Base, m_isWrong ? blend(c.base, c.error, 0.18)
                                           : blend(c.base, c.warning, m_guess->text().isEmpty() ? 0 : 0.12));
    m_edit->setPalette(own);
}

QWidget* underCaption(const QString& caption, QWidget* control) {
    auto* holder = new QWidget;
    control->setFixedHeight(QLineEdit().sizeHint().height());
    captionedColumn(holder, caption, control);
    return holder;
}

} // namespace leeway::views
