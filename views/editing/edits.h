#pragma once

#include "core/explore/keeping/unsaved_edits.h"
#include "core/source/source_file.h"
#include "core/support/error.h"

#include <QObject>

#include <filesystem>
#include <map>
#include <optional>

namespace leeway::views {

class Workbench;

/// The user's edits of the source and the workload that their files do not hold yet. Text is *typed*, then perhaps
/// *tried*, which runs it as the exploration's own copy, and then *saved*.
class Edits : public QObject {
    Q_OBJECT
public:
    /// The workbench's own, made when first asked for.
    [[nodiscard]] static Edits& of(Workbench& workbench);

    /// At most one file at a time.
    [[nodiscard]] const std::optional<SourceFile>& typed() const { return m_typed; }
    [[nodiscard]] bool isTried(const std::string& name) const { return m_tried.contains(name); }
    [[nodiscard]] bool canTry() const;
    [[nodiscard]] std::filesystem::path pathOf(const std::string& name) const;

    /// `shown` is the file as it was before any typing.
    void type(const SourceFile& shown, std::string text);
    void tryTyped();
    /// Writes the file and runs it. An exploration can name any file, and an editor may have changed it meanwhile, so
    /// one that does not hold the text that the edit began from is refused.
    [[nodiscard]] Result<void> save(const std::string& name);
    /// Drops what is typed or, if nothing is, what was tried.
    void revert(const std::string& name);

    /// For autosave. They are restored into the exploration that they were taken from.
    [[nodiscard]] UnsavedEdits unsaved() const;
    void restore(const UnsavedEdits& edits);

signals:
    void changed();
    /// Text that the editor is to show, as it was not typed there.
    void typedRestored(const UnsavedEdits::Edit& edit);

private:
    explicit Edits(Workbench& workbench);
    void run(const SourceFile& file, bool isOnDisk);

    struct Tried {
        std::string original;
        std::string text;
    };
    Workbench& m_workbench;
    std::optional<SourceFile> m_typed;
    std::string m_beforeTyping;
    std::map<std::string, Tried> m_tried;
};

} // namespace leeway::views
