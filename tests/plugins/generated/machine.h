#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

// What generated kernels mean under a plan, worked out from the techniques' definitions and with none of their code.
namespace leeway::testing::generated {

/// A `float` or a `double`, with C++'s arithmetic or that of `math=narrow`.
struct Number {
    double value = 0;
    bool isDouble = false;
    std::string_view math;           ///< The format that operations on it compute in, if not the declared type.
    std::optional<double> unrounded; ///< Of a 16-bit product, for a sum to take.

    [[nodiscard]] Number as(bool asDouble) const {
        return {asDouble ? value : static_cast<float>(value), asDouble, math};
    }
    /// As a comparison or a selection sees it.
    [[nodiscard]] Number operand() const;
    [[nodiscard]] Number wide() const { return {value, isDouble}; }
};

[[nodiscard]] Number operator+(Number a, Number b);
[[nodiscard]] Number operator-(Number a, Number b);
[[nodiscard]] Number operator*(Number a, Number b);
[[nodiscard]] Number operator/(Number a, Number b);

/// One number in one variable.
struct Cell {
    std::string site; ///< The narrowest one that holds it: a variable or a member.
    int element = 0;
    bool isDouble = false;
};

struct Skipping {
    std::string scheme = "stride";
    int period = 1;
    bool rescales = false;

    /// Those of a loop's iterations that run.
    [[nodiscard]] std::vector<int> keptOf(int trips) const;
};

/// One thread's variables.
struct Machine {
    std::map<std::string, std::string> formats; ///< By site.
    std::map<int, Skipping> loops;              ///< By the generator's number for the loop.
    std::string_view math;                      ///< The format of `math=narrow` on the whole kernel, or empty.
    int thread = 0;
    std::vector<int> counters; ///< Of the loops that are running, outermost first.
    std::map<std::pair<std::string, int>, double> values;

    [[nodiscard]] Number read(const Cell& cell) const;
    void write(const Cell& cell, Number number);
};

} // namespace leeway::testing::generated
