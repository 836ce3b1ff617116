#pragma once

#include <QWidget>

#include <vector>

class QSplitter;
class QTabWidget;

namespace leeway::views {

/// Tabs that spread out when there is room: the first pages get a cell each, and the rest share the last one.
class PanelTabs : public QWidget {
    Q_OBJECT
public:
    struct Spread {
        Qt::Orientation along = Qt::Horizontal;
        int leastPixels = 0; ///< For each cell.
        int mostCells = 1;
        int firstWeight = 1; ///< The first cell's size, in that of the others.
    };
    PanelTabs(const QString& name, Spread spread);

    void addPage(QWidget& page, const QString& title, const QString& tip = {});
    /// An unlisted page has no tab.
    void setListed(QWidget& page, bool isListed);
    /// Beside the first cell's tabs.
    void setCorner(QWidget& corner);
    void bringUp(QWidget& page);
    /// One for each cell.
    [[nodiscard]] std::vector<QWidget*> pagesInFront() const;

    [[nodiscard]] QSize minimumSizeHint() const override;

signals:
    void turned();

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    struct Page {
        QWidget* widget;
        QString title;
        QString tip;
        bool isListed = true;
    };
    [[nodiscard]] QTabWidget& cellOf(std::size_t page) const;
    void place(std::size_t page);
    void spreadOver(std::size_t cells);

    Spread m_spread;
    QSplitter* m_splitter;
    std::vector<QTabWidget*> m_cells;
    std::size_t m_cellsInUse = 1;
    std::vector<Page> m_pages;
};

} // namespace leeway::views
