#pragma once

#include "core/source/source_file.h"
#include "core/workload/compile_options.h"

#include <optional>

namespace leeway {

/// Of the file that `findProjectOptions` makes, which is not on the disk.
inline constexpr std::string_view projectOptionsName = "<compile_commands.json>";

/// Looks for a `compile_commands.json` that lists a source, and extracts the options that the allow-list has: one on
/// each line, with folders relative to the workload's `folder`, and `#` lines that say where they are from.
/// Explorations keep that text, so its form is a released one. A file that cannot be used only adds to `remarks`.
[[nodiscard]] std::optional<SourceFile> findProjectOptions(const std::filesystem::path& folder,
                                                           const std::filesystem::path& source,
                                                           std::vector<std::string>& remarks);

/// Reads such a text, and adds a remark that says what it holds.
[[nodiscard]] CompileOptions readProjectOptions(const std::string& text, std::vector<std::string>& remarks);

/// Both sets of options. Where they disagree, the workload's own win.
[[nodiscard]] CompileOptions laidOver(CompileOptions own, CompileOptions project);

/// `N` for `-DN=4`, `-DN(x)=x` and `-UN`.
[[nodiscard]] std::string_view macroNameOf(std::string_view option);

} // namespace leeway
