#pragma once

#include "core/job/scalar.h"
#include "core/source/span.h"

#include <optional>
#include <ranges>
#include <string>
#include <vector>

namespace leeway {

// Each is an index into the syntax's list of that kind.
using NodeId = std::uint32_t;
using NameId = std::uint32_t;
using InstanceId = std::uint32_t;

/// The statements and expressions of the model's functions.
///
/// Each instance of a template has a tree and names of its own, with its own types and constants. The instances share
/// their text, and so their spans, FunctionId, VariableId, PointerId and LoopId: an edit must suit all of them.
///
/// Parentheses, loads, the decay of arrays, temporaries and plain copies have no nodes. The toolkit's operators and
/// conversions for `__half` and `__nv_bfloat16` appear as the built-in ones do.
struct Syntax {
    /// A reference has the type of what it refers to.
    struct Type {
        enum class Kind { Void, Bool, Number, Vector, Other }; ///< An enumeration is a number.

        // These three describe what is left without pointers and extents.
        Kind kind = Kind::Void;
        ScalarType scalar = ScalarType::I32; ///< Of a number, or of the lanes of a vector such as `float4`.
        std::uint32_t lanes = 1;

        std::uint32_t pointerDepth = 0;
        std::vector<std::uint32_t> extents; ///< If it is itself an array. 0 stands for `[]`.
        std::uint64_t bytes = 0;            ///< Of the whole; 0 if not known.
        std::uint64_t pointeeBytes = 0;     ///< Of a pointer or an array: how far adding 1 moves.
        bool isVolatile = false;            ///< At any level.

        [[nodiscard]] bool isPointer() const { return pointerDepth > 0 && extents.empty(); }
        [[nodiscard]] bool isArray() const { return !extents.empty(); }
        [[nodiscard]] bool isPlain(Kind wanted) const { return kind == wanted && pointerDepth == 0 && !isArray(); }
        [[nodiscard]] bool isFloat() const { return isPlain(Kind::Number) && leeway::isFloat(scalar); }
        [[nodiscard]] bool isInteger() const { return isPlain(Kind::Number) && !leeway::isFloat(scalar); }
        [[nodiscard]] bool is(ScalarType wanted) const { return isPlain(Kind::Number) && scalar == wanted; }
        bool operator==(const Type&) const = default;
    };

    /// The children are in brackets. An expression that is a statement has no node around it.
    enum class Kind {
        Empty,        ///< `;`, or a part that an If or a Loop leaves out.
        Block,        ///< [statements]. One is also put around an `if` or a `switch` that declares something.
        Declarations, ///< [Declare for each variable]
        Declare,      ///< [initialiser, if any]. Has `name`.
        If,           ///< [condition, then, else]
        Loop,         ///< [start, condition, step, body]. `text`: `for`, `while`, `do`, or `range` for `for (x : a)`.
        Switch,       ///< [value, body]
        Label,        ///< [statement]. `text`: `case` (with `integer`), `default` or `label`.
        Return,       ///< [value, if any]
        Jump,         ///< `text`: `break`, `continue` or `goto`.
        Asm,          ///< [outputs, inputs]

        Literal,     ///< Also `sizeof`, an enumerator and a template's argument.
        Name,        ///< Has `name`.
        BuiltIn,     ///< `text`: `threadIdx.x`, `gridDim.y`; or `blockDim` where the whole is used.
        Unary,       ///< [operand]. `text`: `-`, `+`, `!`, `~`, `*`, `&`.
        Binary,      ///< [left, right]. `text`: `+`, `<`, `&&`, `,` and so on.
        Assign,      ///< [place, value] with `text` `=`, `+=` and so on; [place] with `++` or `--`.
        Conditional, ///< [condition, then, else]
        Cast,        ///< [operand]. One that is implicit changes the type, and has its operand's spans.
        Subscript,   ///< [pointer or array, index]
        Member,      ///< [object, or a pointer to it]. `text`: the member's name.
        Call,        ///< [the object of a method, arguments]. `text`: the plain name: `sqrt` for `std::sqrt`.
        List,        ///< [values] in braces.
        Lambda,      ///< [Declare for each parameter and each capture with a value, body]
        This,
        Other, ///< [whatever it holds]. Assume that it does anything to them.
    };

    /// What is done to a place: a Name, a Subscript, a Member or a `*`.
    enum class Access {
        None, ///< It is no place, is not used, or is the array or struct of which the parent takes a part.
        Read,
        Write,
        Update, ///< `+=`, `++`
        Escape, ///< Its address is taken, or a reference that is not const is bound to it.
    };

    /// How a node's span came about.
    enum class Spelling {
        Plain,
        Macro,    ///< It begins or ends with a whole use of a macro. It can be wrapped, but may not show its parts.
        Argument, ///< It lies in a macro's argument, so other nodes may come from the same text.
    };

    struct Node {
        Kind kind = Kind::Empty;
        std::string text;
        Type type;
        std::vector<NodeId> children;
        std::optional<NodeId> parent;
        NodeId end = 0; ///< Parents come first, so all that a node holds lies between it and this.
        InstanceId instance = 0;

        Access access = Access::None;
        std::optional<std::int64_t> integer;  ///< Of any integer or bool expression that is a constant.
        std::optional<double> number;         ///< Of any floating-point expression that is a constant.
        std::optional<NameId> name;           ///< Of a Name or a Declare.
        std::optional<InstanceId> callee;     ///< Of a Call to one of the model's functions, constructors too.
        std::optional<LoopId> loop;           ///< Of a Loop, unless it is a macro's `do … while`.
        std::optional<ScalarType> computedIn; ///< Of `+=` and its like: f64 for `aFloat *= 0.5`.
        bool isLibrary = false;               ///< Of a Call: the system or the toolkit declares it.
        bool isImplicit = false;              ///< Of a Cast.
        bool isPostfix = false;

        Location where;           ///< Of an expression's operator.
        std::optional<Span> span; ///< Where it can be quoted or edited. Absent inside a macro's body.
        /// With its parentheses; a statement with its semicolon. Present whenever `span` is.
        std::optional<Span> outer;
        /// Its operator, its member's name, its callee's name with any `std::`, or the type in its cast.
        std::optional<Span> token;
        Spelling spelling = Spelling::Plain;

        [[nodiscard]] bool isLogical() const { return kind == Kind::Binary && (text == "&&" || text == "||"); }
        /// Whether it may leave one of its operands unevaluated.
        [[nodiscard]] bool shortCircuits() const { return kind == Kind::Conditional || isLogical(); }
    };

    /// A variable of any type. One outside functions is listed once, if a function uses it.
    struct Name {
        enum class Storage { Parameter, Local, Shared, Global, Constant }; ///< A static local is Global.

        std::string text;
        Type type;
        std::string spelledType; ///< As code, without a const or a reference of its own: `unsigned int`, `REAL *`.
        Storage storage = Storage::Local;
        bool isReference = false;
        bool isConst = false;
        Location where;
        std::optional<Span> span;           ///< Of the name where it is declared.
        std::optional<InstanceId> instance; ///< Absent outside functions.
        std::optional<NodeId> declaration;  ///< Absent for a function's parameter, and outside functions.
        std::vector<NodeId> uses;           ///< Its Name nodes, in order.
        std::optional<VariableId> variable;
        std::optional<PointerId> pointer;
    };

    /// A function, or one instance of a template.
    struct Instance {
        FunctionId function = 0;
        std::vector<NameId> parameters;
        NodeId body = 0; ///< A Block. That of a constructor begins with the values of its members.
        Type result;
        bool isMethod = false;  ///< Its calls have the object as their first child.
        bool isOutside = false; ///< The workload does not reach it, but an edit of its template does.
    };

    std::vector<Node> nodes;
    std::vector<Name> names;
    std::vector<Instance> instances;
    std::vector<InstanceId> kernels; ///< For each of the model's kernels.

    [[nodiscard]] const Node& operator[](NodeId id) const { return nodes[id]; }
    /// A node and all that it holds, parents first, in source order.
    [[nodiscard]] auto within(NodeId id) const { return std::views::iota(id, nodes[id].end); }
    /// A node holds itself.
    [[nodiscard]] bool holds(NodeId outer, NodeId inner) const { return outer <= inner && inner < nodes[outer].end; }
    /// The innermost node of a kind that is around another.
    [[nodiscard]] std::optional<NodeId> enclosing(NodeId id, Kind kind) const {
        std::optional<NodeId> outer = nodes[id].parent;
        while (outer && nodes[*outer].kind != kind)
            outer = nodes[*outer].parent;
        return outer;
    }
    /// Those of a Block, or else the one statement that it is.
    [[nodiscard]] std::vector<NodeId> statementsIn(NodeId body) const {
        return nodes[body].kind == Kind::Block ? nodes[body].children : std::vector{body};
    }
};

} // namespace leeway
