#pragma once

#include "core/access/pattern.h"
#include "core/explore/perforation/gallery.h"
#include "core/explore/ranges/ranges.h"

#include <QWidget>

class QBoxLayout;
class QLabel;

namespace leeway::views {

class Chip;
class ValueBadges;
class Workbench;

using GalleryOpener = std::function<void(const PerforationSite&)>;

/// One site: its name, a toggle for each technique on offer, and the options of those that are on.
class SiteRow : public QWidget {
public:
    SiteRow(Workbench& workbench, const SiteOffers& site, bool namesFunction, GalleryOpener openGallery);

    [[nodiscard]] const Site& site() const { return m_site; }
    /// That of the first technique that takes the site and whose name begins with the words, or null.
    [[nodiscard]] QWidget* toggleNamed(const QString& words) const;
    /// Whether the words are in its name, or name a toggle.
    [[nodiscard]] bool matches(const QString& words) const;
    void showPlan(const Plan& plan);
    /// Where f16 would not do, the techniques that are still off will start at bf16.
    void showValues(const SiteValues& values);
    /// Of a buffer: its patterns, and the offers that techniques make once the baseline has been modelled.
    void showAccesses(std::span<const BufferAccess> accesses, const std::vector<Offer>& offers);
    /// A selected row spells out its range, its flags, and why techniques decline it.
    void setSelected(bool selected);
    void setFaulty(bool faulty);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    struct Toggle {
        TechniqueInfo technique;
        std::vector<Choice::Option> options; ///< The last ones used, so that off and on again changes nothing.
        bool declined = false;
        Chip* chip = nullptr;
        QWidget* editor = nullptr; ///< Made when first needed.
        std::function<void(const std::vector<Choice::Option>&)> showOptions;
    };
    void addToggle(const Offer& offer, QBoxLayout& line);
    void addEditor(Toggle& toggle);
    void apply(const Toggle& toggle, bool on);

    Workbench& m_workbench;
    GalleryOpener m_openGallery;
    Site m_site;
    QString m_detail;
    QString m_tip;
    std::vector<Toggle> m_toggles;
    QWidget* m_nameSpace;
    ValueBadges* m_badges;
    QBoxLayout* m_details;
    QLabel* m_interfaceMark;
    QLabel* m_pattern;
    QLabel* m_values;
    QLabel* m_reasons;
    bool m_available = false;
    bool m_selected = false;
    bool m_faulty = false;
};

} // namespace leeway::views
