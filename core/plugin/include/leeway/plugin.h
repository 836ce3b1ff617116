#pragma once

// All that a technique or a metric needs when it is built outside Leeway. A plugin links nothing of Leeway's.
//
// Later releases keep these names and their meanings. They may add enumerators, alternatives at the end of a variant,
// members at the end of a struct, and methods that have a default. What is Other today may then get an enumerator of
// its own, so treat one that you do not know as Other, and name a struct's members in place of unpacking it.
//
// A plugin's method may throw: that fails the one question, and not Leeway.

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

/// It rises with every change to the declarations below. Leeway loads only the plugins that have its own.
#define LEEWAY_PLUGIN_INTERFACE "1"

namespace leeway::plugin {

// The device code, as a technique reads it. It is valid during the call that gives it.

/// A reference has the type of what it refers to, and an enumeration that of its numbers. Pointers, arrays, vectors
/// and structs are Other.
enum class Type { Other, Void, Bool, I8, U8, I16, U16, I32, U32, I64, U64, F16, BF16, F32, F64 };

struct Function;

struct Variable {
    enum class Storage { Parameter, Local, Shared, Global, Constant }; ///< A static local is Global.

    std::string name;
    Type type = Type::Other;
    Storage storage = Storage::Local;
    bool isReference = false;
};

/// A statement or an expression. Parentheses have no nodes, nor has the semicolon after an expression.
struct Node {
    /// The children are in brackets.
    enum class Kind {
        /// [whatever it holds]. Assume that it does anything. A `switch` and a lambda are among these, so a Jump or a
        /// Return inside one may go no further.
        Other,
        Empty,        ///< `;`, or a part that an If or a Loop leaves out.
        Block,        ///< [statements]. One with no braces is put around an `if` that declares something.
        Declarations, ///< [a Declare for each variable]
        Declare,      ///< [initialiser, if any]. Has `variable`.
        If,           ///< [condition, then, else]
        Loop,         ///< [start, condition, step, body]. `text`: `for`, `while`, `do`, or `range` for `for (x : a)`.
        Return,       ///< [value, if any]
        Jump,         ///< `text`: `break`, `continue` or `goto`.
        Literal,      ///< Also `sizeof`, an enumerator and a template's argument.
        Name,         ///< Has `variable`.
        BuiltIn,      ///< `text`: `threadIdx.x`, `gridDim.y`; or `blockDim` where the whole is used.
        Unary,        ///< [operand]. `text`: `-`, `+`, `!`, `~`, `*`, `&`.
        Binary,       ///< [left, right]. `text`: `+`, `<`, `&&`, `,` and so on.
        Assign,       ///< [place, value] with `text` `=`, `+=` and so on; [place] with `++` or `--`.
        Conditional,  ///< [condition, then, else]
        Cast,         ///< [operand]. One that is implicit has its operand's `code`.
        Subscript,    ///< [pointer or array, index]
        Member,       ///< [object, or a pointer to it]. `text`: the member's name.
        Call,         ///< [the object of a method, arguments]. `text`: the plain name: `sqrt` for `std::sqrt`.
    };
    /// What is done to a Name, a Subscript, a Member or a `*`. It escapes if its address is taken, or a reference that
    /// is not const is bound to it. An array or a struct of which the parent takes a part has None.
    enum class Access { None, Read, Write, Update, Escape };

    Kind kind = Kind::Other;
    std::string text;        ///< Empty for the kinds that say nothing of it.
    Type type = Type::Other; ///< Of an expression.
    std::vector<const Node*> children;
    const Node* parent = nullptr; ///< Null for a function's body.
    Access access = Access::None;
    std::optional<double> constant; ///< Of any number that the compiler works out. An integer beyond 2^53 is rounded.
    const Variable* variable = nullptr;
    const Function* callee = nullptr; ///< Of a Call to one of the user's functions.
    bool callsLibrary = false;        ///< Of a Call that the system or the toolkit declares.
    bool isPostfix = false;
    int line = 0; ///< From 1, in its function's file.
    /// Its source text. It is empty where a macro spells the node, which then cannot be rewritten.
    std::string_view code;
};

/// A function, or one instance of a template. The instances share their text, so a rewrite must suit all of them.
struct Function {
    std::string name;      ///< With its namespaces.
    std::string_view head; ///< The text of its definition, up to the body.
    bool isKernel = false;
    std::vector<const Variable*> parameters;
    Type result = Type::Void;
    const Node* body = nullptr;
};

/// Something that can be approximated: one of those that `leeway inspect` lists. A Call may also be a division.
struct Site {
    enum class Kind { Kernel, Helper, Loop, Variable, Call, Barrier };

    Kind kind = Kind::Kernel;
    std::string id;                         ///< As a choice names it: `blur.acc`, `loop@14`.
    std::vector<const Function*> functions; ///< The instances of the function that it is, or is in. Never empty.
    /// In all those instances: the body, the loop, the call or the division; for a variable, its Declare and Names.
    /// Never empty.
    std::vector<const Node*> nodes;
};

// Techniques.

/// One key of a choice, as in `--apply NAME:SITE:KEY=VALUE`. The window makes a control for it.
struct Option {
    struct Word {
        std::vector<std::string> words;
    };
    struct WholeNumber {
        int least = 0;
        int most = 1; ///< Above 0.
    };
    struct RealNumber {}; ///< Any that is finite.

    std::string key;
    std::string help;
    std::variant<Word, WholeNumber, RealNumber> takes;
    std::string byDefault;
};

/// Values by their keys. Those that a technique is given are checked, and none is missing. Numbers are decimal, as in
/// `-2.5` or `1e-07`, whatever the user's locale.
using Settings = std::map<std::string, std::string>;

/// A reason for the user, as a phrase: "it reads the variable 'gain'".
struct Declined {
    std::string reason;
    int line = 0; ///< Of the cause, if it has one in the site's own file.
};

/// Settings for the search to try, with guesses that order them until there are results.
struct Proposal {
    Settings settings; ///< A key that is left out has its default.
    double speedup = 1.2;
    double error = 0.01; ///< As a fraction; 0 for an exact change.
};

struct Offer {
    /// The most telling first, which the window also starts from. With none, the search tries the defaults.
    std::vector<Proposal> proposals;
};

// Rewrites nest, so they combine with those of other techniques. Each is made once, however many instances ask for it.

struct WrapExpression {
    const Node* expression = nullptr;
    std::string before;
    std::string after;
};

/// Calls another function with the same arguments.
struct RenameCall {
    const Node* call = nullptr;
    std::string name;
};

struct BeginBlock {
    const Node* block = nullptr;
    std::string statement;
};

/// Puts statements before and after one that lies directly in a Block. Either may be empty.
struct SurroundStatement {
    const Node* statement = nullptr;
    std::string before;
    std::string after;
};

using Rewrite = std::variant<WrapExpression, RenameCall, BeginBlock, SurroundStatement>;

/// A file that the patch adds beside the main file, and includes where it changes the source. It needs an include
/// guard, may include nothing itself, and cannot take the place of one of the source's files.
struct Header {
    std::string name; ///< Letters, digits and underscores, and then `.cuh`.
    std::string text;
};

struct Change {
    std::vector<Rewrite> rewrites;
    std::vector<Header> headers;
    std::vector<std::string> remarks; ///< Sentences for the user.
};

/// A way to approximate. Several threads may call it at once, and the same question must get the same answer.
class Technique {
public:
    virtual ~Technique() = default;

    /// Small letters, digits and hyphens.
    [[nodiscard]] virtual std::string name() const = 0;
    [[nodiscard]] virtual std::string summary() const = 0;
    [[nodiscard]] virtual std::vector<Option> options() const = 0;
    [[nodiscard]] virtual bool dealsWith(Site::Kind kind) const = 0;
    [[nodiscard]] virtual std::variant<Offer, Declined> offer(const Site& site) const = 0;
    /// It is asked only about a site that it offers itself for.
    [[nodiscard]] virtual std::variant<Change, Declined> rewrite(const Site& site, const Settings& settings) const = 0;
};

// Metrics.

/// The scored region of one output, row-major. Where either run has a NaN or an infinity, both have 0 here.
struct Output {
    std::span<const std::uint64_t> shape;
    std::span<const double> baseline;
    std::span<const double> variant;
};

/// A measure of an output's error, which a workload picks with `metric = "NAME"`. Several threads may call it at once.
class Metric {
public:
    virtual ~Metric() = default;

    /// Small letters, digits and underscores.
    [[nodiscard]] virtual std::string name() const = 0;
    [[nodiscard]] virtual std::string summary() const = 0;
    /// A fraction, which is 0 for equal outputs. One that is negative or not finite fails every budget.
    [[nodiscard]] virtual double measure(const Output& output) const = 0;
};

/// What a plugin adds.
struct Contents {
    std::vector<std::shared_ptr<const Technique>> techniques;
    std::vector<std::shared_ptr<const Metric>> metrics;
};

} // namespace leeway::plugin

#if defined(_GLIBCXX_DEBUG)
#define LEEWAY_PLUGIN_LIBRARY "libstdc++ in debug mode"
#elif defined(__GLIBCXX__) && _GLIBCXX_USE_CXX11_ABI
#define LEEWAY_PLUGIN_LIBRARY "libstdc++"
#elif defined(__GLIBCXX__)
#define LEEWAY_PLUGIN_LIBRARY "libstdc++ with its old ABI"
#else
#define LEEWAY_PLUGIN_LIBRARY "a library other than libstdc++"
#endif

/// Leeway reads this in the plugin's file before it loads that. Its form never changes.
#define LEEWAY_PLUGIN_STAMP "Leeway plugin, interface " LEEWAY_PLUGIN_INTERFACE ", for " LEEWAY_PLUGIN_LIBRARY ";"

/// Begins the one function that a plugin defines: `LEEWAY_PLUGIN(contents) { contents.metrics.push_back(…); }`
// NOLINTBEGIN(bugprone-macro-parentheses)
#define LEEWAY_PLUGIN(contents)                                                                                        \
    extern "C" __attribute__((visibility("default"), used)) const char leewayPluginStamp[] = LEEWAY_PLUGIN_STAMP;      \
    extern "C" __attribute__((visibility("default"))) void leewayPluginContents(::leeway::plugin::Contents& contents)
// NOLINTEND(bugprone-macro-parentheses)
