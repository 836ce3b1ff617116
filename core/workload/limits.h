#pragma once

#include <cstddef>
#include <cstdint>

/// Input past these is refused before it costs time or memory. docs/workloads.md lists them.
namespace leeway::limits {

inline constexpr std::uint64_t workloadBytes = 4ULL << 20;
inline constexpr std::size_t params = 1000;
inline constexpr std::size_t expressionLength = 4096;
inline constexpr int nesting = 64; ///< Of brackets in an expression, and of tables and lists in the file.
inline constexpr std::size_t rank = 8;
inline constexpr std::uint64_t bufferBytes = 4ULL << 30;
inline constexpr std::uint64_t jobBytes = 16ULL << 30;
inline constexpr std::uint64_t dataBytes = 1ULL << 30; ///< Of one data file, and of what one initialiser makes.
inline constexpr std::uint64_t textFileBytes = 64ULL << 20;
inline constexpr std::uint64_t imagePixels = 1ULL << 26;

} // namespace leeway::limits
