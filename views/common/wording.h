#pragma once

#include "core/explore/variant.h"

#include <QString>

#include <filesystem>

namespace leeway::views {

[[nodiscard]] QString qs(std::string_view text);
[[nodiscard]] QString pathText(const std::filesystem::path& path);
/// For rich text. Line breaks are kept.
[[nodiscard]] QString escaped(const QString& text);
/// A tooltip that wraps, and shows `text` as it is.
[[nodiscard]] QString plainTip(const QString& text);
/// For menus and buttons, where `&` would mark a key.
[[nodiscard]] QString withoutMnemonics(QString text);
/// On one line, and not to be taken for a formula or a quotation.
[[nodiscard]] QString spreadsheetCell(const QString& text);
/// With a capital and a full stop, which core's messages lack.
[[nodiscard]] QString sentence(std::string_view text);
/// `1 block`, `2 blocks`.
[[nodiscard]] QString counted(std::uint64_t count, const QString& noun);

[[nodiscard]] QString numberText(double value, int digits = 3);
/// With as many digits as it takes to tell the value from its neighbours in its type.
[[nodiscard]] QString rawText(const Array& array, std::uint64_t index);
[[nodiscard]] QString percentText(double fraction);
[[nodiscard]] QString occupancyText(const Occupancy& occupancy);
[[nodiscard]] QString timeText(double ms);
[[nodiscard]] QString speedupText(double speedup);
[[nodiscard]] QString metricText(Metric metric, double value);
[[nodiscard]] QString errorText(const Figures& figures);
/// `measured` or `modelled`.
[[nodiscard]] QString timeBasisOf(const Figures& figures);
/// `measured` or `emulated`.
[[nodiscard]] QString errorBasisOf(const Figures& figures);

/// The flags that give `leeway` this plan, quoted for a shell.
[[nodiscard]] QString applyFlags(const Plan& plan);
[[nodiscard]] QString shellWord(const QString& word);

} // namespace leeway::views
