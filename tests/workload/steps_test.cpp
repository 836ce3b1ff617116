#include "tests/workload/examples.h"

#include <cstring>

namespace leeway::testing {
namespace {

using Kind = Parameter::Kind;
using enum ScalarType;

const std::string buffers = "params = {n = 8, big = 9007199254740993}\n"
                            "buffers.a = {type = 'f32', shape = [2, 4]}\n"
                            "buffers.b = {type = 'f32', shape = [2, 4]}\n"
                            "buffers.count = {type = 'u32', shape = [1]}\n";

Parameter scalar(const std::string& name, ScalarType type, std::uint32_t offsetBytes = 0) {
    return {name, std::string(nameOf(type)), Kind::Scalar, type, offsetBytes, static_cast<std::uint32_t>(sizeOf(type))};
}

const Parameter floats{"data", "const float *", Kind::Pointer, F32, 0, 8};
const Parameter flag{"flag", "bool", Kind::Bool, {}, 0, 1};

struct Settings {
    bool on;
    struct {
        float x, y;
    } origin;
    std::int16_t taps[3];
    const float* data;
};

const Parameter settings{
    "s",
    "Settings",
    Kind::Struct,
    {},
    0,
    sizeof(Settings),
    {{"on", "bool", Kind::Bool, {}, 0, 1},
     {"origin", "float2", Kind::Struct, {}, offsetof(Settings, origin), 8, {scalar("x", F32), scalar("y", F32, 4)}},
     {"taps", "short[3]", Kind::Array, {}, offsetof(Settings, taps), 6, {scalar("", I16)}},
     {"data", "const float *", Kind::Pointer, F32, offsetof(Settings, data), 8}}};

/// Notes what the steps do. Buffer i lies at 1000 (i + 1), and every element reads as 3.
struct Recorder : StepTarget {
    std::vector<Launch> launches;
    std::vector<std::string> events;

    [[nodiscard]] std::uint64_t address(BufferIndex storage) const override { return 1000 * (storage + 1); }
    Result<void> launch(const Launch& launch) override {
        launches.push_back(launch);
        return {};
    }
    Result<void> copy(BufferIndex from, BufferIndex to) override { return note("copy", from, to); }
    Result<void> fill(BufferIndex storage, std::span<const std::byte> element) override {
        return note("fill", storage, static_cast<std::uint64_t>(loadScalar(U32, element.data())));
    }
    Result<void> read(BufferIndex storage, std::uint64_t offsetBytes, std::span<std::byte> into) override {
        storeScalar(storage == 2 ? U32 : F32, 3, into.data());
        return note("read", storage, offsetBytes);
    }
    Result<void> note(const std::string& what, std::uint64_t first, std::uint64_t second) {
        events.push_back(what + " " + std::to_string(first) + " " + std::to_string(second));
        return {};
    }

    template <typename T>
    [[nodiscard]] T argument(std::size_t launch, std::size_t position) const {
        const std::vector<std::uint8_t>& bytes = launches.at(launch).arguments.at(position);
        EXPECT_EQ(bytes.size(), sizeof(T));
        T value{};
        std::memcpy(&value, bytes.data(), std::min(bytes.size(), sizeof value));
        return value;
    }
};

Result<Recorder> run(const std::string& steps, const std::vector<Parameter>& parameters = {}) {
    Job job = LEEWAY_TRY(jobWith(buffers + steps, Size::Quality, {{"k", parameters}}));
    job.code.loweredNames = {{"k", "k"}, {"idle", "idle"}};
    Recorder recorder;
    LEEWAY_TRY(walkSteps(job, recorder));
    recorder.launches.pop_back();
    return recorder;
}

Result<Recorder> launchWith(const std::string& arguments, const std::vector<Parameter>& parameters) {
    return run("[[steps]]\nkernel = 'k'\ngrid = 1\nblock = 1\nargs = [" + arguments + "]", parameters);
}

TEST(Steps, RepeatWithAnIndexAndSwap) {
    const Recorder done = must(run(R"toml([[steps]]
        repeat = 3
        index = "t"
        [[steps.steps]]
        kernel = "k"
        grid = ["ceil(n / 3)", "t + 1"]
        block = [32, 8]
        shared_bytes = "4 * n"
        args = ["a", "t / 2", "t"]
        [[steps.steps]]
        swap = ["a", "b"])toml",
                                   {floats, scalar("x", F32), flag}));
    ASSERT_EQ(done.launches.size(), 3);
    EXPECT_EQ(done.launches[1].shape, (LaunchShape{"k", {3, 2, 1}, {32, 8, 1}, 32}));
    EXPECT_EQ(done.argument<std::uint64_t>(0, 0), 1000);
    EXPECT_EQ(done.argument<std::uint64_t>(1, 0), 2000);
    EXPECT_EQ(done.argument<float>(1, 1), 0.5);
    EXPECT_EQ(done.argument<std::uint8_t>(2, 2), 1);
}

TEST(Steps, AValueReadServesLaterSteps) {
    const Recorder done = must(run(R"([[steps]]
        read = {name = "left", buffer = "a", at = [1, 2]}
        [[steps]]
        repeat = "left - 2"
        steps = [{read = {name = "left", buffer = "count"}}, {copy = {from = "b", to = "a"}}]
        [[steps]]
        fill = {buffer = "count", value = "left * n"})"));
    EXPECT_THAT(done.events, ElementsAre("read 0 24", "read 2 0", "copy 1 0", "fill 2 24"));
}

TEST(Steps, ARepeatOfZeroSkipsEvenAnEmptyGrid) {
    EXPECT_TRUE(
        must(run("[[steps]]\nrepeat = 'n > 8'\nsteps = [{kernel = 'k', grid = 'n - 8', block = 1}]")).launches.empty());
}

TEST(Arguments, TakeTheTypeOfTheParameter) {
    const Recorder done = must(
        launchWith("2, 'n', 'big', '0xffffffffffffffff', -128, true",
                   {scalar("a", F64), scalar("b", U16), scalar("c", I64), scalar("d", U64), scalar("e", I8), flag}));
    EXPECT_EQ(done.argument<double>(0, 0), 2);
    EXPECT_EQ(done.argument<std::uint16_t>(0, 1), 8);
    EXPECT_EQ(done.argument<std::int64_t>(0, 2), 9007199254740993);
    EXPECT_EQ(done.argument<std::uint64_t>(0, 3), UINT64_MAX);
    EXPECT_EQ(done.argument<std::int8_t>(0, 4), -128);
    EXPECT_TRUE(done.argument<bool>(0, 5));
}

TEST(Arguments, PointIntoBuffers) {
    const Recorder done = must(launchWith(
        "{'$buffer' = 'b', offset = 'n / 2'}, '$null', 'a', 'count', {'$buffer' = 'count', reinterpret = true}",
        {floats,
         floats,
         {"any", "void *", Kind::Pointer, {}, 0, 8},
         {"signed", "int *", Kind::Pointer, I32, 0, 8},
         floats}));
    const std::uint64_t expected[] = {2016, 0, 1000, 3000, 3000};
    for (std::size_t position = 0; position < std::size(expected); ++position)
        EXPECT_EQ(done.argument<std::uint64_t>(0, position), expected[position]);
}

TEST(Arguments, AStructIsATableOfItsFields) {
    const auto value =
        must(launchWith("{data = 'b', origin = {y = 1.5}, taps = [-1, 'n']}", {settings})).argument<Settings>(0, 0);
    EXPECT_FALSE(value.on);
    EXPECT_EQ(value.origin.x, 0);
    EXPECT_EQ(value.origin.y, 1.5);
    EXPECT_THAT(value.taps, ElementsAre(-1, 8, 0));
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(value.data), 2000);
}

TEST(Arguments, OfPtxTakeEitherSignednessOrABuffer) {
    const Parameter word{"", ".u32", Kind::Untyped, U32, 0, 4};
    const Recorder done =
        must(launchWith("-1, 4294967295, 'a', 1",
                        {word, word, {"", ".u64", Kind::Untyped, U64, 0, 8}, {"", ".f32", Kind::Untyped, F32, 0, 4}}));
    EXPECT_EQ(done.argument<std::int32_t>(0, 0), -1);
    EXPECT_EQ(done.argument<std::uint32_t>(0, 1), UINT32_MAX);
    EXPECT_EQ(done.argument<std::uint64_t>(0, 2), 1000);
    EXPECT_EQ(done.argument<float>(0, 3), 1);
    EXPECT_THAT(errorOf(launchWith("'a'", {word})), HasSubstr("argument '#1' is '.u32', but is given buffer 'a'"));
}

TEST(Arguments, SayWhatIsWrong) {
    const Refusal refusals[] = {
        {"'a', 1", "w.toml:11: kernel 'k' takes 3 arguments, but 'args' lists 2\n  the missing one is 'Settings s'"},
        {"'count', 1, {}", "argument 'data' is 'const float *', but is given buffer 'count', which holds u32"},
        {"0, 1, {}", R"(give it a buffer's name, or "$null")"},
        {"'a', 'b', {}", "argument 'size' is 'i32', but is given buffer 'b'"},
        {"'a', 'n / 3', {}", "which is not a whole number"},
        {"'a', '2^31', {}", "argument 'size' ('2^31') is 2147483648, which is outside the range of i32"},
        {"'a', 1, 1", "give it a table of its fields"},
        {"'a', 1, {orgin = {}}", "'Settings' has no field 'orgin'\n  did you mean 'origin'?"},
        {"'a', 1, {origin = {x = '1 / 0'}}", "argument 's.origin.x' ('1 / 0') is inf"},
        {"'a', 1, {taps = [1, 2, 3, 4]}", "it has room for 3"},
        {"'a', 1, {on = 2}", "give it true or false"},
        {"{'$buffer' = 'a', offset = 9}, 1, {}", "the offset into 'a' is 9, but must be at most 8"},
        {"{'$texture' = 'a'}, 1, {}", "but is given a texture"}};
    for (const auto& [arguments, words] : refusals)
        EXPECT_THAT(errorOf(launchWith(arguments, {floats, scalar("size", I32), settings})), HasSubstr(words));
    EXPECT_THAT(errorOf(launchWith("'big + 2'", {scalar("x", I64)})), HasSubstr("overflows the 53 bits"));
}

TEST(Steps, AreCheckedBeforeAnyRuns) {
    const Refusal refusals[] = {
        {"kernel = 'idle'\nblock = 1", "a launch needs 'grid'"},
        {"kernel = 'idel'\ngrid = 1\nblock = 1", "w.toml:8: unknown kernel 'idel'\n  did you mean 'idle'?"},
        {"kernel = 'idle'\ngrid = 'n / 3'\nblock = 1", "use ceil() or floor()"},
        {"kernel = 'idle'\ngrid = [1, 65536]\nblock = 1", "w.toml:9: the grid's y is 65536, but must be at most 65535"},
        {"kernel = 'idle'\ngrid = 1\nblock = [64, 32]", "the block has 2048 threads"},
        {"kernel = 'idle'\nswap = ['a', 'b']", "one step has both 'kernel' and 'swap'"},
        {"kernal = 'idle'", "did you mean 'kernel'?"},
        {"repeat = 2", "the repeat has no steps"},
        {"repeat = -1\nsteps = []", "'repeat' is -1, but must be at least 0"},
        {"repeat = 1e12\nsteps = []", "must be at most 1000000"},
        {"repeat = 2\nindex = 'n'\nsteps = []", "'n' already names a param"},
        {"repeat = 2\nindex = 't'\nsteps = []\n[[steps]]\nrepeat = 't'", "unknown name 't'"},
        {"swap = ['a', 'count']", "'a' is f32 [2, 4] and 'count' is u32 [1]"},
        {"copy = {from = 'a', to = 'cuont'}", "unknown buffer 'cuont'\n  did you mean 'count'?"},
        {"fill = {buffer = 'count', value = -1}", "outside the range of u32"},
        {"read = {name = 'x', buffer = 'a', at = [0, 4]}", "the index into 'a' is 4, but must be at most 3"},
        {"read = {name = 'b', buffer = 'a'}", "'b' already names a buffer"}};
    for (const auto& [step, words] : refusals)
        EXPECT_THAT(errorOf(jobWith((buffers + "[[steps]]\n").append(step))), HasSubstr(words));
}

TEST(Limits, AreCheckedBeforeAnyDataIsMade) {
    // Making this buffer's data would be an error of its own.
    const std::string unread = "buffers.a = {type = 'f32', shape = [4], file = 'absent.npy'}\n";
    std::string buffers;
    for (const char name : std::string("bcdef"))
        buffers += std::string("buffers.") + name + " = {type = 'f32', shape = [1e9]}\n";
    const Refusal cases[] = {
        {"buffers.b = {type = 'f64', shape = [1e9]}",
         "w.toml:4: buffer 'b' of shape [1000000000] would take 7.451 GiB, and the limit is 4 GiB"},
        {buffers, "w.toml:8: the buffers together would take 18.63 GiB, and the limit is 16 GiB"},
        {"[[steps]]\nkernel = 'idle'\ngrid = 3e9\nblock = 1", "but must be at most 2147483647"},
        {"[[steps]]\nrepeat = 2000\nsteps = [{repeat = 2000, steps = [{kernel = 'idle', grid = 1, block = 1}]}]",
         "w.toml:5: the workload would run more than the limit of 1000000 steps"}};
    for (const auto& [text, words] : cases)
        EXPECT_THAT(errorOf(jobWith(unread + text)), HasSubstr(words));
}

} // namespace
} // namespace leeway::testing
