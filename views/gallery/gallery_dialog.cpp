#include "views/gallery/gallery_dialog.h"

#include "core/explore/plan_editing.h"
#include "views/common/chip.h"
#include "views/common/colour_map.h"
#include "views/common/error_label.h"
#include "views/common/glossary.h"
#include "views/common/panel.h"
#include "views/common/theme.h"
#include "views/common/wording.h"
#include "views/help/manual.h"
#include "views/sites/choice_editor.h"

#include <QAction>
#include <QBoxLayout>
#include <QButtonGroup>
#include <QComboBox>
#include <QHideEvent>
#include <QPainter>

namespace leeway::views {

/// The legend of the error maps, which all have one scale.
class ErrorRamp : public QWidget {
public:
    ErrorRamp() {
        setObjectName("errorRamp");
        setFont(smallFont());
        setFixedSize(230, fontMetrics().height());
    }
    void setFullError(double error) {
        setAccessibleDescription(numberText(error));
        update();
    }

protected:
    void paintEvent(QPaintEvent*) override {
        const QString from = "|error| 0 ";
        const QString to = " ≥ " + accessibleDescription();
        QPainter painter(this);
        painter.setPen(colours().dim);
        painter.drawText(rect(), Qt::AlignLeft, from);
        painter.drawText(rect(), Qt::AlignRight, to);
        const QRect bar =
            rect().adjusted(fontMetrics().horizontalAdvance(from), 3, -fontMetrics().horizontalAdvance(to), -3);
        painter.drawImage(bar, QImage(reinterpret_cast<const uchar*>(magma().data()), 256, 1, QImage::Format_RGB32));
    }
};

namespace {

/// The keys that all cells share.
TechniqueInfo sharedKeys() {
    TechniqueInfo info{.options = perforationOptions()};
    std::erase_if(info.options, [](const OptionSpec& spec) { return spec.key == "scheme" || spec.key == "fill"; });
    for (OptionSpec& spec : info.options)
        spec.onlyWith.reset();
    return info;
}

Result<TriedCell> tryCell(Explorer& explorer, const Plan& plan, QRgb nonFinite, const Control& control) {
    const Exhibit exhibit = LEEWAY_TRY(exhibitOf(explorer, plan, {control.stop}));
    if (!exhibit.variant)
        return TriedCell{Failure(exhibit.variant.error())};
    TriedCell tried{Variant{.plan = exhibit.variant->plan, .figures = exhibit.variant->figures}};
    for (const auto& [name, output] : exhibit.variant->outputs)
        if (output.size() > 0)
            tried.thumbnails.emplace(name, thumbnailOf(exhibit.references.at(name), output, nonFinite));
    return tried;
}

} // namespace

GalleryDialog::GalleryDialog(Workbench& workbench, QWidget& parent)
    : QDialog(&parent), m_workbench(workbench), m_sitePicker(new QComboBox), m_outputPicker(new QComboBox),
      m_error(new ErrorLabel("galleryFault")), m_zoom(new Chip("galleryZoom", "Zoom", true)),
      m_grid(new GalleryGrid([this](std::size_t cell) { apply(cell); })), m_caption(new TermLabel("galleryCaption")),
      m_ramp(new ErrorRamp), m_stop(new Chip("stopGallery", "Go On", false)),
      m_enquiry(workbench, [this] { askForNext(); }) {
    giveManualPage(*this, "perforation.md#in-the-window");
    setObjectName("gallery");
    setWindowTitle("Perforation Gallery");
    setWindowFlag(Qt::WindowMaximizeButtonHint);
    resize(1100, 700);
    m_fields = new ChoiceEditor(sharedKeys(), [this](std::vector<Choice::Option> options) {
        m_settings = std::move(options);
        m_paused = false;
        rebuild();
    });
    m_sitePicker->setObjectName("gallerySite");
    m_sitePicker->setToolTip("The buffer to perforate");
    m_outputPicker->setObjectName("galleryOutput");
    m_outputPicker->setToolTip("The output in the thumbnails. The error is always the worst output's.");
    for (QComboBox* picker : {m_sitePicker, m_outputPicker}) {
        picker->setFont(smallFont());
        picker->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    }
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 2, 0, 2);
    column->setSpacing(0);
    QBoxLayout* strip = addStrip(*column);
    strip->addWidget(m_sitePicker);
    strip->addSpacing(6);
    strip->addWidget(m_fields, 1);
    strip->addWidget(m_outputPicker);
    addLookControls(*strip);
    m_error->setContentsMargins(8, 0, 8, 4);
    column->addWidget(m_error);
    column->addWidget(m_grid, 1);
    strip = addStrip(*column);
    strip->addWidget(m_caption, 1);
    strip->addWidget(m_ramp);
    m_stop->setFixedWidth(m_stop->sizeHint().width());
    strip->addWidget(m_stop);
    auto* close = new Chip("closeGallery", "Close", false);
    strip->addWidget(close);

    addAction("Undo", QKeySequence::Undo, &workbench.history(), &QUndoStack::undo);
    addAction("Redo", Qt::CTRL | Qt::SHIFT | Qt::Key_Z, &workbench.history(), &QUndoStack::redo);
    connect(close, &Chip::clicked, this, &QDialog::reject);
    connect(m_stop, &Chip::clicked, this, &GalleryDialog::stopOrGoOn);
    connect(m_sitePicker, &QComboBox::activated, this, &GalleryDialog::chooseSite);
    connect(m_outputPicker, &QComboBox::activated, this, &GalleryDialog::showCells);
    connect(&workbench, &Workbench::opened, this, &GalleryDialog::listSites);
    connect(&workbench, &Workbench::planChanged, this, &GalleryDialog::followPlan);
    connect(&workbench, &Workbench::statusChanged, this, &GalleryDialog::showCells);
}

void GalleryDialog::addLookControls(QBoxLayout& strip) {
    auto* group = new QButtonGroup(this);
    const auto add = [&](QAbstractButton* chip, const QString& tip, Qt::Key key) {
        chip->setToolTip(plainTip(tip + " (" + QKeySequence(key).toString() + ')'));
        addAction(chip->text(), key, chip, &QAbstractButton::click);
        connect(chip, &Chip::clicked, this, &GalleryDialog::showCells);
        strip.addWidget(chip);
    };
    const std::array<std::tuple<QString, const char*, Qt::Key>, 3> sides{
        {{"Variant", "Each variant's output", Qt::Key_V},
         {"Exact", "The exact output in every place, to flip against", Qt::Key_X},
         {"Error", "Each variant's error, all on one scale", Qt::Key_E}}};
    for (std::size_t index = 0; index < sides.size(); ++index) {
        const auto& [name, tip, key] = sides[index];
        group->addButton(m_sides[index] = new Chip("gallery" + name, name, true));
        add(m_sides[index], tip, key);
    }
    m_sides.front()->setChecked(true);
    strip.addSpacing(8);
    add(m_zoom, "The elements of the part where the exact output has the most detail", Qt::Key_Z);
}

const PerforationSite* GalleryDialog::site() const {
    return m_sitePicker->currentIndex() < 0 ? nullptr : &m_sites[m_sitePicker->currentIndex()];
}

void GalleryDialog::listSites() {
    m_enquiry.withdraw();
    m_tried.clear();
    const std::vector<PerforationSite> sites = perforationSitesOf(m_workbench.inventory());
    if (sites.empty())
        hide();
    if (sites == m_sites)
        return rebuild();
    m_sites = sites;
    m_sitePicker->clear();
    for (const PerforationSite& each : m_sites)
        m_sitePicker->addItem(qs(each.buffer + " · " + each.technique));
    chooseSite();
}

void GalleryDialog::browse() {
    const auto merit = [&](const PerforationSite& each) {
        return std::pair(each.buffer == m_workbench.selection().current().siteId,
                         findChoice(m_workbench.plan(), each.technique, each.buffer) != nullptr);
    };
    if (!m_sites.empty())
        browse(std::ranges::max(m_sites, {}, merit));
}

void GalleryDialog::browse(const PerforationSite& site) {
    const auto found = std::ranges::find(m_sites, site);
    if (found == m_sites.end())
        return;
    show();
    raise();
    activateWindow();
    m_grid->setFocus();
    if (m_workbench.isStopped())
        m_workbench.run();
    if (const auto index = static_cast<int>(found - m_sites.begin()); index != m_sitePicker->currentIndex()) {
        m_sitePicker->setCurrentIndex(index);
        return chooseSite();
    }
    m_paused = false;
    followPlan();
}

void GalleryDialog::chooseSite() {
    m_paused = false;
    m_outputPicker->clear();
    for (const auto& [each, offers] : m_workbench.inventory().sites)
        for (const Offer& offer : offers)
            if (site() && *site() == PerforationSite{offer.technique, each.id})
                m_settings = startingOptions(sharedKeys(), offer);
    followPlan();
}

void GalleryDialog::followPlan() {
    if (const Choice* applied = site() ? findChoice(m_workbench.plan(), site()->technique, site()->buffer) : nullptr)
        for (Choice::Option& setting : m_settings)
            if (const auto own = std::ranges::find(applied->options, setting.key, &Choice::Option::key);
                own != applied->options.end())
                setting = *own;
    m_fields->setOptions(m_settings);
    rebuild();
}

void GalleryDialog::rebuild() {
    if (!isVisible() || !site())
        return;
    const Inventory& inventory = m_workbench.inventory();
    const Result<Gallery> gallery = galleryOf(inventory, m_workbench.plan(), *site(), m_settings);
    m_error->showError(gallery ? std::nullopt : std::optional(gallery.error()), site()->technique);
    m_grid->setEnabled(gallery.has_value());
    if (gallery) {
        m_gallery = *gallery;
        m_grid->setGallery(m_gallery, inventory.bufferShapes.at(site()->buffer));
    }
    if (!gallery || std::ranges::count(m_gallery.cells, m_asked, &Gallery::Cell::plan) == 0)
        m_enquiry.withdraw();
    askForNext();
}

void GalleryDialog::askForNext() {
    const auto next =
        std::ranges::find_if(m_gallery.cells, [&](const Gallery::Cell& cell) { return !m_tried.contains(cell.plan); });
    if (next != m_gallery.cells.end() && isVisible() && m_grid->isEnabled() && !m_paused && !m_enquiry.isOpen()) {
        m_asked = next->plan;
        const auto work = [plan = m_asked, nonFinite = colours().nonFinite.rgb()](Explorer& explorer,
                                                                                  const Control& control) {
            control.report("filling the gallery");
            return tryCell(explorer, plan, nonFinite, control);
        };
        m_enquiry.ask<TriedCell>(work, [this, plan = m_asked](const Result<TriedCell>& tried) {
            m_tried[plan] = std::make_shared<TriedCell>(tried ? *tried : TriedCell{Failure(tried.error())});
            askForNext();
        });
    }
    showCells();
}

void GalleryDialog::showCells() {
    if (!isVisible() || !site())
        return;
    if (const SharedVariant& exact = m_workbench.results().exact(); exact && m_outputPicker->count() == 0) {
        for (const auto& [name, array] : exact->outputs)
            m_outputPicker->addItem(qs(name));
        m_outputPicker->setCurrentText(qs(site()->buffer));
    }
    m_outputPicker->setVisible(m_outputPicker->count() > 1);
    GalleryLook look{
        m_outputPicker->currentText().toStdString(),
        static_cast<Thumbnail::Side>(std::ranges::find_if(m_sides, &QAbstractButton::isChecked) - m_sides.begin()),
        m_zoom->isChecked()};
    const auto triedAt = [&](const Gallery::Cell& cell) {
        const auto found = m_tried.find(cell.plan);
        return found == m_tried.end() ? nullptr : found->second;
    };
    // Unfilled holes would leave the differences among the fills too dark to see, so the scale is the median's.
    std::vector<double> largest;
    const Thumbnail* any = nullptr;
    for (const Gallery::Cell& cell : m_gallery.cells) {
        if (const auto tried = triedAt(cell); tried && tried->thumbnails.contains(look.output)) {
            any = &tried->thumbnails.at(look.output);
            if (any->largestError > 0)
                largest.push_back(any->largestError);
        }
    }
    std::ranges::sort(largest);
    look.fullError = largest.empty() ? 0 : largest[(largest.size() - 1) / 2];
    for (std::size_t index = 0; index < m_gallery.cells.size(); ++index) {
        const Gallery::Cell& cell = m_gallery.cells[index];
        const bool isRunning = m_enquiry.isOpen() && cell.plan == m_asked && !m_workbench.error();
        m_grid->tiles()[index]->present(triedAt(cell), look, isRunning ? "running…" : "");
    }
    showCaption(look, any);
}

void GalleryDialog::showCaption(const GalleryLook& look, const Thumbnail* any) {
    const auto done =
        std::ranges::count_if(m_gallery.cells, [&](const Gallery::Cell& cell) { return m_tried.contains(cell.plan); });
    const bool isDone = done == std::ssize(m_gallery.cells);
    m_stop->setVisible(!isDone);
    m_stop->setText(m_enquiry.isOpen() ? "Stop" : "Go On");
    m_ramp->setVisible(look.side == Thumbnail::Side::Error && any);
    m_ramp->setFullError(look.fullError);
    QString text = isDone ? "" : QString("%1 of %2 done. ").arg(done).arg(m_gallery.cells.size());
    if (m_workbench.error() && !isDone)
        text += "The rest wait until the plan's error is fixed. ";
    QString aside = "Click one to apply it";
    if (!m_gallery.others.empty())
        aside += ". Each includes the plan's " + counted(m_gallery.others.size(), "other choice");
    if (look.zoomed && any)
        aside += any->whole.size.height() > 1
                     ? QString(". Zoomed near row %1, column %2").arg(any->detailAt.y()).arg(any->detailAt.x())
                     : QString(". Zoomed from element %1").arg(any->detailAt.x());
    m_caption->setText(text + dimmed(aside + '.'));
}

void GalleryDialog::stopOrGoOn() {
    m_paused = m_enquiry.isOpen();
    if (m_paused)
        m_enquiry.withdraw();
    else if (m_workbench.isStopped())
        m_workbench.run();
    askForNext();
}

void GalleryDialog::apply(std::size_t cell) {
    const QString what = withoutMnemonics(qs(site()->technique + " on " + site()->buffer));
    // A change of plan replaces the gallery, so these are copies.
    if (m_gallery.cells[cell].isApplied)
        m_workbench.changePlan(Plan(m_gallery.others), "removing " + what);
    else
        m_workbench.changePlan(Plan(m_gallery.cells[cell].plan), what);
}

void GalleryDialog::hideEvent(QHideEvent* event) {
    if (!event->spontaneous())
        m_enquiry.withdraw();
}

} // namespace leeway::views
