#pragma once

#include "core/workload/document.h"
#include "core/workload/toml_node.h"

// The readers of a workload's sections, each in a file of its own.
namespace leeway {

/// Works out `[params]` and `[timing]`, either of which may be absent, with the settings laid over them.
[[nodiscard]] Result<Params> readParams(const TomlNode* params, const TomlNode* timing,
                                        std::span<const std::string> settings, const std::vector<std::string>& buffers);
[[nodiscard]] Scope scopeOf(const std::vector<std::string>& params, const std::vector<std::string>& buffers);

[[nodiscard]] Result<CompileOptions> readOptions(const TomlNode& options);

[[nodiscard]] Result<BufferSpec> readBuffer(const TomlNode& buffer, const Scope& scope);

struct StepsSection {
    std::vector<StepSpec> steps;
    std::vector<NameUse> kernels;
    std::uint32_t variableCount = 0;
};

[[nodiscard]] Result<StepsSection> readSteps(const TomlNode& steps, const Scope& scope);

/// Checks the name of a param, a buffer, an index or a macro.
[[nodiscard]] Result<void> checkIdentifier(std::string_view name, const Location& where, std::string_view role);
/// The name of a kernel or a symbol. It is pasted into C++, so it may hold only what a qualified name with template
/// arguments can.
[[nodiscard]] Result<std::string> readCppName(const TomlNode& node);

} // namespace leeway
