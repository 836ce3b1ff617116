#include "lookup_table.h"

#include "evaluator.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstdlib>
#include <iomanip>
#include <limits>
#include <sstream>

namespace lookup {

using namespace leeway::plugin;

namespace {

struct Layout {
    int size = 0;
    double from = 0;
    double to = 0;
    bool isLinear = true;

    [[nodiscard]] double argumentAt(double index) const { return from + (to - from) * index / (size - 1); }
};

std::string shortText(double value) {
    std::ostringstream text;
    text << value;
    return text.str();
}

/// As a literal of the type, which reads back as the same value.
std::string literal(double value, Type type) {
    std::ostringstream text;
    text << std::scientific << std::setprecision(type == Type::F32 ? 8 : 16) << value << (type == Type::F32 ? "f" : "");
    return text.str();
}

/// Whether the type holds the value. It does not hold NaN.
bool fits(double value, Type type) {
    return std::abs(value) <= (type == Type::F32 ? std::numeric_limits<float>::max() : 1e308);
}

std::optional<Declined> obstacleOf(const Site& site) {
    if (site.functions.size() > 1)
        return Declined{"it is a template with several instances, and each would need a table of its own"};
    const Function& function = *site.functions.front();
    const Variable* parameter = function.parameters.size() == 1 ? function.parameters.front() : nullptr;
    if (!parameter || parameter->type != function.result || parameter->isReference ||
        (function.result != Type::F32 && function.result != Type::F64))
        return Declined{"a table needs a function from one float to a float, or from one double to a double"};
    if (parameter->name.empty())
        return Declined{"it does not use its argument"};
    if (function.head.find("constexpr") != std::string_view::npos)
        return Declined{"it is constexpr"};
    if (!function.body->code.starts_with('{'))
        return Declined{"a macro spells its body"};
    return findObstacle(function);
}

std::variant<std::vector<double>, Declined> tabulate(const Function& function, const Layout& layout) {
    const Type type = function.result;
    if (!(layout.from < layout.to))
        return Declined{"'from' must be below 'to'"};
    // The index is worked out in the function's own type, whose numbers must tell the entries apart.
    const double step = (layout.to - layout.from) / (layout.size - 1);
    const double reach = std::max(std::abs(layout.from), std::abs(layout.to));
    if (!fits(2 * reach, type) || !fits(1 / step, type) || step < reach * (type == Type::F32 ? 0x1p-22 : 0x1p-51))
        return Declined{"its type cannot tell " + std::to_string(layout.size) + " places in that range apart"};
    std::vector<double> values;
    for (int i = 0; i < layout.size; ++i)
        if (!fits(values.emplace_back(evaluate(function, layout.argumentAt(i))), type))
            return Declined{"it has no finite value at " + shortText(layout.argumentAt(i)) +
                            ", so leave that out with 'from' and 'to'"};
    return values;
}

/// The largest error halfway between two entries, as a share of the largest entry.
double errorOf(const Function& function, const Layout& layout, const std::vector<double>& values) {
    double error = 0;
    double largest = std::abs(values.back());
    for (std::size_t i = 0; i + 1 < values.size(); ++i) {
        const double read = layout.isLinear ? (values[i] + values[i + 1]) / 2 : values[i + 1];
        error = std::max(error, std::abs(evaluate(function, layout.argumentAt(static_cast<double>(i) + 0.5)) - read));
        largest = std::max(largest, std::abs(values[i]));
    }
    return largest > 0 ? std::min(error / largest, 1.0) : 0;
}

std::string headerText(const std::string& name, const Function& function, const Layout& layout,
                       const std::vector<double>& values) {
    const Type type = function.result;
    const char* real = type == Type::F32 ? "float" : "double";
    std::ostringstream text;
    text << "// " << function.name << " at " << layout.size << " even steps from " << layout.from << " to " << layout.to
         << ". If the function changes, make the table again.\n"
         << "#ifndef " << name << "_cuh\n#define " << name << "_cuh\n\n"
         << "#ifdef __CUDACC__\n__host__ __device__\n#endif\n"
         << "inline " << real << ' ' << name << '(' << real << " x) {\n"
         << "    static const " << real << " table[" << layout.size << "] = {";
    for (std::size_t i = 0; i < values.size(); ++i)
        text << (i % 4 == 0 ? "\n        " : " ") << literal(values[i], type) << ',';
    text << "\n    };\n    const " << real << " at = (x - " << literal(layout.from, type) << ") * "
         << literal((layout.size - 1) / (layout.to - layout.from), type) << ";\n";
    const int last = layout.size - (layout.isLinear ? 2 : 1);
    text << "    const int near = int(at" << (layout.isLinear ? "" : " + 0.5f") << ");\n"
         << "    const int i = near < " << last << " ? near : " << last << ";\n"
         << "    return table[i]" << (layout.isLinear ? " + (at - i) * (table[i + 1] - table[i])" : "") << ";\n"
         << "}\n\n#endif\n";
    return text.str();
}

class LookupTable : public Technique {
public:
    [[nodiscard]] std::string name() const override { return "lookup-table"; }

    [[nodiscard]] std::string summary() const override {
        return "Reads a pure function of one number from a table. Outside the table's range it is computed as before.";
    }

    [[nodiscard]] std::vector<Option> options() const override {
        return {{"size", "the number of entries", Option::WholeNumber{2, 8192}, "256"},
                {"from", "the least argument in the table", Option::RealNumber{}, "0"},
                {"to", "the greatest argument in the table", Option::RealNumber{}, "1"},
                {"read", "between two entries, a line through them, or the nearer", Option::Word{{"linear", "nearest"}},
                 "linear"}};
    }

    [[nodiscard]] bool dealsWith(Site::Kind kind) const override { return kind == Site::Kind::Helper; }

    [[nodiscard]] std::variant<Offer, Declined> offer(const Site& site) const override {
        if (std::optional<Declined> obstacle = obstacleOf(site))
            return *obstacle;
        // The source does not say which arguments occur, so the search gets the usual ranges to try.
        Offer offer;
        for (const auto& [size, isLinear] : {std::pair{256, true}, {1024, false}, {32, true}})
            for (const auto& [from, to] : {std::pair{0.0, 1.0}, {-1.0, 1.0}, {-8.0, 8.0}}) {
                const Layout layout{size, from, to, isLinear};
                const auto table = tabulate(*site.functions.front(), layout);
                if (const auto* values = std::get_if<std::vector<double>>(&table))
                    offer.proposals.push_back({.settings = {{"size", std::to_string(size)},
                                                            {"from", shortText(from)},
                                                            {"to", shortText(to)},
                                                            {"read", isLinear ? "linear" : "nearest"}},
                                               .speedup = 1.5,
                                               .error = errorOf(*site.functions.front(), layout, *values)});
            }
        return offer;
    }

    [[nodiscard]] std::variant<Change, Declined> rewrite(const Site& site, const Settings& settings) const override {
        const Function& function = *site.functions.front();
        const Layout layout{std::stoi(settings.at("size")), std::strtod(settings.at("from").c_str(), nullptr),
                            std::strtod(settings.at("to").c_str(), nullptr), settings.at("read") == "linear"};
        const auto table = tabulate(function, layout);
        if (const auto* refusal = std::get_if<Declined>(&table))
            return *refusal;
        const auto& values = std::get<std::vector<double>>(table);

        std::string name = "lookup_" + site.id;
        std::ranges::replace_if(name, [](unsigned char c) { return !std::isalnum(c); }, '_');
        const std::string& x = function.parameters.front()->name;
        const std::string shortCut = "if (" + x + " >= " + literal(layout.from, function.result) + " && " + x +
                                     " <= " + literal(layout.to, function.result) + ") return " + name + "(" + x + ");";
        return Change{.rewrites = {BeginBlock{function.body, shortCut}},
                      .headers = {{name + ".cuh", headerText(name, function, layout, values)}}};
    }
};

} // namespace

std::shared_ptr<const Technique> makeLookupTable() {
    return std::make_shared<LookupTable>();
}

} // namespace lookup
