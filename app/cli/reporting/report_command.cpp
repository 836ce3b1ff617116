#include "app/cli/report.h"
#include "app/cli/task.h"
#include "core/report/report.h"
#include "core/support/files.h"

#include <nlohmann/json.hpp>

#include <iostream>

namespace leeway::cli {

Result<ExitStatus> writeReport(Task& task) {
    const Arguments& arguments = task.arguments;
    if (!task.saved)
        return badInput({arguments.input}, "a report is made from a saved exploration, whose name ends in .leeway",
                        "save one with: leeway run W --apply CHOICE --save X.leeway");
    LEEWAY_TRY(checkReportPath(arguments.reportPath));
    ReportOptions options{.title = arguments.input.stem()};
    options.mostPictured = arguments.mostPictured.value_or(options.mostPictured);
    const Report made = LEEWAY_TRY(makeReport(*task.saved, task.environment(), options, task.control));
    task.progress.clear();
    LEEWAY_TRY(writeFile(arguments.reportPath, made.html));
    if (arguments.json)
        std::cout << commandJson({{"report", arguments.reportPath.string()},
                                  {"variants", task.saved->variants.size()},
                                  {"pictured", made.pictured},
                                  {"remarks", made.remarks}},
                                 task.warnings);
    else
        note(made.remarks);
    return Done;
}

} // namespace leeway::cli
