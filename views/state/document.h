#pragma once

#include "core/explore/exploration.h"

#include <QObject>

namespace leeway::views {

/// Whether two plans make the same choices, in any order.
[[nodiscard]] bool samePlan(const Plan& a, const Plan& b);
/// Whether two sets of figures come from one backend and card, so that their times can be compared.
[[nodiscard]] bool comparable(const Figures& a, const Figures& b);
/// Whether its figures are for the workload or the source as it was before an edit.
[[nodiscard]] bool isOutdated(const Variant& variant);
/// Whether it is outdated, and its plan cannot be applied since.
[[nodiscard]] bool isStale(const Variant& variant);

/// The open exploration: what Save writes. It lists each plan once, and holds no outputs.
class Document : public QObject {
    Q_OBJECT
public:
    Document();

    [[nodiscard]] const Exploration& exploration() const { return m_exploration; }
    [[nodiscard]] const std::vector<Variant>& variants() const { return m_exploration.variants; }
    [[nodiscard]] Exploration withoutVariants() const;
    /// Empty until it is saved.
    [[nodiscard]] const std::filesystem::path& path() const { return m_path; }
    [[nodiscard]] bool isModified() const { return m_modified; }
    /// It changes with anything that Save would write.
    [[nodiscard]] std::uint64_t revision() const { return m_revision; }
    /// What the file held when it was last read or written here. Never null.
    [[nodiscard]] const std::shared_ptr<const Exploration>& onDisk() const { return m_onDisk; }
    [[nodiscard]] const Variant* find(const Plan& plan) const;
    /// Whether a comparable variant is surely no slower and is as accurate, and better in one of the two.
    [[nodiscard]] bool isOutdone(const Variant& variant) const;

    void reset(Exploration exploration, std::filesystem::path path, bool isModified = false);
    void setOnDisk(std::shared_ptr<const Exploration> exploration) { m_onDisk = std::move(exploration); }
    /// Takes all but the variants, the notes and the embedded data. `isWork` says that there is no other copy of it.
    void replaceWorkload(Exploration exploration, bool isWork);
    /// Gives each variant a remark, which is saved with it until it is run again.
    void markOutdated();
    void markStale(const Plan& plan);
    /// Gives the variants their plans as those are spelled after an edit.
    void respell(const std::function<Plan(const Plan&)>& spelling);
    /// So that the next save asks for a file.
    void forgetPath();
    void setEmbeddedData(std::optional<std::map<std::string, Blob>> copies);
    /// Marks it as modified.
    void touch();

    /// Lists a variant, or gives the listed one with the same plan its figures. A name that is missing or taken is
    /// replaced with the next free one.
    void record(Variant variant);
    /// The same, with one signal for all.
    void record(std::vector<Variant> variants);
    using Removed = std::map<std::size_t, Variant>; ///< By their places in the list.
    Removed remove(const std::function<bool(const Plan&)>& isDoomed);
    void restore(Removed removed);
    [[nodiscard]] Result<void> rename(const Plan& plan, const std::string& name);
    void setNotes(const Plan& plan, const std::string& notes);
    /// The exploration's own.
    void setNotes(const std::string& notes);

signals:
    void changed();

private:
    [[nodiscard]] std::vector<Variant>::iterator locate(const Plan& plan);
    [[nodiscard]] bool isTaken(const std::string& name) const;
    void list(Variant variant, std::size_t position = SIZE_MAX);

    Exploration m_exploration;
    std::filesystem::path m_path;
    std::shared_ptr<const Exploration> m_onDisk = std::make_shared<const Exploration>();
    std::uint64_t m_revision = 0;
    bool m_modified = false;
};

} // namespace leeway::views
