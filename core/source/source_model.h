#pragma once

#include "core/job/kernel.h"
#include "core/source/device_code.h"
#include "core/source/source_file.h"

#include <filesystem>
#include <vector>

namespace leeway {

// Each is an index into the source model's list of that kind.
using FunctionId = std::uint32_t;
using VariableId = std::uint32_t;
using DeclarationId = std::uint32_t;
using LoopId = std::uint32_t;

struct Statement {
    Span span; ///< From a `#pragma unroll` before it to its semicolon.
    bool isBlock = false;
    /// Set if statements cannot be put beside it without new braces: where the opening one would go.
    std::optional<std::uint32_t> bareAfter;
};

/// A kernel of the workload, or a helper that one reaches. The instances of a template are one function.
struct Function {
    struct Declaration {
        Span whole;
        Span name;
    };
    struct Call {
        FunctionId callee = 0;
        Location where;
        std::optional<Span> name; ///< Absent if the call does not spell the name, or a macro does.
    };
    struct Kernel {
        std::vector<std::string> names;       ///< As the workload names its instances.
        Span attributePoint;                  ///< Where an attribute can go.
        std::vector<Span> registerAttributes; ///< Its `__launch_bounds__` and `__maxnreg__`.
        Span body;
        std::optional<Obstacle> obstacle;
    };

    std::string name;
    Location where;
    int lastLine = 0;
    std::optional<Kernel> kernel;
    std::vector<Call> calls;
    std::vector<Declaration> declarations; ///< Its prototypes and its definition.
    bool usedElsewhere = false;            ///< It is `__host__`, or a kernel that the workload does not run calls it.
    std::optional<Obstacle> cloneObstacle;
    bool usesDynamicShared = false;
};

/// One statement that declares variables: `const float a = 1, *p, b[3];`.
struct Declaration {
    struct Declarator {
        std::optional<VariableId> variable;
        Span comma; ///< The one before it. Empty for the first.
        std::uint32_t begin = 0;
    };
    Span specifiers; ///< `const float`
    Span type;       ///< `float`
    std::vector<Declarator> declarators;
};

/// A local variable, local or shared array, or parameter that holds floating-point values.
struct Variable {
    enum class Storage { Local, Shared, Parameter };
    struct Use {
        Location where;
        bool reads = false;
        bool writes = false;
    };

    std::string name;
    FunctionId function = 0;
    Location where;
    Storage storage = Storage::Local;
    std::string typeName;              ///< `f32`, `f64[3][3]`, `float4`
    ScalarType type = ScalarType::F32; ///< Of its elements; the widest among a template's instances.
    bool isArray = false;
    std::vector<Use> uses;

    /// Why it cannot be given another type. The fields below hold only if this is absent.
    std::optional<Obstacle> obstacle;
    DeclarationId declaration = 0;
    std::string spelledType; ///< Its elements' type as code: `float`, `REAL`, `T`.
    Span nameSpan;
    Span extents;               ///< `[3][N]`; empty for a scalar.
    std::string spelledExtents; ///< The same as code, with the size filled in for `[]`.
    std::optional<Span> initialiser;
    /// Expressions of its value whose type decides something: an overload, a template argument, `auto`, `?:`.
    std::vector<Span> typeSensitiveReads;
    /// Why a reference to storage elsewhere cannot stand in for it.
    std::optional<Obstacle> proxyObstacle;
    std::vector<Span> blocks; ///< The blocks around it that can take a declaration, outermost first.
    /// For each read, the innermost loop that reads the same elements again on every iteration.
    std::vector<LoopId> rereadIn;
};

/// A value that one iteration of a loop hands to the next. Minima and maxima need no care and are not listed.
struct CarriedValue {
    enum class Kind {
        LocalSum,  ///< A scalar that is only added to, and that can be named before and after the loop.
        SpreadSum, ///< Elements of an array, or memory, that are only added to.
        Other,
    };
    Kind kind = Kind::Other;
    std::string name; ///< As code, for a local sum.
    Location where;
    std::string spelledType;   ///< Of a local sum. Empty if it depends on a template argument.
    std::vector<Span> addends; ///< Of a spread sum.
};

struct Loop {
    /// The header of `for (i = first; i < bound; i += step)` and its relatives, where the three do not change
    /// while the loop runs and can be evaluated twice.
    struct Count {
        enum class Test { Below, UpTo, Above, DownTo };
        std::string counter;
        std::string counterType;
        Test test = Test::Below;
        Span first;
        Span bound;
        std::optional<Span> step; ///< Absent for `++` and `--`.
        Span increment;
        bool counterDiesWithLoop = false;
        bool mayOvershoot = false; ///< Stepping past the bound ends the loop, and does not wrap around.

        [[nodiscard]] bool descends() const { return test == Test::Above || test == Test::DownTo; }
    };

    FunctionId function = 0;
    Location where;
    int lastLine = 0;
    std::string header;

    /// Why it cannot be edited at all. The spans below hold only if this is absent.
    std::optional<Obstacle> obstacle;
    Statement statement;
    Statement body;
    std::optional<Count> count;
    bool advancesInBody = false; ///< Skipping its body would stop it from reaching its end.
    bool exitsEarly = false;     ///< By `break`, `return` or `goto`.
    bool synchronises = false;   ///< It holds a barrier, a shuffle or a vote, directly or in a call.
    bool isBlockUniform = true;  ///< Its header is the same for all threads of a block.
    std::vector<CarriedValue> carried;
};

/// A barrier, a call to the maths library, or a floating-point division.
struct Operation {
    enum class Kind { Barrier, Maths };
    Kind kind = Kind::Maths;
    FunctionId function = 0;
    Location where;
    std::string name;
};

/// What Clang found, as plain data.
struct SourceModel {
    std::filesystem::path folder;  ///< The workload's, absolute. Files are named relative to it.
    std::vector<SourceFile> files; ///< The main file first.
    DeviceCode device;
    std::vector<KernelSignature> kernels;
    std::vector<Parameter> symbols; ///< The workload's, in its order, each described as a pointer to it would be.
    std::vector<Function> functions;
    std::vector<Declaration> declarations;
    std::vector<Variable> variables;
    std::vector<Loop> loops;
    std::vector<Operation> operations;

    [[nodiscard]] std::string_view textOf(Span span) const {
        return std::string_view(files[span.file].text).substr(span.begin, span.end - span.begin);
    }
};

} // namespace leeway
