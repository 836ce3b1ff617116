#pragma once

#include "core/draft/edit/toml_editor.h"

#include <array>
#include <filesystem>

// A workload's values as a person types them into a form: with no quotes around an expression or brackets around a
// list.
namespace leeway::draft {

enum class FieldKind {
    Value, ///< A number, an expression, or a table or a list in TOML's own spelling.
    Text,
    Values, ///< Separated by commas.
    Texts,
};

[[nodiscard]] std::string fieldText(const TomlEditor& editor, const Path& path, FieldKind kind);
/// Changes only the values that differ. An empty text removes the key.
[[nodiscard]] Result<void> setField(TomlEditor& editor, const Path& path, FieldKind kind, const std::string& typed);

struct InitialiserKey {
    std::string_view key; ///< Empty for zeros.
    FieldKind kind;
    std::string_view example;
};
inline constexpr std::array<InitialiserKey, 7> initialiserKeys{{{"", FieldKind::Value, ""},
                                                                {"uniform", FieldKind::Values, "0, 1"},
                                                                {"normal", FieldKind::Values, "0, 1"},
                                                                {"fill", FieldKind::Value, "1"},
                                                                {"expr", FieldKind::Text, "i"},
                                                                {"values", FieldKind::Values, "1, 2, 3"},
                                                                {"file", FieldKind::Text, "data.npy"}}};

/// That of a buffer, or of a field of its structs.
[[nodiscard]] const InitialiserKey& initialiserOf(const TomlEditor& editor, const Path& buffer);
/// Puts it where the old one stood, and drops the keys that only that could use.
[[nodiscard]] Result<void> setInitialiser(TomlEditor& editor, const Path& buffer, const InitialiserKey& wanted,
                                          const std::string& typed);

/// Sets the params that a buffer's shape names to the extents of its `file`. If the file cannot be read, or has other
/// axes, nothing changes, and reading the workload says why.
[[nodiscard]] Result<void> fitParamsToFile(TomlEditor& editor, const Path& buffer,
                                           const std::filesystem::path& workload);

/// The launches, those inside repeats too, in order.
[[nodiscard]] std::vector<Path> launchesIn(const TomlEditor& editor, const Path& steps = {"steps"});
/// Adds a launch at the end, like the last one.
[[nodiscard]] Result<void> addLaunch(TomlEditor& editor);

/// Changes the relative paths of the source, the data files and the folders of headers, for a workload that moves.
[[nodiscard]] Result<void> moveWorkload(TomlEditor& editor, const std::filesystem::path& from,
                                        const std::filesystem::path& to);

} // namespace leeway::draft
