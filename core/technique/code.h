#pragma once

#include "core/source/source_model.h"

#include <variant>

namespace leeway {

/// Source text to insert. A span quotes an expression of the user's, with whatever other choices do to it.
struct Code {
    std::vector<std::variant<std::string, Span>> parts;

    Code() = default;
    Code(std::string text) : parts{std::move(text)} {}
    Code(const char* text) : parts{std::string(text)} {}
    Code(Span quoted) : parts{quoted} {}

    Code& operator+=(const Code& more) {
        parts.insert(parts.end(), more.parts.begin(), more.parts.end());
        return *this;
    }
    friend Code operator+(Code first, const Code& second) { return first += second; }
    bool operator==(const Code&) const = default;
};

/// `wanted`, with underscores added until the source has no such name.
[[nodiscard]] std::string freshName(const SourceModel& source, std::string wanted);

/// Quotes an expression so that it can be an operand of any operator.
[[nodiscard]] Code asOperand(const SourceModel& source, Span expression);

} // namespace leeway
