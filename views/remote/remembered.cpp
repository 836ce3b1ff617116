#include "views/remote/remembered.h"

#include "views/common/wording.h"

#include <QSettings>

#include <mutex>

namespace leeway::views {

namespace {

constexpr int mostServers = 8;

/// QSettings has a lock too, but ThreadSanitizer cannot see it.
std::mutex slurmMutex;

} // namespace

QStringList rememberedServers() {
    return QSettings().value("servers").toStringList();
}

void rememberServer(const QString& backend) {
    QStringList servers = QStringList{backend} + rememberedServers();
    servers.removeDuplicates();
    QSettings().setValue("servers", servers.mid(0, mostServers));
}

void forgetServer(const QString& backend) {
    QStringList servers = rememberedServers();
    servers.removeAll(backend);
    QSettings().setValue("servers", servers);
}

std::optional<SlurmOptions> rememberedSlurm() {
    const std::scoped_lock lock(slurmMutex);
    const QVariantMap saved = QSettings().value("slurm").toMap();
    if (saved.isEmpty())
        return std::nullopt;
    const auto text = [&](const char* key) { return saved[key].toString().toStdString(); };
    SlurmOptions options{.onGpus = saved["gpus"].toBool(),
                         .partition = text("partition"),
                         .account = text("account"),
                         .folder = text("folder"),
                         .tasks = saved["tasks"].toInt()};
    for (const QString& other : saved["others"].toStringList())
        options.others.push_back(other.toStdString());
    return options;
}

void rememberSlurm(const std::optional<SlurmOptions>& options) {
    const std::scoped_lock lock(slurmMutex);
    if (!options) {
        QSettings().remove("slurm");
        return;
    }
    QStringList others;
    for (const std::string& other : options->others)
        others << qs(other);
    QSettings().setValue("slurm", QVariantMap{{"gpus", options->onGpus},
                                              {"partition", qs(options->partition)},
                                              {"account", qs(options->account)},
                                              {"others", others},
                                              {"folder", pathText(options->folder)},
                                              {"tasks", options->tasks}});
}

} // namespace leeway::views
