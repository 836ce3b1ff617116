#pragma once

#include "core/job/kernel.h"

namespace clang {
class FunctionDecl;
} // namespace clang

namespace leeway::parsing {

[[nodiscard]] KernelSignature signatureOf(const clang::FunctionDecl& kernel, std::string name);

} // namespace leeway::parsing
