#pragma once

#include <QString>

class QTextDocument;

namespace leeway::views {

/// A heading's name in links, as on GitHub: `The host's code` is `the-hosts-code`.
[[nodiscard]] QString anchorOf(const QString& heading);

/// Gives a page that Qt has read from Markdown an anchor at each heading, and the window's colours and spacing.
void stylePage(QTextDocument& page);

} // namespace leeway::views
