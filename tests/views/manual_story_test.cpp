#include "app/wiring/techniques.h"
#include "core/install/folders.h"
#include "core/support/files.h"
#include "core/support/process.h"
#include "core/technique/technique.h"
#include "tests/views/window_driver.h"
#include "views/common/panel.h"
#include "views/common/theme.h"
#include "views/common/wording.h"
#include "views/help/manual.h"
#include "views/help/page_style.h"
#include "views/help/page_view.h"
#include "views/window/workspace.h"

#include <QApplication>
#include <QComboBox>
#include <QDirIterator>
#include <QLineEdit>
#include <QScrollBar>
#include <QTest>
#include <QTextBlock>

using namespace leeway;
using namespace leeway::testing;
using namespace leeway::views;

namespace {

/// Only what is installed is here, so a link into the source tree leads nowhere.
QDir shipped() {
    return pathText(programFolder() / "data");
}

QStringList filesIn(const QString& folder, const QString& pattern) {
    QStringList files;
    for (QDirIterator each(shipped().filePath(folder), {pattern}, QDir::Files, QDirIterator::Subdirectories);
         each.hasNext();)
        files << shipped().relativeFilePath(each.next());
    return files;
}

QString textOf(const QString& path) {
    return qs(readFile(path.toStdString()).value());
}

struct Page {
    QStringList links; ///< Pictures too.
    QStringList anchors;
};

Page readPage(const QString& name) {
    QTextDocument document;
    document.setMarkdown(textOf(shipped().filePath(name)));
    stylePage(document);
    Page page;
    for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
        for (auto each = block.begin(); !each.atEnd(); ++each) {
            const QTextCharFormat format = each.fragment().charFormat();
            page.links << format.anchorHref() << format.toImageFormat().name();
            page.anchors << format.anchorNames();
        }
    }
    page.links.removeAll("");
    return page;
}

QStringList codeIn(const QString& page, const QString& language) {
    QStringList blocks = textOf(shipped().filePath(page)).split("```" + language + '\n').mid(1);
    for (QString& block : blocks)
        block = block.section("```", 0, 0);
    return blocks;
}

void clickLink(PageView& view, const QString& words) {
    QTextCursor link = view.document()->find(words, 0, QTextDocument::FindCaseSensitively);
    view.setTextCursor(link);
    link.setPosition(link.selectionStart() + 2);
    QTest::mouseClick(view.viewport(), Qt::LeftButton, {}, view.cursorRect(link).center());
}

QString lineAtTop(const PageView& view) {
    return view.cursorForPosition({30, 8}).block().text();
}

} // namespace

/// The manual is whole and true to the product, and the window shows it.
class ManualStoryTest : public QObject {
    Q_OBJECT

    QTemporaryDir m_settings;

private slots:
    void initTestCase() {
        keepSettingsIn(m_settings);
        qputenv("LEEWAY_NVDISASM", "");
        qputenv("LEEWAY_PLUGIN_PATH", "");
        prepareApplication();
    }

    void namesHeadingsAsGitHubDoes() {
        QCOMPARE(anchorOf("NVIDIA's compilers"), "nvidias-compilers");
        QCOMPARE(anchorOf("math=wide"), "mathwide");
        QCOMPARE(anchorOf("Trade-off, in µs"), "trade-off-in-µs");
    }

    void everyLinkLeadsSomewhereAndNothingIsLeftOut() {
        std::map<QString, Page> pages{{"README.md", readPage("README.md")}};
        for (const char* folder : {"docs", "examples", "labs", "sample-kernels"})
            for (const QString& name : filesIn(folder, "*.md"))
                pages[name] = readPage(name);
        QStringList broken;
        QStringList unlisted = filesIn("docs", "*");
        unlisted.removeAll("docs/README.md");
        for (const auto& [name, page] : pages) {
            for (const QString& link : page.links) {
                const QUrl target = QUrl("file:///" + name).resolved(link);
                const QString file = target.path().mid(1);
                if (!target.isLocalFile())
                    continue;
                if (!shipped().exists(file) ||
                    (target.hasFragment() &&
                     !(pages.contains(file) && pages.at(file).anchors.contains(target.fragment()))))
                    broken << name + ": " + link;
                if (name == "docs/README.md" || !file.endsWith(".md"))
                    unlisted.removeAll(file);
            }
        }
        QVERIFY2(broken.empty(), qPrintable(broken.join('\n')));
        QVERIFY2(unlisted.empty(), qPrintable("not in the contents, or shown on no page: " + unlisted.join(' ')));
    }

    void everyPanelAndTechniqueHasAPage() {
        const WindowDriver user;
        QStringList pages;
        for (QWidget* widget : user.window().workspace().findChildren<QWidget*>())
            if (dynamic_cast<Panel*>(widget) != nullptr)
                pages << manualPageFor(widget);
        QVERIFY(pages.contains("panels/by-variable.md") && !pages.contains("window.md"));
        for (const auto& technique : allTechniques()) {
            const TechniqueInfo info = technique->info();
            const QString page = shipped().filePath("docs/techniques/" + qs(info.name) + ".md");
            QVERIFY2(QFile::exists(page), qPrintable(page));
            for (const auto& option : info.options)
                QVERIFY2(textOf(page).contains('`' + qs(option.key) + '`'), qPrintable(page + ": " + qs(option.key)));
        }
    }

    void theExampleOfATechniqueIsQuotedFromTheTree() {
        const QStringList quotes = codeIn("docs/adding-a-technique.md", "cpp");
        QVERIFY(!quotes.empty());
        for (const QString& quote : quotes) {
            const QString file = quote.section('\n', 0, 0).remove("// ");
            QVERIFY2(textOf(LEEWAY_SOURCE_DIR "/" + file).simplified().contains(quote.section('\n', 1).simplified()),
                     qPrintable(quote));
        }
    }

    void theTutorialsCommandsWork() {
        const QTemporaryDir folder;
        QVERIFY(QFile::link(pathText(shippedPath("sample-kernels")), folder.filePath("sample-kernels")));
        QVERIFY(QDir(folder.path()).mkdir("build"));
        QVERIFY(QFile::link(pathText(programFolder()), folder.filePath("build/bin")));
        const std::string script = codeIn("docs/tutorial.md", "sh").join("").toStdString();
        const Result<ProcessResult> ran = runProcess({"bash", "-exc", script}, folder.path().toStdString());
        QVERIFY2(ran && ran->status == 0, ran ? ran->errorOutput.c_str() : toString(ran.error()).c_str());
        LEEWAY_VERIFY_CONTAINS(textOf(folder.filePath("tour/blur/blur.cu")), "#include \"leeway_perforate.cuh\"");
        LEEWAY_VERIFY_CONTAINS(textOf(folder.filePath("tour/blur/blur.html")), "perforate-loop:loop@34");
    }

    void theStartPageLeadsToTheTutorial() {
        const WindowDriver user;
        auto& welcome = user.get<QLabel>("welcome");
        emit welcome.linkActivated(welcome.text().section('\'', 1, 1));
        QCOMPARE(user.get<PageView>("manualPage").window()->windowTitle(), "Tutorial – Manual");
    }

    void everyPickerFollowsTheTheme() {
        applyTheme(Theme::Light);
        WindowDriver user;
        user.openSample("transpose");
        user.trigger("Performance Layout");
        applyTheme(Theme::Dark);
        for (const QComboBox* picker : user.window().findChildren<QComboBox*>())
            QTRY_COMPARE(picker->palette().button().color(), QApplication::palette().button().color());
        applyTheme(Theme::Light);
    }

    void f1OpensThePageOfThePanelThatWasClicked() {
        WindowDriver user;
        user.openSample("blur");
        for (const QString name : {"Output", "Time", "Limits", "Memory", "Roofline"}) {
            user.window().activateWindow();
            QVERIFY(QTest::qWaitForWindowActive(&user.window()));
            user.window().workspace().reveal(name);
            user.settle();
            const auto& panel = user.get<Panel>(name);
            QTest::mouseClick(user.window().windowHandle(), Qt::LeftButton, {},
                              panel.mapTo(&user.window(), panel.rect().center()));
            QTest::keyClick(&user.window(), Qt::Key_F1);
            QWidget* manual = user.get<PageView>("manualPage").window();
            QVERIFY(QTest::qWaitForWindowActive(manual));
            QCOMPARE(manual->windowTitle(), name + " – Manual");
        }
    }

    void f1OpensThePageOfADialog() {
        WindowDriver user;
        user.openSample("blur");
        user.trigger("Workload");
        auto& dialog = user.get<QWidget>("workloadDialog");
        QTRY_COMPARE(QApplication::activeWindow(), &dialog);
        QTest::keyClick(&dialog, Qt::Key_F1);
        QCOMPARE(child<PageView>(dialog, "manualPage").window()->windowTitle(),
                 "Drafting and editing workloads – Manual");
    }

    void opensFromTheHelpMenuAndFollowsLinks() {
        const WindowDriver user;
        user.trigger("Manual");
        auto& view = user.get<PageView>("manualPage");
        QCOMPARE(view.window()->windowTitle(), "Contents – Manual");
        clickLink(view, "Tutorial");
        QCOMPARE(view.source().fileName(), "tutorial.md");

        view.follow({"techniques/precision.md#mathwide"});
        QCOMPARE(lineAtTop(view), "math=wide");
        view.follow({"#mathnarrow"});
        QCOMPARE(lineAtTop(view), "math=narrow");
        applyTheme(Theme::Dark);
        QTRY_COMPARE(view.palette().base().color(), colours().base);
        QCOMPARE(lineAtTop(view), "math=narrow");
        view.backward();
        QCOMPARE(lineAtTop(view), "math=wide");
        QTest::keyClicks(&user.get<QLineEdit>("manualSearch"), "what a SITE");
        QCOMPARE(view.textCursor().selectedText(), "What a site");

        view.follow({"../../sample-kernels/blur"});
        QCOMPARE(view.window()->windowTitle(), "blur – Manual");
        view.follow({"gone.md"});
        LEEWAY_VERIFY_CONTAINS(view.toPlainText(), "blur/gone.md");
        view.follow({"../../docs/command-line.md"});
        LEEWAY_VERIFY_CONTAINS(view.toPlainText(), "auto|cuda");

        user.trigger("Tutorial");
        view.window()->resize(700, 600);
        QTRY_COMPARE(view.horizontalScrollBar()->maximum(), 0);
        const QUrl picture = view.source().resolved({"images/window.png"});
        const auto widthShown = [&] {
            return view.document()->resource(QTextDocument::ImageResource, picture).value<QImage>().width();
        };
        QTRY_VERIFY(widthShown() > 600 && widthShown() < 700);
    }
};

QTEST_MAIN(ManualStoryTest)
#include "manual_story_test.moc"
