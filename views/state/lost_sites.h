#pragma once

#include "core/source/source_file.h"
#include "core/technique/plan.h"

#include <QObject>

#include <map>

namespace leeway::views {

class Workbench;

/// The sites that edits took away from an open exploration, each with the text that last had it, so that it is found
/// again when the edit is undone, or when a file that was read half written is whole.
class LostSites : public QObject {
    Q_OBJECT
public:
    static LostSites& of(Workbench& workbench);

    /// To be called just before the workbench's sources become `after`.
    void noteEdit(std::span<const SourceFile> after);
    /// `plan` with the present names of those of its lost sites that the last edit brought back.
    [[nodiscard]] Plan restored(Plan plan) const;

private:
    struct Origin {
        std::string site;
        std::vector<SourceFile> files; ///< The main one, and those that the edit changed.
    };
    explicit LostSites(Workbench& workbench);
    void findIn(std::span<const SourceFile> sources);

    Workbench& m_workbench;
    std::map<std::string, Origin> m_origins;    ///< By the name that a lost site has in plans.
    std::map<std::string, std::string> m_found; ///< From that name to the present one.
};

} // namespace leeway::views
