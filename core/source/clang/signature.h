#pragma once

#include "core/job/kernel.h"

namespace clang {
class FunctionDecl;
class ValueDecl;
} // namespace clang

namespace leeway::parsing {

[[nodiscard]] KernelSignature signatureOf(const clang::FunctionDecl& kernel, std::string name);
[[nodiscard]] Parameter symbolOf(const clang::ValueDecl& variable, std::string name);

} // namespace leeway::parsing
