#include "tests/plugins/generated/generator.h"

#include "tests/trial.h"

#include <cmath>

namespace leeway::testing::generated {

const char* const library = R"(#define REAL float
#define MIX(a, b) (((a) + (b)) / 2)
typedef float real;
typedef double wide_real;
struct Pair {
    float low;
    int tag;
    double high;
    __device__ double span() const { return high - low; }
};
template <typename T> __device__ T third(T x) { return x / 3; }
template <typename T> __device__ void decay(T& x) { x /= 3; x += T(0.125); }
__host__ __device__ inline void blend(float& x, const float& y) { x += y; x *= 0.375f; }
static __device__ void shift(float* values, float in) { values[0] = values[1] / 3; *++values = in; }
inline __device__ float3 turned(float3 v) { return make_float3(v.y, v.z, v.x); }
inline __device__ void operator-=(float3& a, float b) { a.x -= b; a.y -= b; a.z -= b; }
)";

namespace {

using std::string;
using std::to_string;

struct Expression {
    string text;
    bool isDouble = false;
    std::function<Number(const Machine&)> of;
};

struct Place {
    string text;
    string variable;
    Cell cell;
    bool isConst = false;
};

Number single(double value) {
    return Number{value}.as(false);
}

Statement operator+(const Statement& first, const Statement& second) {
    return {first.text + second.text, [=](Machine& m) { first.run(m), second.run(m); }};
}

Statement only(const string& text) {
    return {text, [](Machine&) {}};
}

class Generator {
public:
    Generator(string name, Dice& dice, int& loopCount)
        : m_name(std::move(name)), m_dice(dice), m_loopCount(loopCount) {}

    Function generate() {
        const Cell given = add("given", "given", "", 0, false).cell;
        Statement body{"__device__ void " + m_name + "(const float* in, float* out, float given) {\n",
                       [=](Machine& m) { m.write(given, single(Trial::input(m.thread))); }};
        for (int i = 0; i < 3; ++i)
            body = body + declareScalars(i);
        body = body + declareArray();
        body = body + declareVector();
        body = body + declarePair();
        for (int i = 0; i < 12; ++i)
            body = body + statement("    ");
        for (const Place& place : m_places) {
            body.text += "    *out++ = " + place.text + ";\n";
            m_function.results.push_back(place.cell);
        }
        m_function.definition = body + only("}\n");
        return m_function;
    }

private:
    Place add(const string& text, const string& variable, const string& member, int element, bool isDouble) {
        return m_places.emplace_back(Place{text, variable, {m_name + "." + variable + member, element, isDouble}});
    }

    static Statement set(const string& text, const std::vector<Cell>& cells, const std::vector<Expression>& values) {
        return {text, [=](Machine& m) {
                    std::vector<Number> numbers;
                    std::ranges::transform(values, std::back_inserter(numbers), [&](const auto& e) { return e.of(m); });
                    for (std::size_t i = 0; i < cells.size(); ++i)
                        m.write(cells[i], numbers[i]);
                }};
    }

    Statement declareScalars(int group) {
        const auto type = m_dice.among<string>({"float", "const float", "REAL", "real", "double", "wide_real"});
        Statement all = only("    " + type + " ");
        for (int i = 0, count = 1 + m_dice.below(3); i < count; ++i) {
            const string name = string(1, static_cast<char>('a' + group)) + to_string(i);
            const Expression value = expression(1);
            const Cell cell = add(name, name, "", 0, type == "double" || type == "wide_real").cell;
            m_places.back().isConst = type.starts_with("const");
            all =
                all + set((i == 0 ? "" : m_dice.among<string>({", ", ",", ",\n        "})) + name + " = " + value.text,
                          {cell}, {value});
        }
        return all + only(m_dice.among<string>({";\n", "; // caf\xE9\n"}));
    }

    std::vector<Expression> singles(int count, string& text) {
        std::vector<Expression> values;
        for (int i = 0; i < count; ++i) {
            values.push_back(converted(expression(1), false));
            text += (i == 0 ? "" : ", ") + values.back().text;
        }
        return values;
    }

    Statement declareArray() {
        string list;
        const std::vector<Expression> values = singles(3, list);
        for (int i = 0; i < 3; ++i)
            m_array.push_back(add("list[" + to_string(i) + "]", "list", "", i, false).cell);
        return set("    " + m_dice.among<string>({"float list[3]", "real list[]"}) + " = {" + list + "};\n", m_array,
                   values);
    }

    Statement declareVector() {
        string list;
        const std::vector<Expression> values = singles(3, list);
        for (const string member : {".x", ".y", ".z"})
            m_vector.push_back(add("v" + member, "v", member, 0, false).cell);
        const auto text = m_dice.among<string>({" = make_float3(" + list + ")", " = {" + list + "}", "{" + list + "}"});
        return set("    float3 v" + text + ";\n", m_vector, values);
    }

    Statement declarePair() {
        const Expression low = converted(expression(1), false);
        const Expression high = expression(1);
        m_pair = {add("pair.low", "pair", ".low", 0, false).cell, add("pair.high", "pair", ".high", 0, true).cell};
        return set("    Pair pair = {" + low.text + ", 7, " + high.text + "};\n", m_pair, {low, high});
    }

    static Expression converted(const Expression& e, bool isDouble) {
        if (e.isDouble == isDouble)
            return e;
        return {(isDouble ? "double(" : "float(") + e.text + ")", isDouble,
                [=](const Machine& m) { return e.of(m).as(isDouble); }};
    }

    Place place(const std::function<bool(const Place&)>& wanted) {
        std::vector<Place> places;
        std::ranges::copy_if(m_places, std::back_inserter(places), wanted);
        return m_dice.among(places);
    }

    Expression leaf() {
        const int at = m_dice.below(8);
        if (m_dice.below(3) == 0 || m_places.size() < 2) {
            const bool moves = !m_counters.empty();
            return {"in[" + to_string(at) + (moves ? " + " + m_counters.back() : "") + "]", false,
                    [=](const Machine& m) {
                        const int index = inputsPerThread * m.thread + at + (moves ? m.counters.back() : 0);
                        return Number{Trial::input(index), false, m.math};
                    }};
        }
        if (at == 0 && !m_pair.empty() && m_hidden != "pair")
            return {"pair.span()", true,
                    [pair = m_pair](const Machine& m) { return m.read(pair[1]) - m.read(pair[0]); }};
        const Place read = place([&](const Place& one) { return one.variable != m_hidden; });
        return {read.text, read.cell.isDouble, [=](const Machine& m) { return m.read(read.cell); }};
    }

    /// None is larger than its operands, so that f16 seldom overflows.
    Expression expression(int depth) {
        if (depth == 0)
            return leaf();
        Expression a = expression(depth - 1);
        const Expression b = expression(depth - 1);
        const bool isDouble = a.isDouble || b.isDouble;
        const auto both = [=](const string& text, auto combine) {
            return Expression{text, isDouble, [=](const Machine& m) { return combine(a.of(m), b.of(m)).as(isDouble); }};
        };
        switch (m_dice.below(7)) {
        case 0:
            return both("MIX(" + a.text + ", " + b.text + ")", [](Number x, Number y) { return (x + y) / single(2); });
        case 1:
            return both("max(" + a.text + ", " + b.text + ")",
                        [](Number x, Number y) { return (x.operand().value > y.operand().value ? x : y).operand(); });
        case 2:
            return both("(" + a.text + " < " + b.text + " ? " + a.text + " : " + b.text + ")",
                        [](Number x, Number y) { return (x.operand().value < y.operand().value ? x : y).operand(); });
        case 3:
            return both("(" + a.text + " * 0.3f - " + b.text + " / 7)",
                        [](Number x, Number y) { return x * single(0.3) - y / single(7); });
        case 4: return {"third(" + a.text + ")", a.isDouble, [=](const Machine& m) { return a.of(m) / single(3); }};
        case 5: return {"(" + a.text + " * 0.7)", true, [=](const Machine& m) { return a.of(m) * Number{0.7, true}; }};
        default: return a;
        }
    }

    Statement onNumber() {
        const Place to = place([](const Place& one) { return !one.isConst; });
        const Cell cell = to.cell;
        const Expression e = expression(m_dice.below(3));
        const auto update = [=](const string& text, auto... steps) {
            return Statement{text, [=](Machine& m) {
                                 const Number operand = e.of(m);
                                 (m.write(cell, steps(m.read(cell), operand)), ...);
                             }};
        };
        const auto plus = [](Number x, Number y) { return x + y; };
        const auto times = [](double by) { return [=](Number x, Number) { return x * single(by); }; };
        const bool mentionsIt = e.text.find(to.variable) != string::npos;
        switch (m_dice.below(8)) {
        case 0: return update(to.text + " += " + e.text + ";", plus);
        case 1: return update(to.text + " *= 0.9f;", times(0.9));
        case 2: return update(to.text + "--;", [](Number x, Number) { return x - single(1); });
        case 3:
            return update(
                "decay(" + to.text + ");", [](Number x, Number) { return x / single(3); },
                [](Number x, Number) { return x + single(0.125); });
        case 4:
            if (cell.isDouble || mentionsIt)
                break;
            return update(
                "blend(" + to.text + ", " + e.text + ");", [](Number x, Number y) { return x + y.as(false); },
                times(0.375));
        case 5:
            if (to.variable != "list" && to.variable != "v")
                return update("{ " + string(cell.isDouble ? "double" : m_dice.among<string>({"float", "auto"})) +
                                  "& same = " + to.text + "; same += " + e.text + "; same *= 0.5f; }",
                              plus, times(0.5));
            break;
        default: break;
        }
        return update(to.text + " = " + e.text + ";", [](Number, Number y) { return y; });
    }

    Statement onCompound() {
        const std::vector<Cell> v = m_vector;
        const std::vector<Cell> list = m_array;
        const auto of = [](const Cell& cell) {
            return Expression{"", false, [=](const Machine& m) { return m.read(cell); }};
        };
        const Expression e = converted(expression(1), false);
        switch (m_dice.below(4)) {
        case 0: return set("v = turned(v);", v, {of(v[1]), of(v[2]), of(v[0])});
        case 1:
            return {"v -= " + e.text + ";", [=](Machine& m) {
                        const Number by = e.of(m);
                        for (const Cell& cell : v)
                            m.write(cell, m.read(cell) - by);
                    }};
        case 2: return set("{ float *at = list + 1; at[1] = " + e.text + "; }", {list[2]}, {e});
        default:
            const int at = m_dice.below(2);
            const Expression next{"", false, [=](const Machine& m) { return m.read(list[at + 1]) / single(3); }};
            return set("shift(" + string(at == 0 ? "list" : "&list[1]") + ", " + e.text + ");",
                       {list[at], list[at + 1]}, {next, e});
        }
    }

    Statement loop(const string& indent) {
        const LoopNote note{m_loopCount++, m_dice.below(2) == 0};
        m_function.loops.push_back(note);
        const string i = "i" + to_string(note.number);
        const int trips = m_dice.below(8);
        const int step = m_dice.among<int>({1, 1, 2, -1});
        const int first = step < 0 ? trips - 1 : m_dice.below(3);
        const string header =
            indent + "for (int " + i + " = " + to_string(first) + "; " + i +
            (step < 0 ? " >= 0; --" + i
                      : " < " + to_string(first + trips * step) + "; " + i + " += " + to_string(step)) +
            ")";
        const Place sum = place([](const Place& one) { return !one.isConst && one.variable != "list"; });

        m_counters.push_back(i);
        Statement body;
        if (note.isSum) {
            m_hidden = sum.variable;
            const Expression term = expression(1);
            m_hidden.clear();
            body = {"\n" + indent + "    " + sum.text + " += " + term.text + ";\n",
                    [=](Machine& m) { m.write(sum.cell, m.read(sum.cell) + term.of(m)); }};
        } else {
            body = only(" {\n") + statement(indent + "    ");
            body = body + statement(indent + "    ") + only(indent + "}\n");
        }
        m_counters.pop_back();

        return {
            m_dice.among<string>({"", "#pragma unroll\n", "#pragma unroll 1\n"}) + header + body.text, [=](Machine& m) {
                const Skipping skipping = m.loops[note.number];
                const std::vector<int> kept = skipping.keptOf(trips);
                const Number before = m.read(sum.cell).wide();
                for (const int iteration : kept) {
                    m.counters.push_back(first + iteration * step);
                    body.run(m);
                    m.counters.pop_back();
                }
                if (skipping.rescales && std::cmp_less(kept.size(), trips)) {
                    const Number factor = single(trips).as(before.isDouble) / single(static_cast<double>(kept.size()));
                    m.write(sum.cell, before + (m.read(sum.cell).wide() - before) * factor);
                }
            }};
    }

    Statement statement(const string& indent) {
        const int kind = m_dice.below(10);
        if (kind < 3 && m_counters.size() < 2)
            return loop(indent);
        const Statement simple = kind < 8 ? onNumber() : onCompound();
        if (m_dice.below(5) > 0)
            return only(indent) + simple + only("\n");
        const Expression test = leaf();
        return {indent + "if (" + test.text + " > 3) " + simple.text + "\n", [=](Machine& m) {
                    if (test.of(m).operand().value > 3)
                        simple.run(m);
                }};
    }

    string m_name;
    Dice& m_dice;
    int& m_loopCount;
    Function m_function;
    std::vector<Place> m_places;
    std::vector<Cell> m_array;
    std::vector<Cell> m_vector;
    std::vector<Cell> m_pair;
    std::vector<string> m_counters;
    string m_hidden; ///< A variable that expressions must not read.
};

} // namespace

Function generateFunction(const std::string& name, Dice& dice, int& loopCount) {
    return Generator(name, dice, loopCount).generate();
}

} // namespace leeway::testing::generated
