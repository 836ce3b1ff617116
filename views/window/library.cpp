#include "views/window/library.h"

#include "views/common/wording.h"

#include <QDir>
#include <QRegularExpression>
#include <QSettings>
#include <QTextBlock>
#include <QTextDocument>

namespace leeway::views {

namespace {

constexpr int mostRecentFiles = 8;

QString summaryOf(const QString& readme) {
    QFile file(readme);
    if (!file.open(QIODevice::ReadOnly))
        return {};
    QTextDocument document;
    document.setMarkdown(file.readAll());
    static const QRegularExpression sentenceEnd(R"((?<=\.)\s)");
    for (QTextBlock block = document.begin(); block.isValid(); block = block.next())
        if (block.blockFormat().headingLevel() == 0 && !block.text().isEmpty())
            return block.text().section(sentenceEnd, 0, 0);
    return {};
}

} // namespace

std::vector<Sample> samplesIn(const std::filesystem::path& folder) {
    std::vector<Sample> samples;
    for (const QFileInfo& entry : QDir(pathText(folder)).entryInfoList(QDir::Dirs | QDir::NoDotAndDotDot, QDir::Name)) {
        const QDir own(entry.absoluteFilePath());
        if (const QString workload = own.filePath(entry.fileName() + ".toml"); QFile::exists(workload))
            samples.push_back({entry.fileName(), summaryOf(own.filePath("README.md")), workload});
    }
    return samples;
}

Result<QString> fileToOpenAmong(const QList<QUrl>& urls) {
    QFileInfoList files;
    for (const QUrl& url : urls) {
        const QFileInfo dropped(url.toLocalFile());
        files << (dropped.isDir() ? QDir(dropped.filePath()).entryInfoList(QDir::Files) : QFileInfoList{dropped});
    }
    for (const char* suffix : {"leeway", "lab.toml", "toml", "cu", "cuh"}) {
        QStringList found;
        for (const QFileInfo& file : files)
            if (file.fileName().endsWith('.' + QString(suffix)))
                found << file.filePath();
        if (found.size() > 1)
            return badInput({}, QString("%1 .%2 files were dropped").arg(found.size()).arg(suffix).toStdString(),
                            "drop one of them");
        if (!found.empty())
            return found.front();
    }
    return badInput(
        {urls.value(0).toLocalFile().toStdString()}, "this is nothing that Leeway opens",
        "drop a workload (.toml), an exploration (.leeway) or a source (.cu); a workload names its data files");
}

QStringList recentFiles() {
    QStringList files = QSettings().value("recentFiles").toStringList();
    files.removeIf([](const QString& file) { return !QFile::exists(file); });
    return files;
}

void addRecentFile(const QString& path) {
    QStringList files = QStringList{QFileInfo(path).absoluteFilePath()} + recentFiles();
    files.removeDuplicates();
    QSettings().setValue("recentFiles", files.mid(0, mostRecentFiles));
}

} // namespace leeway::views
