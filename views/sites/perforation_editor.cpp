#include "views/sites/perforation_editor.h"

#include "core/technique/options.h"
#include "views/common/chip.h"
#include "views/common/error_label.h"
#include "views/common/theme.h"
#include "views/sites/pattern_preview.h"

#include <QAction>
#include <QBoxLayout>

namespace leeway::views {

PerforationEditor::PerforationEditor(const TechniqueInfo& technique, Shape shape, ChoiceEditor::Edited edited,
                                     const std::function<void()>& openGallery)
    : m_technique(technique), m_shape(std::move(shape)), m_preview(new PatternPreview), m_share(new QLabel),
      m_error(new ErrorLabel("optionError")) {
    setObjectName(QString::fromStdString(technique.name) + " options");
    m_fields = new ChoiceEditor(technique, [this, edited = std::move(edited)](const auto& options) {
        const auto spelled = preview(options, Check::Thorough);
        // A field that the new scheme needs must show even while another is wrong.
        m_fields->setOptions(spelled.value_or(options));
        if (spelled)
            edited(*spelled);
    });
    m_fields->whileTyping([this](const auto& options) { preview(options, Check::Quick); });
    auto* revert = new QAction(this);
    revert->setShortcut(Qt::Key_Escape);
    revert->setShortcutContext(Qt::WidgetWithChildrenShortcut);
    connect(revert, &QAction::triggered, this, [this] { setOptions(m_applied); });
    addAction(revert);

    m_share->setObjectName("keptShare");
    m_share->setFont(smallFont());
    m_share->setForegroundRole(QPalette::PlaceholderText);
    auto* gallery = new Chip("openGallery", "Gallery…", false);
    gallery->setToolTip("Try every scheme and fill on this buffer (Ctrl+G)");
    connect(gallery, &Chip::clicked, this, openGallery);
    auto* beside = new QVBoxLayout;
    beside->setSpacing(3);
    beside->addStretch();
    beside->addWidget(m_share);
    beside->addWidget(gallery);
    beside->addStretch();
    auto* row = new QHBoxLayout;
    row->setSpacing(10);
    row->addWidget(m_preview);
    row->addLayout(beside, 1);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 0, 0, 2);
    column->setSpacing(4);
    column->addWidget(m_fields);
    column->addWidget(m_error);
    column->addLayout(row);
}

void PerforationEditor::setOptions(const std::vector<Choice::Option>& options) {
    m_applied = options;
    m_fields->setOptions(options);
    preview(options, Check::Quick);
}

std::optional<std::vector<Choice::Option>> PerforationEditor::preview(const std::vector<Choice::Option>& options,
                                                                      Check check) {
    const auto spelled = completeOptions({.technique = m_technique.name, .options = options}, m_technique);
    const auto perforation = spelled.and_then([&](const auto& good) { return perforationOf(good, m_shape); });
    if (!perforation) {
        m_error->showError(perforation.error(), m_technique.name);
        m_preview->setStale();
        m_share->clear();
        return std::nullopt;
    }
    const KeptShare share = keptShareOf(*perforation, m_shape);
    m_preview->setPattern(*perforation, m_shape);
    m_share->setText("keeps " + shareText(share.fraction, share.isEstimate));
    const Result<void> coverage = check == Check::Thorough ? checkCoverage(*perforation, m_shape) : Result<void>();
    m_error->showError(coverage ? std::nullopt : std::optional(coverage.error()), m_technique.name);
    return coverage ? std::optional(*spelled) : std::nullopt;
}

} // namespace leeway::views
