#pragma once

#include "core/source/clang/body.h"

namespace leeway::parsing {

/// The model's variable for each declaration. The instances of a template share one.
using VariableIds = std::map<const clang::VarDecl*, VariableId>;

/// Adds a body's floating-point variables, their members and their aliases to the model, without their uses.
/// One that is there already, from another instance of the same template, gains this instance's obstacles.
void describeVariables(const Body& body, const SourceText& text, SourceModel& model, VariableIds& ids);

/// Gives a variable an obstacle, unless it has one.
void obstruct(Variable& variable, Location where, std::string reason);

} // namespace leeway::parsing
