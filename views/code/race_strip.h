#pragma once

#include "core/explore/races/race_check.h"

#include <QWidget>

class QBoxLayout;
class QLabel;
class QScrollArea;

namespace leeway::views {

class Selection;

/// Under the source: what became of each dropped barrier, and the races, with a button for each of their lines.
/// It takes no room while there is neither.
class RaceStrip : public QWidget {
public:
    explicit RaceStrip(Selection& selection);

    /// `check` may be null. Lines of other files than `mainFile` are shown with their file's name.
    void showCheck(std::shared_ptr<const RaceCheck> check, bool isOfVariant, const std::string& mainFile);

protected:
    void paintEvent(QPaintEvent* event) override;
    void changeEvent(QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void rebuild();
    void fitRows();
    void addLineButton(QBoxLayout& row, const QString& name, const QString& verb, const Location& where);

    Selection& m_selection;
    QLabel* m_headline;
    QScrollArea* m_rows;
    std::shared_ptr<const RaceCheck> m_check;
    bool m_isOfVariant = false;
    std::string m_mainFile;
};

/// The remark to put under one of a race's two lines.
[[nodiscard]] QString raceNote(const Race& race, std::size_t side);

} // namespace leeway::views
