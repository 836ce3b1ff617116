#include "views/keeping/report_export.h"

#include "core/report/report.h"
#include "core/support/files.h"
#include "views/common/wording.h"
#include "views/keeping/saver.h"
#include "views/state/workbench.h"
#include "views/window/notices.h"

#include <QDesktopServices>
#include <QUrl>

namespace leeway::views {

namespace {

const char* const reportTopic = "report";

Notice reportNotice(const std::filesystem::path& file, const std::vector<std::string>& remarks) {
    QStringList lines{"Wrote " + pathText(file.filename()) + '.'};
    for (const std::string& remark : remarks)
        lines << qs(remark);
    return {remarks.empty() ? Notice::Level::Note : Notice::Level::Warning,
            lines.join('\n'),
            {{"Open in Browser", [file] { QDesktopServices::openUrl(QUrl::fromLocalFile(pathText(file))); }}}};
}

} // namespace

ReportExport::ReportExport(Workbench& workbench, NoticeBar& notices, EnvironmentFactory makeEnvironment)
    : m_workbench(workbench), m_notices(notices), m_makeEnvironment(std::move(makeEnvironment)) {}

void ReportExport::start(const std::filesystem::path& file, const std::string& title) {
    const QString making = "Making " + pathText(file.filename());
    showProgress(making + "…");
    m_isBusy = true;
    m_thread.start([=, this, exploration = snapshotOf(m_workbench),
                    target = m_workbench.target()](const TaskThread::Context& context) {
        const auto onProgress = [&](const Progress& progress) {
            context.answer([=, this] { showProgress(making + ": " + qs(progress.stage) + "…"); });
        };
        const Control control{context.stop, onProgress};
        const auto write = [&]() -> Result<std::vector<std::string>> {
            LEEWAY_TRY(checkReportPath(file));
            const Report made =
                LEEWAY_TRY(makeReport(exploration, m_makeEnvironment(target, control), {title}, control));
            LEEWAY_TRY(writeFile(file, made.html));
            return made.remarks;
        };
        context.answer([this, file, remarks = write()] {
            m_isBusy = false;
            m_notices.post(reportTopic, remarks ? reportNotice(file, *remarks) : noticeOf(remarks.error()));
        });
    });
}

void ReportExport::showProgress(const QString& text) {
    const auto stop = [this] {
        m_thread.stop();
        m_isBusy = false;
        m_notices.withdraw(reportTopic);
    };
    m_notices.post(reportTopic, {Notice::Level::Note, text, {{"Stop", stop}}});
}

} // namespace leeway::views
