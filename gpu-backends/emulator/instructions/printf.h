#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace leeway::emulator {

struct PrintfArguments {
    std::function<std::uint64_t(std::uint32_t sizeBytes)> next;
    std::function<std::string(std::uint64_t address)> stringAt;
};

/// What a kernel's printf writes. A conversion that CUDA lacks, such as `%n`, is printed as it stands.
[[nodiscard]] std::string formatPrintf(const std::string& format, const PrintfArguments& arguments);

} // namespace leeway::emulator
