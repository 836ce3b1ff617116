#pragma once

#include <QWidget>

class QComboBox;

namespace leeway::views {

class Workbench;

/// The toolbar's backend and card. They show what `auto` and the default card came to.
/// Its actions set up other machines.
class TargetPickers : public QWidget {
public:
    TargetPickers(Workbench& workbench, const std::vector<std::string>& backends);

private:
    void listBackends();
    void pickBackend(int index);
    void showTarget();

    Workbench& m_workbench;
    std::vector<std::string> m_localBackends;
    QComboBox* m_backend;
    QComboBox* m_card;
};

} // namespace leeway::views
