#pragma once

#include "core/model/prediction.h"

#include <QLabel>

namespace leeway::views {

/// A sentence about a term, or nothing if it is not one. Case is ignored.
[[nodiscard]] QString explain(const QString& term);
[[nodiscard]] QString explain(Bound bound);

/// Rich text for a TermLabel: `shown`, or else the term itself, which explains the term when hovered.
[[nodiscard]] QString term(const QString& term, const QString& shown = {});
/// In bold.
[[nodiscard]] QString term(Bound bound);
[[nodiscard]] QString dimmed(const QString& richText);
/// Bold, and not dim even within what is.
[[nodiscard]] QString strong(const QString& richText);
/// `80 → 48`, or one value if both are the same.
[[nodiscard]] QString changeText(const QString& before, const QString& after);

/// A label of rich text that wraps, can be copied, and explains its terms.
class TermLabel : public QLabel {
public:
    explicit TermLabel(const QString& name);
};

} // namespace leeway::views
