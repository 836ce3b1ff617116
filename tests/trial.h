#pragma once

#include "core/explore/explorer.h"
#include "core/support/process.h"
#include "tests/testing.h"

namespace leeway::testing {

/// A workload in a scratch folder, run on the emulator through the real workers.
class Trial {
public:
    static constexpr int threads = 32;
    static constexpr int elements = 2048;

    /// `source` is `k.cu`. It defines `k(const float* in, float* out, int n)`, which one warp runs with n = 10.
    /// `in` holds `input(i)`, and `out` starts as zeros.
    explicit Trial(const std::string& source, const std::string& kernel = "k", const std::string& options = "");

    /// Positive, and not exact in 16 bits.
    [[nodiscard]] static float input(int i) { return static_cast<float>((i * 37 % 101 + 1) / 7.0); }

    void write(const std::filesystem::path& name, const std::string& text) const;
    [[nodiscard]] std::string read(const std::filesystem::path& name) const;
    [[nodiscard]] const std::filesystem::path& folder() const { return m_folder; }
    [[nodiscard]] std::filesystem::path workload() const { return m_folder / "k.toml"; }

    [[nodiscard]] Result<Explorer> open() const;
    /// Opened on first use.
    Explorer& explorer();
    Variant run(const std::vector<std::string>& choices);
    /// The elements of `out`.
    std::vector<float> outputOf(const std::vector<std::string>& choices);
    /// The error's text, with the scratch folder left out.
    std::string refusalOf(const std::vector<std::string>& choices);
    std::vector<std::string> siteIds();
    /// Why a technique declines a site, or "offered".
    std::string answerOf(const std::string& technique, const std::string& siteId);

private:
    ScratchFolder m_scratch;
    std::filesystem::path m_folder;
    std::optional<Explorer> m_explorer;
};

[[nodiscard]] Environment emulatorEnvironment(const std::string& device = "");

/// Runs a command that must succeed.
ProcessResult succeed(const Command& command, const std::filesystem::path& folder);

// Rounding to nearest even, by other means than the product's.
[[nodiscard]] float toF16(double value);
[[nodiscard]] float toBf16(double value);

} // namespace leeway::testing
