#pragma once

#include "core/technique/code.h"

#include <functional>
#include <set>

namespace leeway::packing {

/// The lines of a new body, or the first reason why there can be none.
class Listing {
public:
    explicit Listing(const SourceModel& source) : m_source(source) {}

    void add(const Code& line);
    /// Adds to the end of the last line.
    void append(const Code& more) { m_code += more; }
    /// Adds `opening`, indents what `body` adds, and adds `closing`.
    void nest(const Code& opening, const std::function<void()>& body, const Code& closing = "}");
    /// A name that neither the source nor this listing has yet.
    [[nodiscard]] std::string newName(const std::string& wanted);
    void decline(Location where, std::string reason);

    [[nodiscard]] const Code& code() const { return m_code; }
    [[nodiscard]] const std::optional<Obstacle>& obstacle() const { return m_obstacle; }

private:
    const SourceModel& m_source;
    Code m_code;
    std::size_t m_depth = 0;
    std::set<std::string> m_names;
    std::optional<Obstacle> m_obstacle;
};

} // namespace leeway::packing
