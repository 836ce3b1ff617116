#pragma once

#include "views/gallery/gallery_grid.h"
#include "views/state/enquiry.h"

#include <QDialog>

class QBoxLayout;
class QComboBox;
class QLabel;

namespace leeway::views {

class ChoiceEditor;
class ErrorLabel;
class ErrorRamp;

/// Tries every scheme and fill on a buffer, one after another, beside the plan's other choices. A click applies one.
/// It works only while it is open, and keeps what it found until another file or card is chosen.
class GalleryDialog : public QDialog {
public:
    GalleryDialog(Workbench& workbench, QWidget& parent);

    /// Opens on the selected buffer, or else on one that the plan perforates, or else on the first.
    void browse();
    void browse(const PerforationSite& site);

protected:
    void hideEvent(QHideEvent* event) override;

private:
    void addLookControls(QBoxLayout& strip);
    void listSites();
    void chooseSite();
    void followPlan();
    void rebuild();
    void askForNext();
    void showCells();
    void showCaption(const GalleryLook& look, const Thumbnail* any);
    void stopOrGoOn();
    void apply(std::size_t cell);
    [[nodiscard]] const PerforationSite* site() const;

    Workbench& m_workbench;
    QComboBox* m_sitePicker;
    QComboBox* m_outputPicker;
    ChoiceEditor* m_fields;
    ErrorLabel* m_error;
    std::array<QAbstractButton*, 3> m_sides{};
    QAbstractButton* m_zoom;
    GalleryGrid* m_grid;
    QLabel* m_caption;
    ErrorRamp* m_ramp;
    QAbstractButton* m_stop;

    std::vector<PerforationSite> m_sites;
    std::vector<Choice::Option> m_settings;
    Gallery m_gallery;
    std::map<Plan, std::shared_ptr<const TriedCell>> m_tried;
    Plan m_asked;
    bool m_paused = false;
    Enquiry m_enquiry;
};

} // namespace leeway::views
