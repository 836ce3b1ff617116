#pragma once

#include "core/support/error.h"

#include <cstdint>

namespace leeway {

// Each is an index into the source model's list of that kind.
using FileId = std::uint32_t;
using FunctionId = std::uint32_t;
using VariableId = std::uint32_t;
using DeclarationId = std::uint32_t;
using LoopId = std::uint32_t;
using PointerId = std::uint32_t;

/// Bytes of one file, `end` excluded.
struct Span {
    FileId file = 0;
    std::uint32_t begin = 0;
    std::uint32_t end = 0;

    [[nodiscard]] bool empty() const { return begin == end; }
    [[nodiscard]] bool contains(Span other) const {
        return file == other.file && begin <= other.begin && other.end <= end;
    }
    [[nodiscard]] Span start() const { return {file, begin, begin}; }
    [[nodiscard]] Span finish() const { return {file, end, end}; }
    auto operator<=>(const Span&) const = default;
};

/// Why a node cannot be rewritten in some way: a phrase for the user, and the place that it is about.
struct Obstacle {
    Location where;
    std::string reason;
};

} // namespace leeway
