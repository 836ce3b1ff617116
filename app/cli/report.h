#pragma once

#include "core/explore/buffer_study.h"
#include "core/explore/ranges/ranges.h"
#include "core/model/card_file.h"

#include <nlohmann/json_fwd.hpp>

namespace leeway::cli {

struct Inspection {
    const Inventory& inventory;
    const std::vector<KernelFigures>& kernels;
    const std::string& device;
    std::span<const Variant> savedVariants;
    const Ranges* ranges = nullptr;
    Reference reference = Reference::Baseline; ///< Of the saved variants.
    const BufferStudy* buffers = nullptr;
};

struct Comparison {
    enum class Of { Outputs, Performance }; ///< What `run` and what `profile` is about.
    Of of = Of::Outputs;
    const Inventory& inventory;
    const Variant& baseline;
    const Variant* variant = nullptr; ///< Null for an empty plan.
    Reference reference = Reference::Baseline;
};

struct Calibration {
    std::filesystem::path file;
    Card card;
    std::span<const CardEntry> entries;
};

// What the commands print, for people and for programs.

[[nodiscard]] std::string asText(const Inspection& inspection);
[[nodiscard]] std::string asText(const Comparison& comparison);
[[nodiscard]] std::string asText(const Calibration& calibration);

[[nodiscard]] std::string asJson(const Inspection& inspection, std::span<const std::string> warnings);
[[nodiscard]] std::string asJson(const Comparison& comparison, std::span<const std::string> warnings);
[[nodiscard]] std::string asJson(const Plan& plan, const ExportedPatch& patch, std::span<const std::string> warnings);
[[nodiscard]] std::string asJson(const Calibration& calibration);

/// A variant's plan, figures and remarks.
[[nodiscard]] nlohmann::ordered_json variantJson(const Variant& variant);

/// The text of a JSON object, with the format and the warnings that every command gives.
[[nodiscard]] std::string commandJson(const nlohmann::ordered_json& body, std::span<const std::string> warnings);

/// `0.41 %`, or `not finite`.
[[nodiscard]] std::string errorText(std::optional<double> fraction);

} // namespace leeway::cli
