#include "views/common/panel_tabs.h"

#include <QSplitter>
#include <QTabWidget>

#include <algorithm>

namespace leeway::views {

PanelTabs::PanelTabs(const QString& name, Spread spread)
    : m_spread(spread), m_splitter(new QSplitter(spread.along, this)) {
    setObjectName(name);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    m_splitter->setChildrenCollapsible(false);
    for (int index = 0; index < spread.mostCells; ++index) {
        auto* cell = new QTabWidget;
        cell->setDocumentMode(true);
        m_splitter->addWidget(cell);
        cell->setVisible(index == 0);
        connect(cell, &QTabWidget::currentChanged, this, &PanelTabs::turned);
        m_cells.push_back(cell);
    }
}

void PanelTabs::addPage(QWidget& page, const QString& title, const QString& tip) {
    m_pages.push_back({&page, title, tip});
    place(m_pages.size() - 1);
}

void PanelTabs::setListed(QWidget& page, bool isListed) {
    std::ranges::find(m_pages, &page, &Page::widget)->isListed = isListed;
    for (QTabWidget* cell : m_cells)
        if (const int tab = cell->indexOf(&page); tab >= 0)
            cell->setTabVisible(tab, isListed);
}

void PanelTabs::setCorner(QWidget& corner) {
    m_cells.front()->setCornerWidget(&corner);
}

void PanelTabs::bringUp(QWidget& page) {
    for (QTabWidget* cell : m_cells)
        if (cell->indexOf(&page) >= 0)
            cell->setCurrentWidget(&page);
}

std::vector<QWidget*> PanelTabs::pagesInFront() const {
    std::vector<QWidget*> pages;
    for (const QTabWidget* cell : m_cells)
        if (cell->count() > 0)
            pages.push_back(cell->currentWidget());
    return pages;
}

/// That of one cell, since it folds up as it shrinks.
QSize PanelTabs::minimumSizeHint() const {
    return m_cells.front()->minimumSizeHint();
}

void PanelTabs::resizeEvent(QResizeEvent*) {
    const int extent = m_spread.along == Qt::Horizontal ? width() : height();
    const int cells = std::clamp(extent / m_spread.leastPixels - m_spread.firstWeight + 1, 1, m_spread.mostCells);
    m_splitter->resize(size());
    if (std::cmp_not_equal(cells, m_cellsInUse))
        spreadOver(cells);
}

QTabWidget& PanelTabs::cellOf(std::size_t page) const {
    return *m_cells[std::min(page, m_cellsInUse - 1)];
}

void PanelTabs::place(std::size_t page) {
    const auto& [widget, title, tip, isListed] = m_pages[page];
    QTabWidget& cell = cellOf(page);
    const int tab = cell.addTab(widget, title);
    cell.setTabToolTip(tab, tip);
    cell.setTabVisible(tab, isListed);
}

void PanelTabs::spreadOver(std::size_t cells) {
    const std::vector<QWidget*> inFront = pagesInFront();
    // Hidden meanwhile, as a page that passes through the front would start its work.
    m_splitter->hide();
    for (QTabWidget* cell : m_cells)
        cell->clear();
    m_cellsInUse = cells;
    for (std::size_t page = 0; page < m_pages.size(); ++page)
        place(page);
    std::for_each(inFront.rbegin(), inFront.rend(), [this](QWidget* page) { bringUp(*page); });
    for (QTabWidget* cell : m_cells)
        cell->setVisible(cell->count() > 0);
    constexpr int large = 10'000; // Only the ratio counts, once each is above its least size.
    QList<int> sizes(std::ssize(m_cells), large);
    sizes.front() *= m_spread.firstWeight;
    m_splitter->setSizes(sizes);
    m_splitter->show();
    emit turned();
}

} // namespace leeway::views
