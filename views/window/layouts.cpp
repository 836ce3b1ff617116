#include "views/window/layouts.h"

namespace leeway::views {

std::span<const Layout> layouts() {
    constexpr auto left = Qt::LeftDockWidgetArea;
    constexpr auto right = Qt::RightDockWidgetArea;
    constexpr auto bottom = Qt::BottomDockWidgetArea;
    constexpr Layout::Place sites{"Sites", left, 66};
    constexpr Layout::Place variants{"Variants", left, 34};
    using Margin = SourcePanel::Margin;
    static const Layout all[] = {
        {"Approximate",
         Qt::Key_F6,
         Margin::LiveRegisters,
         {sites, variants, {"Output", right, 60}, {"Plots", right, 40}},
         {sites, variants, {"Output", right, 64}, {"Plots", right, 36}, {"Register lifetimes", bottom, 36}},
         false,
         {sites, variants, {"Plots", right, 42}, {"Output", bottom, 58}}},
        {"Registers",
         Qt::Key_F7,
         Margin::LiveRegisters,
         {sites, variants, {"Plots", right, 46}, {"Register lifetimes", bottom, 54}},
         {sites, variants, {"Plots", right, 45}, {"Output", right, 55}, {"Register lifetimes", bottom, 55}},
         true},
        {"Performance",
         Qt::Key_F8,
         Margin::TimeShare,
         {sites, variants, {"Limits", right, 42}, {"Model", right, 58}, {"Monitor", bottom, 42}},
         {sites, variants, {"Limits", right, 32}, {"Model", right, 68}, {"Monitor", bottom, 34}},
         false,
         {sites, variants, {"Limits", right, 42}, {"Model", right, 58}}},
        {"Faults",
         Qt::Key_F9,
         Margin::Heat,
         {sites, variants, {"Faults", right, 100}},
         {sites, variants, {"Faults", right, 100}, {"Register lifetimes", bottom, 36}}}};
    return all;
}

Room roomIn(QSize workspace) {
    if (workspace.width() < 1180)
        return Room::Narrow;
    return workspace.width() >= 1700 && workspace.height() >= 880 ? Room::Roomy : Room::Tight;
}

} // namespace leeway::views
