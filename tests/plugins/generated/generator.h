#pragma once

#include "tests/plugins/generated/machine.h"

#include <functional>
#include <random>

namespace leeway::testing::generated {

/// Choices that are the same with every standard library.
class Dice {
public:
    explicit Dice(std::uint32_t seed) : m_engine(seed) {}

    int below(std::size_t count) { return static_cast<int>(m_engine() % count); }
    template <typename T>
    T among(const std::vector<T>& items) {
        return items[below(items.size())];
    }

private:
    std::mt19937 m_engine;
};

/// Some code, and what it does.
struct Statement {
    std::string text;
    std::function<void(Machine&)> run;
};

struct LoopNote {
    int number = 0; ///< Its counter is `i` and this.
    bool isSum = false;
};

/// A device function `NAME(const float* in, float* out, float given)`, which leaves the values of `results` in `out`.
struct Function {
    Statement definition;
    std::vector<Cell> results;
    std::vector<LoopNote> loops;
};

inline constexpr int maxResults = 24;
inline constexpr int inputsPerThread = 40;

/// The macros, types and helpers that generated functions use.
extern const char* const library;

/// `loopCount` numbers the loops of a whole file.
[[nodiscard]] Function generateFunction(const std::string& name, Dice& dice, int& loopCount);

} // namespace leeway::testing::generated
