#pragma once

#include "core/explore/ranges/ranges.h"

#include <QWidget>

namespace leeway::views {

/// A small sign for each of a site's flags. It takes no room until it has some.
class ValueBadges : public QWidget {
public:
    ValueBadges();

    void setValues(const SiteValues& values);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    std::vector<ValueFlag::Kind> m_kinds;
};

/// A site's range, and then a line with the sign and the cause of each flag.
[[nodiscard]] QString valuesText(const SiteValues& values);

} // namespace leeway::views
