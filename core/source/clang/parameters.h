#pragma once

#include "core/source/clang/variables.h"

// A helper follows the type of a variable that it points or refers to by taking that type as a template argument.
namespace leeway::parsing {

/// Fills in what it takes to make a parameter's type a template argument. Says why not if that cannot be done.
[[nodiscard]] std::optional<std::string> describeAliasParameter(const Body& body, const clang::ParmVarDecl& declared,
                                                                const SourceText& text, Variable& variable);

/// If a node names a helper, obstructs those of its parameters whose type could not be deduced there.
/// All functions must be in the model: the instance that is named may be one that holds no floats.
void checkCall(const Body& body, const clang::Stmt* node, const SourceText& text, SourceModel& model);

/// The parameter of the called function's definition that takes an argument, or null.
[[nodiscard]] const clang::ParmVarDecl* parameterFor(const clang::Stmt* call, const clang::Stmt* argument,
                                                     const Body& body);
/// A parameter's type as its template has it.
[[nodiscard]] clang::QualType writtenTypeOf(const clang::ParmVarDecl& parameter);

[[nodiscard]] std::optional<Span> templateParametersOf(const clang::FunctionDecl& declaration, const SourceText& text);

} // namespace leeway::parsing
