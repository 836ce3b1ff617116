#pragma once

#include "core/explore/preview.h"

#include <QObject>

namespace leeway {
struct LaunchPerformance;
}

namespace leeway::views {

using SharedVariant = std::shared_ptr<const Variant>;

/// The two variants on show, and the kernel, the launch and the side that are being looked at.
class Results : public QObject {
    Q_OBJECT
public:
    enum class Side { Exact, Variant };

    /// Both are null, or neither. With an empty plan they are the same. Saved ones have no outputs and no analyses.
    [[nodiscard]] const SharedVariant& exact() const { return m_exact; }
    [[nodiscard]] const SharedVariant& variant() const { return m_variant; }
    [[nodiscard]] bool hasChoices() const { return m_variant && !m_variant->plan.empty(); }
    /// The variant is not the current plan's.
    [[nodiscard]] bool isStale() const { return m_stale; }

    /// Null unless one has come since the variant. Views of outputs and errors show it in the variant's place.
    [[nodiscard]] const std::shared_ptr<const Preview>& preview() const { return m_preview; }
    /// The newest variant with errors, which may be the preview's, and the baseline that goes with it.
    [[nodiscard]] SharedVariant scored() const;
    [[nodiscard]] const SharedVariant& scoredExact() const { return m_preview ? m_previewExact : m_exact; }
    [[nodiscard]] bool isScoredStale() const { return m_preview ? m_previewStale : m_stale; }

    /// Whether there is so much code, or there are so many variants, that showing them takes a while.
    [[nodiscard]] bool isLarge() const;
    void setVariantCount(std::size_t count) { m_variantCount = count; }

    /// Why whatever is missing is missing, as a sentence.
    [[nodiscard]] const QString& absence() const { return m_absence; }

    [[nodiscard]] Side side() const { return m_side; }
    [[nodiscard]] const SharedVariant& onSide() const { return m_side == Side::Exact ? m_exact : m_variant; }
    [[nodiscard]] bool showsVariant() const { return hasChoices() && m_side == Side::Variant; }
    [[nodiscard]] const std::string& kernel() const { return m_kernel; }
    /// Of the chosen kernel; null where the variant has none.
    [[nodiscard]] const KernelFigures* figuresIn(const SharedVariant& variant) const;
    [[nodiscard]] std::shared_ptr<const KernelAnalysis> analysisIn(const SharedVariant& variant) const;
    [[nodiscard]] std::shared_ptr<const KernelAnalysis> analysis() const { return analysisIn(onSide()); }
    /// Of the chosen kernel: the chosen shape, or else the one that takes longest. Null where the model has none.
    [[nodiscard]] const LaunchPerformance* launchIn(const SharedVariant& variant) const;
    [[nodiscard]] const LaunchPerformance* launch() const { return launchIn(onSide()); }

    /// Takes the place of any preview.
    void show(SharedVariant exact, SharedVariant variant);
    void showPreview(SharedVariant exact, std::shared_ptr<const Preview> preview);
    void setState(bool stale, const QString& absence, bool previewStale = true);
    void setSide(Side side);
    void setKernel(const std::string& kernel);
    /// Chooses its kernel too.
    void setLaunch(const LaunchShape& shape);

signals:
    void changed();
    /// Not sent when a variant takes the place of its preview and has the same outputs.
    void scoredChanged();
    void stateChanged();

private:
    SharedVariant m_exact;
    SharedVariant m_variant;
    SharedVariant m_previewExact;
    std::shared_ptr<const Preview> m_preview;
    std::size_t m_variantCount = 0;
    bool m_stale = false;
    bool m_previewStale = true;
    QString m_absence;
    Side m_side = Side::Variant;
    std::string m_kernel;
    LaunchShape m_shape;
};

} // namespace leeway::views
