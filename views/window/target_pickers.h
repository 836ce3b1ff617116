#pragma once

#include <QWidget>

class QComboBox;

namespace leeway::views {

class Workbench;

/// The toolbar's backend and card. They show what `auto` and the default card came to.
class TargetPickers : public QWidget {
public:
    TargetPickers(Workbench& workbench, const std::vector<std::string>& backends);

private:
    void showTarget();

    Workbench& m_workbench;
    QComboBox* m_backend;
    QComboBox* m_card;
};

} // namespace leeway::views
