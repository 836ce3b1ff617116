#pragma once

#include "core/job/scalar.h"
#include "core/source/span.h"

#include <optional>
#include <vector>

namespace leeway {

/// One statement that declares variables: `const float a = 1, *p, b[3];`.
struct Declaration {
    struct Declarator {
        std::optional<VariableId> variable;
        Span comma; ///< The one before it. Empty for the first.
        std::uint32_t begin = 0;
    };
    Span whole;
    Span specifiers; ///< `const float`
    Span type;       ///< `float`
    std::vector<Declarator> declarators;
};

/// How the elements of a shared array are reached.
struct SharedArray {
    std::uint32_t elementBytes = 0;
    std::vector<std::uint32_t> extents;
    Span lastExtent;
    bool lastExtentIsTerm = false;    ///< It can be added to without parentheses.
    bool mayBeUsedFlat = false;       ///< As in `a[0][i]`, where `i` may run on through all the rows.
    std::optional<Obstacle> obstacle; ///< Why its elements cannot lie elsewhere.
    bool takesVotes = false;          ///< Threads add to it atomically.
    /// Why an element cannot be held as a sum of parts.
    std::optional<Obstacle> sumObstacle;
    std::vector<Span> reads;
};

/// A local variable, local array or parameter that holds floating-point values; a member of one; a shared array of any
/// type; or an alias, which is a pointer or a reference to floating-point values and is no site.
struct Variable {
    enum class Storage { Local, Shared, DynamicShared, Parameter };
    enum class Element { Number, Vector, Struct, NoFloats };
    struct Use {
        Location where;
        bool reads = false;
        bool writes = false;
    };
    struct Field {
        std::string name;
        /// As code inside a struct that calls the field's own struct `leeway_wide`.
        std::string spelledType;
        std::optional<VariableId> member; ///< If it holds floating-point values.
    };
    struct Alias {
        bool deducesType = false;         ///< It can be declared `auto`.
        std::vector<Span> parameterTypes; ///< Of a parameter: its elements' type in each declaration of its function.
        /// Of a parameter whose elements' type is a template parameter: the declaration of that.
        std::optional<Span> templateParameter;
        std::optional<bool> callsNameIt; ///< Whether calls give that template argument, or leave it to be deduced.
    };

    std::string name; ///< `v.x` for a member.
    FunctionId function = 0;
    Location where;
    Storage storage = Storage::Local;
    std::string typeName;              ///< `f32`, `f64[3][3]`, `float4`
    ScalarType type = ScalarType::F32; ///< Of its numbers; the widest among its members and a template's instances.
    Element element = Element::Number;
    bool isArray = false;
    std::vector<Use> uses;
    std::vector<Field> fields;
    std::optional<VariableId> parent; ///< Of a member, which has only its name, type, uses and reads of its own.
    std::optional<Alias> alias;
    std::optional<SharedArray> shared;

    /// Why it cannot be given another type, leaving its aliases aside. The fields below hold only if this is absent.
    std::optional<Obstacle> obstacle;
    DeclarationId declaration = 0; ///< A parameter has none.
    std::string spelledType;       ///< Its elements' type as code: `float`, `REAL`, `T`.
    bool isConst = false;
    Span nameSpan;
    Span extents;               ///< `[3][N]`; empty for a scalar.
    std::string spelledExtents; ///< The same as code, with the size filled in for `[]`.
    std::optional<Span> initialiser;
    /// Expressions of its value whose type decides something: an overload, a template argument, `auto`, `?:`.
    std::vector<Span> typeSensitiveReads;
    /// Its name, where the rest of the expression needs the declared type in memory and keeps no pointer to it.
    std::vector<Span> loans;
    std::vector<Span> bracedValues;   ///< Lists such as `{1, 2}` that a vector or a struct is made from.
    std::vector<VariableId> tiedTo;   ///< Those of its function that must keep the same type, as pointers pass between.
    std::vector<VariableId> passedTo; ///< The parameters of helpers that point or refer to it.
    bool needsOwnStorage = false;     ///< An object that refers to storage elsewhere cannot stand in for it.
    std::vector<Span> blocks;         ///< The blocks around it that can take a declaration, outermost first.
    /// For each read, the innermost loop that reads the same elements again on every iteration.
    std::vector<LoopId> rereadIn;
};

} // namespace leeway
