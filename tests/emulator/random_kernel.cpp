#include "tests/emulator/random_kernel.h"

#include "tests/emulator/jobs.h"

#include <fmt/format.h>

#include <random>

namespace leeway::testing {
namespace {

constexpr int integers = 8;
constexpr int floats = 4;
constexpr int words = 4096; ///< In each global or shared array. Indices count from its middle.

class Writer {
public:
    explicit Writer(std::uint32_t seed) : m_random(seed) {}

    int below(std::size_t bound) { return static_cast<int>(m_random() % bound); }

    template <typename T = const char*>
    T oneOf(std::initializer_list<T> choices) {
        return choices.begin()[below(choices.size())];
    }

    std::string kernel() {
        line(".entry k(.param .u64 out, .param .u64 data, .param .u32 n) {{ .reg .pred p; .reg .b16 h;");
        line(".reg .b32 r<{}>, f<{}>, c<4>, t, i, v<4>; .reg .b64 a, o, w;", integers, floats);
        line(".shared .align 16 .b32 tile[{}]; .local .align 16 .b32 own[64];", words);
        line("mov.u32 t, %tid.y; mov.u32 i, %ntid.x; mov.u32 v0, %tid.x; mad.lo.s32 t, t, i, v0;");
        for (int index = 0; index < integers; ++index)
            line("mov.u32 r{}, {};", index,
                 oneOf({"t", "t", "%tid.x", "%tid.y", "%ctaid.x", "%laneid", "%ntid.x", "3"}));
        line("ld.param.u32 r0, [n];");
        for (int index = 0; index < floats; ++index)
            line("cvt.rn.f32.s32 f{}, r{};", index, index);
        statements(6 + below(14), 0, true);
        line("mov.u32 i, %ctaid.x; mad.lo.s32 i, i, 128, t; ld.param.u64 o, [out]; mad.wide.u32 o, i, 64, o;");
        // Some values go unused, so that they are dead where lanes wait.
        for (int index = below(integers); index < integers; ++index)
            line("st.global.b32 [o + {}], r{};", 4 * index, index);
        for (int index = below(floats); index < floats; ++index)
            line("st.global.b32 [o + {}], f{};", 4 * (integers + index), index);
        return m_text + "}";
    }

private:
    template <typename... Parts>
    void line(fmt::format_string<Parts...> format, Parts&&... parts) {
        m_text += fmt::format(format, std::forward<Parts>(parts)...) + "\n";
    }
    /// Replaces each R with an integer register, each F with a float and each N with an integer register or a number.
    /// They are drawn from left to right, which C++ does not promise for a function's arguments.
    void fill(std::string_view text) {
        for (const char c : text)
            m_text += c == 'F'                                  ? fmt::format("f{}", below(floats))
                      : c == 'R' || (c == 'N' && below(3) == 0) ? fmt::format("r{}", below(integers))
                      : c == 'N' ? oneOf({"0", "1", "2", "3", "4", "7", "8", "16", "31", "32", "40", "-1", "-4", "-33",
                                          "0x7ffffff0"})
                                 : std::string(1, c);
        m_text += '\n';
    }

    void statements(int count, int depth, bool isTogether) {
        while (count-- > 0) {
            const int kind = below(depth < 3 ? 20 : 16);
            if (kind < 7)
                integerOp();
            else if (kind < 9)
                floatOp();
            else if (kind < 14)
                access();
            else if (kind < 16)
                meeting(isTogether);
            else if (kind < 18)
                branch(depth);
            else
                loop(depth, isTogether);
        }
    }

    void condition() {
        fill(oneOf({"setp.lt.s32 p, R, N;", "setp.gt.u32 p, R, N;", "setp.ne.s32 p, R, N;", "setp.lt.u32 p, t, N;",
                    "setp.ltu.f32 p, F, F;", "and.b32 i, R, 1; setp.eq.s32 p, i, 0;"}));
    }

    void integerOp() {
        if (below(6) == 0) {
            condition();
            return fill(oneOf({"selp.b32 R, R, N, p;", "@p add.s32 R, R, N;", "@!p mov.b32 R, N;"}));
        }
        if (below(8) == 0)
            return fill(
                oneOf({"mul.wide.s32 w, R, N; shr.s64 w, w, 2; cvt.u32.u64 R, w;", "mad.lo.s32 R, R, 4, R;",
                       "cvt.u64.u32 w, R; add.s64 w, w, -5; mov.b64 {R, i}, w;", "not.b32 R, R;", "mov.b32 R, t;"}));
        m_text += oneOf({"add.s32", "add.s32", "add.s32", "sub.s32", "mul.lo.s32", "and.b32", "or.b32", "xor.b32",
                         "shl.b32", "shr.s32", "shr.u32", "min.s32", "max.s32", "min.u32", "max.u32", "div.s32",
                         "rem.u32", "mul.hi.s32"});
        fill(" R, R, N;");
    }

    void floatOp() {
        fill(oneOf({"add.f32 F, F, F;", "fma.rn.f32 F, F, F, F;", "div.rn.f32 F, F, F;", "neg.f32 F, F;",
                    "sqrt.rn.f32 F, F;", "max.f32 F, F, F;", "mul.rz.f32 F, F, F;", "mov.b32 F, R;",
                    "cvt.rzi.s32.f32 R, F;", "sin.approx.f32 F, F;",
                    "cvt.f64.f32 w, F; add.f64 w, w, w; cvt.rn.f32.f64 F, w;", "ex2.approx.ftz.f32 F, F;"}));
    }

    void access() {
        const std::string_view space =
            oneOf({".global", ".global", ".shared", ".shared", ".local", "", ".volatile.shared"});
        const int size = oneOf({4, 4, 4, 1, 2, 8, 16});
        if (space == ".local")
            fill("and.b32 i, R, 3;");
        else
            fill(below(60) == 0
                     ? "mov.b32 i, R;"
                     : oneOf({"and.b32 i, R, 127;", "min.s32 i, R, 100; max.s32 i, i, -100;", "mov.b32 i, t;",
                              "sub.s32 i, 9, t;", "shr.u32 i, t, 2;", "mov.b32 i, c0;", "add.s32 i, t, c1;"}));
        line("{}", space == ".local"            ? "mov.u64 a, own;"
                   : space.ends_with(".shared") ? "mov.u64 a, tile;"
                   : space.empty() && below(2)  ? "cvta.shared.u64 a, tile;"
                                                : "ld.param.u64 a, [data];");
        line("mad.wide.s32 a, i, {}, a;", size * (space == ".local" ? 1 : oneOf({1, 1, 1, 2, 3})));
        for (int count = 1 + below(3); count-- > 0;) {
            const std::string at = fmt::format("[a + {}]", space == ".local" ? 0 : 2 * words + size * below(40));
            const char* type = size == 1   ? ".s8"
                               : size == 2 ? ".u16"
                               : size == 4 ? ".b32"
                               : size == 8 ? ".v2.b32"
                                           : ".v4.b32";
            const char* values = size == 16 ? "{R, F, v0, v1}" : size == 8 ? "{R, F}" : "R";
            if (size == 4 && space == ".global" && below(5) == 0)
                fill(fmt::format(fmt::runtime(oneOf({"red.global.add.u32 {}, R;", "atom.global.add.u32 R, {}, 1;"})),
                                 at));
            else if (below(2))
                fill(fmt::format("ld{}{} {}, {};", space, type, values, at));
            else
                fill(fmt::format("st{}{} {}, {};", space, type, at, values));
        }
    }

    void meeting(bool isTogether) {
        if (below(8) == 0) {
            condition();
            return fill("@p exit;");
        }
        if (isTogether && below(2))
            return fill(below(6) ? "bar.sync 0;" : "setp.lt.s32 p, R, N; bar.red.popc.u32 R, 0, p;");
        m_text += isTogether ? "mov.b32 i, -1;" : "activemask.b32 i;";
        fill(oneOf({"shfl.sync.down.b32 R, R, N, 31, i;", "shfl.sync.bfly.b32 F, F, N, 31, i;",
                    "shfl.sync.idx.b32 R, R, N, 31, i;", "setp.lt.s32 p, R, N; vote.sync.ballot.b32 R, p, i;"}));
    }

    void branch(int depth) {
        const int label = m_labels++;
        condition();
        line("@p bra else{};", label);
        statements(1 + below(4), depth + 1, false);
        if (!m_loops.empty() && below(4) == 0)
            line("bra {}{};", below(2) ? "break" : "next", m_loops.back());
        else
            line("bra join{};", label);
        line("else{}:", label);
        statements(below(3), depth + 1, false);
        line("join{}:", label);
    }

    void loop(int depth, bool isTogether) {
        const int label = m_labels++;
        const bool isUniform = below(2);
        const std::size_t before = m_text.size();
        line("{} c{}, {};", isUniform ? "mov.b32" : "and.b32", depth,
             isUniform ? "0" : oneOf({"t, 3", "r1, 7", "t, 32"}));
        line("loop{}:", label);
        // A loop whose lanes must stay together has no break.
        const bool staysTogether = isTogether && isUniform && before % 2;
        const std::vector<int> outer = m_loops;
        m_loops.assign(staysTogether ? 0 : 1, label);
        statements(1 + below(5), depth + 1, staysTogether);
        m_loops = outer;
        line("next{0}: add.s32 c{1}, c{1}, 1; setp.lt.s32 p, c{1}, {2}; @p bra loop{0}; break{0}:", label, depth,
             2 + below(6));
    }

    std::mt19937 m_random;
    std::string m_text;
    int m_labels = 0;
    std::vector<int> m_loops; ///< The one that a branch may leave.
};

} // namespace

Job randomKernelJob(std::uint32_t seed) {
    Writer writer(seed);
    Job job{ptxCode(writer.kernel())};
    // With many, the JIT learns from the first blocks and compiles again.
    const std::uint32_t blocks = seed % 3 == 0 ? 80 : 3;
    const Argument out = addBuffer(job, "out", ScalarType::I32, blocks * 128 * 16);
    const Argument data = addBuffer(job, "data", randomFloats(words));
    const auto block = writer.oneOf<Dim3>({{32}, {64}, {128}, {16, 4}, {32, 2}, {8, 8}, {48}, {20, 3}, {7}});
    // The second launch finds a parameter changed, or not.
    for (const int n : {5, 5 + writer.below(2)})
        addLaunch(job, "k", {blocks}, block, {out, data, byValue(n)});
    return job;
}

} // namespace leeway::testing
