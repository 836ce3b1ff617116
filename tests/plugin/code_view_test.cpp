// What the installed header says of the syntax tree. Plugins rely on it, however the inner model changes.

#include "core/plugin/outside_technique.h"
#include "tests/trial.h"

#include <fmt/format.h>

namespace leeway::testing {
namespace {

/// A node as `Kind'text:Access=constant(children)`, with a variable's name in place of the text.
std::string outlineOf(const plugin::Node& node) {
    constexpr std::array kinds{"Other",  "Empty",       "Block",   "Declarations", "Declare", "If",    "Loop",
                               "Return", "Jump",        "Literal", "Name",         "BuiltIn", "Unary", "Binary",
                               "Assign", "Conditional", "Cast",    "Subscript",    "Member",  "Call"};
    constexpr std::array accesses{"", ":Read", ":Write", ":Update", ":Escape"};
    const std::string text = node.variable ? node.variable->name + node.text : node.text;
    std::vector<std::string> children;
    for (const plugin::Node* child : node.children) {
        EXPECT_EQ(child->parent, &node);
        children.push_back(outlineOf(*child));
    }
    return kinds.at(static_cast<std::size_t>(node.kind)) + (text.empty() ? "" : "'" + text) +
           accesses.at(static_cast<std::size_t>(node.access)) +
           (node.constant ? fmt::format("={}", *node.constant) : "") +
           (children.empty() ? "" : fmt::format("({})", fmt::join(children, " ")));
}

class Reader : public plugin::Technique {
public:
    [[nodiscard]] std::string name() const override { return "reader"; }
    [[nodiscard]] std::string summary() const override { return "Shows a site to a test."; }
    [[nodiscard]] std::vector<plugin::Option> options() const override { return {}; }
    [[nodiscard]] bool dealsWith(plugin::Site::Kind) const override { return true; }
    [[nodiscard]] std::variant<plugin::Offer, plugin::Declined> offer(const plugin::Site&) const override {
        return plugin::Offer{};
    }
    [[nodiscard]] std::variant<plugin::Change, plugin::Declined> rewrite(const plugin::Site& site,
                                                                         const plugin::Settings&) const override {
        read(site);
        return plugin::Declined{"it has been read"};
    }

    std::function<void(const plugin::Site&)> read;
};

void readSite(const std::string& source, const std::string& id, decltype(Reader::read) read) {
    const Trial trial(source);
    const auto reader = std::make_shared<Reader>();
    reader->read = std::move(read);
    Environment environment = emulatorEnvironment();
    environment.techniques.push_back(must(adoptTechnique(reader, "")));
    const Explorer explorer = must(Explorer::open(trial.workload(), {}, environment));
    EXPECT_THAT(errorOf(explorer.resolve({{"reader", {id}}})), ::testing::HasSubstr("it has been read"));
}

TEST(PluginsView, HasEachKindOfNodeAsTheHeaderSays) {
    const std::vector<std::pair<std::string, std::string>> statements{
        {"float a[2], b = n;", "Declarations(Declare'a Declare'b(Cast(Name'n:Read)))"},
        {"Pair p;", ""},
        {";", "Empty"},
        {"a[1] = (-b);", "Assign'=(Subscript:Write(Name'a Literal=1) Unary'-(Name'b:Read))"},
        {"p.first += *in;", "Assign'+=(Member'first:Update(Name'p) Unary'*:Read(Name'in:Read))"},
        {"n++;", "Assign'++(Name'n:Update)"},
        {"b = n < 2 ? b : 0.5f;",
         "Assign'=(Name'b:Write Conditional(Binary'<(Name'n:Read Literal=2) Name'b:Read Literal=0.5))"},
        {"if (n == Three) return;", "If(Binary'==(Name'n:Read Literal=3) Return Empty)"},
        {"for (;;) break;", "Loop'for(Empty Empty Empty Jump'break)"},
        {"do continue; while (n < 0);", "Loop'do(Empty Binary'<(Name'n:Read Literal=0) Empty Jump'continue)"},
        {"b = std::sqrt(b);", "Assign'=(Name'b:Write Call'sqrt(Name'b:Read))"},
        {"p.give(b);", ""},
        {"out = &b;", "Assign'=(Name'out:Write Unary'&(Name'b:Escape))"},
        {"switch (n) { case 1: break; }", "Other(Name'n:Read Block(Other(Jump'break)))"}};
    std::string source = "#include <cmath>\nenum : int { Three = 3 };\n"
                         "struct Pair { float first; __device__ void give(float& to) const { to = first; } };\n"
                         "__global__ void k(const float* in, float* out, int n) {\n";
    for (const auto& [code, outline] : statements)
        source += code + '\n';
    readSite(source + "}", "k", [&](const plugin::Site& site) {
        const std::vector<const plugin::Node*>& nodes = site.nodes.front()->children;
        ASSERT_EQ(nodes.size(), statements.size());
        for (std::size_t i = 0; i < nodes.size(); ++i) {
            EXPECT_EQ(nodes[i]->line, 5 + i);
            if (!statements[i].second.empty()) {
                EXPECT_EQ(outlineOf(*nodes[i]), statements[i].second);
            }
        }
        EXPECT_TRUE(nodes[5]->isPostfix);
        EXPECT_TRUE(nodes[10]->children[1]->callsLibrary);
        const plugin::Node& method = *nodes[11];
        ASSERT_TRUE(method.callee);
        EXPECT_EQ(method.callee->name, "Pair::give");
        EXPECT_TRUE(method.callee->parameters.at(0)->isReference);
        EXPECT_EQ(method.children.at(0)->code, "p");
        EXPECT_EQ(outlineOf(*method.children.at(1)), "Name'b:Escape");
    });
}

TEST(PluginsView, HasEachInstanceWithItsOwnTypes) {
    const std::string source = R"(#include <cuda_bf16.h>
#include <cuda_fp16.h>
namespace my { template <typename T> __device__ float wide(T x) { return float(x) / 2; } }
__global__ void k(const float* in, float* out, int n) {
    using my::wide;
    *out = wide<bool>(n) + wide<signed char>(n) + wide<unsigned char>(n) + wide<short>(n) + wide<unsigned short>(n) +
           wide(n) + wide<unsigned>(n) + wide<long>(n) + wide<unsigned long>(n) + wide<__half>(*in) +
           wide<__nv_bfloat16>(*in) + wide(*in) + wide<double>(n);
})";
    readSite(source, "wide", [](const plugin::Site& site) {
        using enum plugin::Type;
        std::vector<plugin::Type> types;
        for (const plugin::Function* function : site.functions) {
            EXPECT_EQ(function->name, "my::wide");
            EXPECT_THAT(std::string(function->head), ::testing::EndsWith("float wide(T x) "));
            EXPECT_EQ(function->body->code, "{ return float(x) / 2; }");
            EXPECT_EQ(function->result, F32);
            types.push_back(function->parameters.at(0)->type);
        }
        EXPECT_THAT(types,
                    ::testing::UnorderedElementsAre(Bool, I8, U8, I16, U16, I32, U32, I64, U64, F16, BF16, F32, F64));
    });
}

TEST(PluginsView, SaysWhereAVariableLives) {
    const std::string source = R"(__device__ float global;
__constant__ float constant;
__global__ void k(const float* in, float* out, int n) {
    __shared__ float shared;
    static float kept;
    float local = *in;
    shared = local;
    *out = global + constant + shared + kept + threadIdx.x;
})";
    readSite(source, "k", [](const plugin::Site& site) {
        using enum plugin::Variable::Storage;
        std::map<std::string, plugin::Variable::Storage> places;
        std::string builtIns;
        for (std::vector left = site.nodes; !left.empty();) {
            const plugin::Node& node = *left.back();
            left.pop_back();
            left.insert(left.end(), node.children.begin(), node.children.end());
            if (node.variable)
                places[node.variable->name] = node.variable->storage;
            if (node.kind == plugin::Node::Kind::BuiltIn)
                builtIns += node.text;
        }
        const decltype(places) expected{{"global", Global}, {"constant", Constant}, {"shared", Shared},
                                        {"kept", Global},   {"local", Local},       {"in", Parameter},
                                        {"out", Parameter}};
        EXPECT_EQ(places, expected);
        EXPECT_EQ(builtIns, "threadIdx.x");
    });
}

} // namespace
} // namespace leeway::testing
