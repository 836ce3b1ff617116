// leeway-screenshots FOLDER [SCENE…]: the manual's pictures, from the real window. scripts/screenshots runs it.

#include "tests/views/window_driver.h"
#include "views/common/panel.h"
#include "views/common/theme.h"
#include "views/search/explore_dialog.h"
#include "views/window/workspace.h"
#include "views/workload/workload_dialog.h"

#include <QApplication>
#include <QDir>
#include <QDoubleSpinBox>
#include <QPlainTextEdit>
#include <QTest>

#include <iostream>

using namespace leeway;
using namespace leeway::testing;
using namespace leeway::views;

namespace {

class Studio : public WindowDriver {
public:
    explicit Studio(const QDir& folder) : m_folder(folder) { backend().patient = true; }

    void apply(std::initializer_list<const char*> choices) const {
        Plan plan;
        for (const char* choice : choices)
            plan.push_back(parseChoice(choice).value());
        workbench().changePlan(plan, "Toggle");
        settle();
    }

    void select(const std::string& site) const {
        for (const SiteOffers& each : workbench().inventory().sites)
            if (each.site.id == site)
                return workbench().selection().select(Selected::of(each.site));
        throw std::runtime_error("there is no site " + site);
    }

    /// Panels ask for more work once they are seen, so idle once is not enough.
    void rest(const std::function<bool()>& isDone = [] { return true; }) const {
        do {
            settle();
            QTest::qWait(400);
        } while (workbench().isBusy() || !isDone());
    }

    void shoot(QWidget& widget, const QString& name) const {
        rest();
        const QString file = m_folder.filePath(name + ".png");
        if (!widget.grab().save(file))
            throw std::runtime_error("cannot write " + file.toStdString());
    }

    void shootPanel(const QString& name) const {
        window().workspace().reveal(name);
        auto& panel = get<Panel>(name);
        shoot(panel, name.toLower().replace(' ', '-'));
        if (panel.isEmpty())
            throw std::runtime_error(name.toStdString() + " is empty: " + panel.placeholder().toStdString());
    }

    void shootDialog(const QString& dialog, const QString& name) const {
        shoot(get<QDialog>(dialog), name);
        get<QDialog>(dialog).hide();
        QApplication::setActiveWindow(&window());
    }

private:
    QDir m_folder;
};

void approximating(Studio& studio) {
    studio.shoot(studio.window(), "start");
    studio.openSample("blur");
    studio.apply({"perforate-loop:loop@34"});
    studio.apply({"perforate-loop:loop@34", "perforate-loop:loop@38"});
    studio.apply({"precision:acc"});
    studio.apply({"perforate-loop:loop@34", "perforate-loop:loop@38", "perforate-output:dst:k=4:fill=linear"});
    studio.apply({"perforate-loop:loop@34"});
    studio.select("loop@34");
    studio.window().workspace().reveal("Trade-off");
    studio.shoot(studio.window(), "window");
    studio.get<QPlainTextEdit>("notes").setPlainText("The error lies along horizontal edges.");
    for (const char* panel :
         {"Sites", "Variants", "Output", "Histogram", "Time", "Trade-off", "Patch", "PTX", "Source"})
        studio.shootPanel(panel);
    studio.trigger("Compare Variants");
    studio.shootDialog("compareDialog", "compare");
}

void registers(Studio& studio) {
    studio.openSample("conv");
    studio.trigger("Registers Layout");
    studio.apply({"merge:w"});
    studio.select("depthwise.w");
    studio.shoot(studio.window(), "registers");
    for (const char* panel : {"Lifetimes", "Occupancy"})
        studio.shootPanel(panel);
    studio.trigger("Reach the Next Occupancy Step");
    studio.shootDialog("planner", "planner");
    studio.trigger("Approximate Layout");
    studio.shootPanel("SASS");
}

void errors(Studio& studio) {
    studio.openSample("heat");
    studio.apply({"precision:updated:to=bf16"});
    for (const char* panel : {"Iterations", "By variable"})
        studio.shootPanel(panel);
}

void races(Studio& studio) {
    studio.openSample("softmax");
    studio.shootPanel("CFG");
    studio.apply({"elide-sync:sync@22"});
    studio.window().workspace().reveal("Source");
    studio.select("sync@22");
    studio.shoot(studio.get<Panel>("Source"), "races");
}

void performance(Studio& studio) {
    applyTheme(Theme::Dark);
    studio.openSample("transpose");
    studio.trigger("Performance Layout");
    studio.shoot(studio.window(), "performance");
    applyTheme(Theme::Light);
    studio.restart();
    studio.openSample("blur");
    studio.trigger("Performance Layout");
    for (const char* panel : {"Limits", "Memory", "Reuse", "Transit", "Roofline", "Monitor"})
        studio.shootPanel(panel);
}

void faults(Studio& studio) {
    studio.openSample("norms");
    studio.trigger("Faults Layout");
    studio.rest();
    studio.trigger("Inject Faults");
    studio.shoot(studio.window(), "faults");
}

void gallery(Studio& studio) {
    studio.openSample("blur");
    studio.trigger("Perforation Gallery");
    studio.rest([&] { return !studio.get<QWidget>("stopGallery").isVisible(); });
    studio.click("galleryZoom");
    studio.shootDialog("gallery", "gallery");
}

void searching(Studio& studio) {
    studio.openSample("norms");
    studio.trigger("Explore");
    studio.get<QDoubleSpinBox>("searchBudget").setValue(5);
    studio.get<QSpinBox>("searchPlans").setValue(30);
    studio.click("searchButton");
    studio.rest([&] { return !studio.get<ExploreDialog>("explore").isSearching(); });
    studio.shootDialog("explore", "explore");
}

void drafting(Studio& studio) {
    studio.window().open(studio.path("blur/blur.cu").toStdString());
    studio.rest([&] { return !studio.get<WorkloadDialog>("workloadDialog").isBusy(); });
    studio.get<WorkloadDialog>("workloadDialog")
        .resize(1120, 690); // It fits itself to the screen, which is a small one here.
    studio.shootDialog("workloadDialog", "form");
}

} // namespace

int main(int argc, char** argv) try {
    const QApplication application(argc, argv);
    const QStringList arguments = QApplication::arguments();
    const std::map<QString, void (*)(Studio&)> scenes{{"approximating", approximating},
                                                      {"registers", registers},
                                                      {"errors", errors},
                                                      {"races", races},
                                                      {"performance", performance},
                                                      {"faults", faults},
                                                      {"gallery", gallery},
                                                      {"searching", searching},
                                                      {"drafting", drafting}};
    const QStringList wanted = arguments.mid(2);
    if (arguments.size() < 2 || !std::ranges::all_of(wanted, [&](auto& name) { return scenes.contains(name); })) {
        std::cerr << "usage: leeway-screenshots FOLDER [SCENE…]\nscenes:";
        for (const auto& [name, scene] : scenes)
            std::cerr << ' ' << name.toStdString();
        std::cerr << '\n';
        return 2;
    }
    const QTemporaryDir settings;
    keepSettingsIn(settings);
    prepareApplication();
    for (const auto& [name, scene] : scenes) {
        if (!wanted.empty() && !wanted.contains(name))
            continue;
        std::cout << name.toStdString() << '\n' << std::flush;
        Studio studio(arguments[1]);
        scene(studio);
    }
} catch (const std::exception& error) {
    std::cerr << "leeway-screenshots: " << error.what() << '\n';
    return 1;
}
