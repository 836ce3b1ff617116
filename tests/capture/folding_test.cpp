#include "core/capture/workload/folding.h"
#include "tests/testing.h"

#include <numeric>
#include <random>

namespace leeway::capture {
namespace {

/// A launch as it is really made: its form, the memory that its buffers name, and its numbers.
using Made = std::tuple<std::uint32_t, std::vector<BufferId>, std::vector<std::int64_t>>;

/// Runs actions as a workload's steps run. `indices` are those of the repeats around them, the outermost first.
void unfold(const std::vector<Action>& actions, std::vector<std::int64_t> indices, std::vector<BufferId>& memory,
            std::vector<Made>& made) {
    for (const Action& action : actions) {
        std::vector<std::int64_t> numbers;
        numbers.reserve(action.numbers.size());
        for (const Affine& number : action.numbers)
            numbers.push_back(
                std::inner_product(number.slopes.rbegin(), number.slopes.rend(), indices.begin(), number.base));
        if (action.kind == Action::Kind::Swap) {
            std::swap(memory[action.buffers[0]], memory[action.buffers[1]]);
        } else if (action.kind == Action::Kind::Repeat) {
            for (indices.push_back(0); indices.back() < numbers.front(); ++indices.back())
                unfold(action.body, indices, memory, made);
            indices.pop_back();
        } else {
            std::vector<BufferId> buffers = action.buffers;
            for (BufferId& buffer : buffers)
                buffer = memory[buffer];
            made.emplace_back(action.form, buffers, numbers);
        }
    }
}

Folded foldAndCheck(const std::vector<Action>& actions, const std::vector<std::uint32_t>& kinds) {
    std::vector<BufferId> memory(kinds.size());
    std::iota(memory.begin(), memory.end(), 0);
    std::vector<Made> wanted;
    unfold(actions, {}, memory, wanted);
    Folded folded = fold(actions, kinds);
    std::vector<Made> made;
    unfold(folded.actions, {}, memory, made);
    EXPECT_EQ(made, wanted);
    for (BufferId buffer = 0; buffer < kinds.size(); ++buffer) {
        EXPECT_EQ(memory[folded.finalPlaces[buffer]], buffer);
        EXPECT_EQ(kinds[memory[buffer]], kinds[buffer]);
    }
    return folded;
}

Action launch(std::uint32_t form, std::vector<BufferId> buffers, std::int64_t number = 0) {
    return {.form = form, .buffers = std::move(buffers), .numbers = {{number}}};
}

TEST(Folding, ThreeBuffersInTurnTakeTwoSwaps) {
    std::vector<Action> actions;
    actions.reserve(10);
    for (BufferId pass = 0; pass < 10; ++pass)
        actions.push_back(launch(0, {pass % 3, (pass + 1) % 3, (pass + 2) % 3}, 100 - 4 * pass));
    actions.push_back(launch(1, {0}));
    const Folded folded = foldAndCheck(actions, {0, 0, 0});
    ASSERT_EQ(folded.actions.size(), 2);
    EXPECT_EQ(folded.actions[0].numbers[0].base, 10);
    ASSERT_EQ(folded.actions[0].body.size(), 3);
    EXPECT_EQ(folded.actions[0].body[0].numbers[0].slopes, std::vector<std::int64_t>{-4});
}

TEST(Folding, BuffersOfOtherKindsAreNotSwapped) {
    std::vector<Action> actions;
    actions.reserve(8);
    for (BufferId pass = 0; pass < 8; ++pass)
        actions.push_back(launch(0, {pass % 2, 1 - pass % 2}));
    const Folded folded = foldAndCheck(actions, {0, 1});
    ASSERT_EQ(folded.actions.size(), 1);
    EXPECT_EQ(folded.actions[0].numbers[0].base, 4);
}

TEST(Folding, AnInnerCountMayGrowWithTheOuterIndex) {
    std::vector<Action> actions;
    for (int row = 100; row < 110; ++row) {
        actions.push_back(launch(0, {0}, row));
        for (int column = 0; column < row; ++column)
            actions.push_back(launch(1, {0}, 1000 * row + column));
    }
    const Folded folded = foldAndCheck(actions, {0});
    ASSERT_EQ(folded.actions.size(), 1);
    EXPECT_EQ(folded.actions[0].body.size(), 2);
}

TEST(Folding, RandomLoopsDoTheSameFolded) {
    std::mt19937 random(1);
    std::size_t before = 0;
    std::size_t after = 0;
    for (int trial = 0; trial < 100; ++trial) {
        std::vector<BufferId> pointers{0, 1, 2, 3};
        std::vector<Action> actions;
        for (int loop = 0; loop < 3; ++loop) {
            std::array<std::uint32_t, 8> drawn{};
            std::ranges::generate(drawn, [&] { return random() % 4; });
            for (std::uint32_t outer = 0; outer <= 2 * drawn[0]; ++outer) {
                for (std::uint32_t inner = 0; inner < drawn[1] + drawn[2]; ++inner) {
                    actions.push_back(launch(0, {pointers[0], pointers[1]}, inner * drawn[3] + outer));
                    std::swap(pointers[0], pointers[drawn[4]]);
                }
                actions.push_back(launch(drawn[5], {pointers[0], pointers[1], pointers[2]}));
                std::swap(pointers[drawn[6]], pointers[drawn[7]]);
            }
        }
        before += actions.size();
        after += foldAndCheck(actions, {0, 0, 0, trial % 2U}).actions.size();
    }
    EXPECT_LT(after, before / 2);
}

} // namespace
} // namespace leeway::capture
