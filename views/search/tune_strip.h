#pragma once

#include "core/workload/search/search_sections.h"

#include <QWidget>

class QComboBox;
class QFormLayout;

namespace leeway::views {

class Workbench;

/// A list of values for each of the workload's tunables. It is hidden if there are none.
class TuneStrip : public QWidget {
public:
    explicit TuneStrip(Workbench& workbench);

private:
    void rebuild();
    void showPlan();
    void choose(const Tunable& tunable, const std::string& value);

    Workbench& m_workbench;
    QFormLayout* m_form;
    std::vector<std::pair<Tunable, QComboBox*>> m_rows;
};

} // namespace leeway::views
