#pragma once

#include <QWidget>

class QBoxLayout;

namespace leeway::views {

class Results;

/// A view of the results. It refreshes only while it can be seen, says why it is empty, and fades when it is stale.
class Panel : public QWidget {
public:
    Panel(const QString& name, Results& results);

    /// Refreshes now, or when next shown. With large results the panels take turns, one for each turn of the event
    /// loop, so that the user is heard in between.
    void invalidate();
    void refreshNow();
    [[nodiscard]] bool isEmpty() const { return m_empty; }
    [[nodiscard]] bool looksStale() const;
    /// Why it is empty.
    [[nodiscard]] QString placeholder() const;

    /// The part that is exported as a picture, and how it is drawn there.
    [[nodiscard]] virtual QSize pictureSize() const { return size(); }
    virtual void drawPicture(QPaintDevice& device);

protected:
    /// Shows the results, and returns whether there was anything to show.
    virtual bool refresh() = 0;
    /// Gives a reason for being empty other than that the results are not there. It holds until the next refresh.
    bool emptyBecause(const QString& reason);
    /// For a view that is as true of one plan as of the next.
    void neverFade() { m_fades = false; }
    /// For a view of nothing but `Results::scored`, which is there before the rest of a variant.
    void followScored();
    [[nodiscard]] Results& results() const { return m_results; }
    /// Top to bottom, with no margins.
    [[nodiscard]] QBoxLayout& column() const { return *m_column; }

    void showEvent(QShowEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    class Cover;
    static void refreshNextWaiting();
    void updateCover();
    [[nodiscard]] bool isStale() const;

    Results& m_results;
    QBoxLayout* m_column;
    QWidget* m_cover;
    QString m_reason;
    bool m_dirty = true;
    bool m_empty = true;
    bool m_fades = true;
    bool m_followsScored = false;
};

/// A row of controls or text along a panel's edge.
QBoxLayout* addStrip(QBoxLayout& column);

} // namespace leeway::views
