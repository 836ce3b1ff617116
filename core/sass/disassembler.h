#pragma once

#include "core/support/control.h"
#include "core/support/error.h"

#include <filesystem>

namespace leeway::sass {

/// `$LEEWAY_NVDISASM` if it is set, where an empty value means none; or else the toolkit's, or NVIDIA's wheel
/// in one of the data folders.
[[nodiscard]] std::optional<std::filesystem::path> findDisassembler();

/// A cubin's code, with its encoding and its PTX lines. nvdisasm takes half a second to start, so keep the text.
[[nodiscard]] Result<std::string> disassemble(const std::filesystem::path& disassembler, std::string_view cubin,
                                              const Control& control = {});

} // namespace leeway::sass
