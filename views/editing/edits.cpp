#include "views/editing/edits.h"

#include "core/support/files.h"
#include "views/state/workbench.h"

#include <unistd.h>

namespace leeway::views {

Edits& Edits::of(Workbench& workbench) {
    auto* edits = workbench.findChild<Edits*>();
    return edits != nullptr ? *edits : *new Edits(workbench);
}

Edits::Edits(Workbench& workbench) : QObject(&workbench), m_workbench(workbench) {
    connect(&workbench, &Workbench::startedOver, this, [this] {
        m_typed.reset();
        m_tried.clear();
        emit changed();
    });
    // The form edits the workload too.
    connect(&workbench.document(), &Document::changed, this, [this] {
        const Exploration& open = m_workbench.document().exploration();
        const auto tried = m_tried.find(open.workloadPath.filename());
        if (tried != m_tried.end() && (tried->second.text != open.workloadText || !m_workbench.hasUnsavedWorkload())) {
            m_tried.erase(tried);
            emit changed();
        }
    });
    // Taking up another file from disk leaves a tried edit as unsaved as it was.
    connect(&workbench, &Workbench::statusChanged, this, [this] {
        if (Document& document = m_workbench.document();
            !m_tried.empty() && document.path().empty() && !document.isModified())
            document.touch();
    });
}

bool Edits::canTry() const {
    return m_typed && !m_workbench.document().exploration().sources.empty();
}

std::filesystem::path Edits::pathOf(const std::string& name) const {
    return (folderOf(m_workbench.document().exploration().workloadPath) / name).lexically_normal();
}

void Edits::type(const SourceFile& shown, std::string text) {
    if (!m_typed)
        m_beforeTyping = shown.text;
    m_typed = text == shown.text ? std::nullopt : std::optional(SourceFile{shown.name, std::move(text)});
    emit changed();
}

void Edits::tryTyped() {
    if (!canTry())
        return;
    const SourceFile file = *m_typed;
    Tried& tried = m_tried.try_emplace(file.name, m_beforeTyping).first->second;
    tried.text = file.text;
    const bool isOriginal = tried.text == tried.original;
    if (isOriginal)
        m_tried.erase(file.name);
    run(file, isOriginal);
}

Result<void> Edits::save(const std::string& name) {
    const bool isTyped = m_typed && m_typed->name == name;
    if (!isTyped && !isTried(name))
        return {};
    const SourceFile file{name, isTyped ? m_typed->text : m_tried.at(name).text};
    const std::string& original = isTried(name) ? m_tried.at(name).original : m_beforeTyping;
    const std::filesystem::path path = pathOf(name);
    if (std::error_code ignored; !exists(path, ignored))
        return badInput({path.string()}, "not saved, as there is no such file here");
    if (readFile(path, original.size()) != original)
        return badInput({path.string()}, "not saved, as the file is not the text that this edit began from");
    // Replacing it would need only the right to write in its folder.
    if (access(path.c_str(), W_OK) != 0)
        return badInput({path.string()}, "not saved, as the file is read-only");
    LEEWAY_TRY(writeFile(path, file.text));
    m_tried.erase(name);
    run(file, true);
    return {};
}

void Edits::revert(const std::string& name) {
    if (m_typed) {
        m_typed.reset();
        emit changed();
    } else if (auto tried = m_tried.extract(name)) {
        run({name, std::move(tried.mapped().original)}, true);
    }
}

UnsavedEdits Edits::unsaved() const {
    UnsavedEdits edits;
    for (const auto& [name, tried] : m_tried)
        edits.tried.push_back({name, tried.original, tried.text});
    if (m_typed)
        edits.typed = {m_typed->name, m_beforeTyping, m_typed->text};
    return edits;
}

void Edits::restore(const UnsavedEdits& edits) {
    for (const UnsavedEdits::Edit& edit : edits.tried)
        m_tried[edit.name] = {edit.original, edit.text};
    if (edits.typed) {
        m_typed = {edits.typed->name, edits.typed->text};
        m_beforeTyping = edits.typed->original;
        emit typedRestored(*edits.typed);
    }
    emit changed();
}

void Edits::run(const SourceFile& file, bool isOnDisk) {
    if (const Exploration& open = m_workbench.document().exploration(); open.sources.empty() && open.variants.empty())
        m_workbench.reload();
    else
        m_workbench.applyFiles({file}, isOnDisk);
    // Only now, or the editor would go back to the old text meanwhile, and lose its place and its history.
    if (m_typed == file)
        m_typed.reset();
    emit changed();
}

} // namespace leeway::views
