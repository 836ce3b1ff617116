#pragma once

#include <QLabel>
#include <QSettings>
#include <QTemporaryDir>
#include <QTextDocumentFragment>

#include <stdexcept>

namespace leeway::testing {

/// The descendant with this object name and type. Most of the window's classes have no meta-object for `findChild`.
template <typename T>
T& child(const QObject& parent, const QString& name) {
    for (QObject* object : parent.findChildren<QObject*>(name))
        if (auto* found = dynamic_cast<T*>(object))
            return *found;
    throw std::runtime_error("nothing of that type is named " + name.toStdString());
}

/// What a label of rich text reads as.
inline QString reading(const QObject& parent, const QString& label) {
    return QTextDocumentFragment::fromHtml(child<QLabel>(parent, label).text()).toPlainText().simplified();
}

/// Keeps a test's settings away from the user's.
inline void keepSettingsIn(const QTemporaryDir& folder) {
    QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, folder.path());
}

} // namespace leeway::testing

#define LEEWAY_VERIFY_CONTAINS(text, part) QVERIFY2(QString(text).contains(part), qPrintable(QString(text)))
