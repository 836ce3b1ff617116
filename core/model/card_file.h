#pragma once

#include "core/model/card.h"

#include <filesystem>

// A card file is CSV with the columns `figure,value,basis`. Beside `cardFigures()` it may have two rows of text:
// `driver_name`, and `like`, which names the known card that gives whatever is left out. Without that row the nearest
// known card does.
namespace leeway {

/// A number that describes a card.
struct CardFigure {
    std::string_view name;
    std::string_view meaning;
    double least = 0;
    double most = 0;
    bool isWhole = false;
    bool isDrivers = false; ///< Part of a GpuDescription.
    double (*get)(const Card&) = nullptr;
    void (*set)(Card&, double) = nullptr;
};

[[nodiscard]] std::span<const CardFigure> cardFigures();

/// One row of a card file. The basis is free text, such as `measured`; `estimate` widens the model's bands.
struct CardEntry {
    std::string figure;
    std::string value;
    std::string basis;
    int line = 0;
};

[[nodiscard]] CardEntry cardEntry(std::string_view figure, double value, std::string basis);
/// The rows for what a driver says of its card.
[[nodiscard]] std::vector<CardEntry> driverEntries(const GpuDescription& gpu);

/// The card is named after the file, without its extension.
[[nodiscard]] Result<Card> readCardFile(const std::filesystem::path& file);
/// Refuses rows that could not be read back.
[[nodiscard]] Result<void> writeCardFile(const std::filesystem::path& file, std::span<const CardEntry> entries);

/// `leeway/cards` under `$XDG_CONFIG_HOME` or `~/.config`, where `NAME.csv` is the card NAME. It need not exist.
[[nodiscard]] std::optional<std::filesystem::path> userCardFolder();
/// The names of the files there, sorted.
[[nodiscard]] std::vector<std::string> userCardNames();
/// A driver's name for a card as `--device` spells it: in lower case, with hyphens for spaces.
[[nodiscard]] std::string asCardName(std::string_view text);

} // namespace leeway
