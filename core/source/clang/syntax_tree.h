#pragma once

#include "core/source/clang/loops.h"
#include "core/source/clang/variables.h"
#include "core/source/syntax.h"

#include <span>

namespace leeway::parsing {

/// A function, or an instance of a template, that the model describes.
struct DescribedInstance {
    const clang::FunctionDecl* definition = nullptr;
    FunctionId function = 0;
    bool isOutside = false;
    LoopIds loops;
};

/// The trees of the instances, in their order. The model must have its variables and pointers already.
[[nodiscard]] Syntax describeSyntax(std::span<const DescribedInstance> instances,
                                    std::span<const clang::FunctionDecl* const> kernels, const VariableIds& variables,
                                    const SourceText& text, const SourceModel& model);

} // namespace leeway::parsing
