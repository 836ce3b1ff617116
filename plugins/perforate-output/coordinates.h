#pragma once

#include "core/technique/perforation/perforation.h"
#include "plugins/perforate-output/sizes.h"

namespace leeway::perforating {

/// The flat index of an element within some adjacent axes.
struct Group {
    std::size_t first = 0;
    std::size_t end = 0; ///< Excluded.
    Polynomial value;

    [[nodiscard]] bool has(std::size_t axis) const { return first <= axis && axis < end; }
    bool operator==(const Group&) const = default;
};

/// Where a store's element lies in its buffer. `y * width + x` gives a group for each axis; a flat index is one group,
/// which the kernel must divide.
class Coordinates {
public:
    /// All must outlive it.
    Coordinates(const Polynomial& index, const Writer& writer, const Sizes& sizes, const Perforation& perforation);

    [[nodiscard]] const std::vector<Group>& groups() const { return m_groups; }
    [[nodiscard]] const Group& groupOf(std::size_t axis) const;
    /// The groups that decide whether the element is kept.
    [[nodiscard]] std::vector<Group> deciding() const;

    // Each of these gives code.

    /// The index along an axis, given the value of its group.
    [[nodiscard]] std::string along(std::size_t axis, const std::string& groupValue) const;
    [[nodiscard]] std::string along(std::size_t axis) const;
    /// `y, x`. With `onlyDeciding`, one that does not matter to what is kept is 0.
    [[nodiscard]] std::string point(bool onlyDeciding) const;
    [[nodiscard]] std::string pattern() const;
    [[nodiscard]] std::string isKept() const;
    [[nodiscard]] std::string flatIndex() const;

private:
    /// The part of an index that counts whole strides of an axis, and the rest.
    [[nodiscard]] std::optional<std::pair<Polynomial, Polynomial>> split(const Polynomial& index,
                                                                         std::size_t axis) const;
    [[nodiscard]] bool staysInside(const Polynomial& rest, const Polynomial& stride, const Sample& sample) const;

    const Writer* m_writer;
    const Sizes* m_sizes;
    const Perforation* m_perforation;
    std::vector<Group> m_groups;
};

/// The terms of a value that are the same in all threads and iterations.
[[nodiscard]] Polynomial uniformPartOf(const Polynomial& value);

} // namespace leeway::perforating
