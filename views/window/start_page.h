#pragma once

#include <QScrollArea>

#include <functional>

namespace leeway::views {

/// Sections of tiles, each of which is a way to begin.
class StartPage : public QScrollArea {
public:
    struct Start {
        QString title; ///< The tile is named `open TITLE`.
        QString detail;
        std::function<void()> act;
    };
    /// `starts` is asked each time that the page is shown, and a section with none is left out. A detail of one line
    /// loses its beginning if it is too long, as suits a path.
    struct Section {
        QString title;
        int detailLines = 1;
        std::function<std::vector<Start>()> starts;
    };

    StartPage();
    void addSection(Section section);

protected:
    void showEvent(QShowEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    [[nodiscard]] int columnsThatFit() const;
    void build();

    std::vector<Section> m_sections;
    int m_columns = 0;
};

} // namespace leeway::views
