#pragma once

#include "plugins/perforate-output/writers.h"

namespace leeway::perforating {

/// A number, as the kernel's body and as a launch work it out.
struct Size {
    std::string code = "1"; ///< An `int` operand.
    Extent extent = 1;

    [[nodiscard]] bool isOne() const { return code == "1"; }
    friend Size operator*(const Size& a, const Size& b) {
        return a.isOne() ? b : b.isOne() ? a : Size{'(' + a.code + " * " + b.code + ')', a.extent * b.extent};
    }
};

/// The shape of what a kernel writes, in the kernel's own elements and in terms of what it is given, so that a patch
/// suits other sizes too. A formula is taken only if it gives the buffer's shape in every launch of the workload.
class Sizes {
public:
    explicit Sizes(const Writer& writer);

    [[nodiscard]] std::size_t rank() const { return m_axes.size(); }
    [[nodiscard]] const Size& operator[](std::size_t axis) const { return m_axes[axis]; }
    /// Of the axes from `first` up to `end`, which is excluded.
    [[nodiscard]] Size product(std::size_t first, std::size_t end) const;
    [[nodiscard]] Size stride(std::size_t axis) const { return product(axis + 1, rank()); }
    [[nodiscard]] std::int64_t strideIn(const Sample& sample, std::size_t axis) const;

    /// For the extents that the kernel cannot work out itself.
    [[nodiscard]] const std::vector<AddedParameter>& parameters() const { return m_parameters; }
    /// `[height, width, 3]`
    [[nodiscard]] std::string text() const;
    /// Whether an extent had to be written as a number, and is too large to be a count of channels.
    [[nodiscard]] bool isFixed() const { return m_isFixed; }

private:
    struct Candidate;
    [[nodiscard]] std::int64_t extentIn(const Sample& sample, std::size_t axis) const;
    [[nodiscard]] bool isSameInAll(std::size_t axis) const;
    [[nodiscard]] std::vector<Candidate> candidates() const;
    /// Nothing if it does not fit; otherwise lower is better.
    [[nodiscard]] std::optional<int> rankOf(const Candidate& candidate, std::size_t axis) const;
    void choose(std::size_t axis, std::span<const Candidate> candidates);

    const Writer& m_writer;
    std::vector<Size> m_axes;
    std::vector<std::string> m_texts;
    std::vector<AddedParameter> m_parameters;
    bool m_isFixed = false;
};

} // namespace leeway::perforating
