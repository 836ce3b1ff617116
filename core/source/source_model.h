#pragma once

#include "core/job/kernel.h"
#include "core/source/device_code.h"
#include "core/source/source_file.h"
#include "core/source/variable.h"

#include <algorithm>
#include <filesystem>
#include <memory>
#include <vector>

namespace leeway {

struct HostCode;
struct Syntax;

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
        std::optional<Span> templateParameters; ///< Between the angle brackets.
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
    bool isOverloaded = false;
    std::optional<Obstacle> cloneObstacle;
    std::vector<Location> dynamicShared; ///< The declarations of the `extern __shared__` arrays that it uses.

    /// Whether it is a kernel with an instance that the workload names so.
    [[nodiscard]] bool isKernelNamed(std::string_view instance) const {
        return kernel && std::ranges::count(kernel->names, instance) > 0;
    }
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

/// A parameter or a local variable that is a pointer or a reference, and so may reach a buffer.
struct Pointer {
    FunctionId function = 0;
    Location where;
    std::optional<std::uint32_t> parameter; ///< Its position, if it is one.
    std::vector<Span> loads;                ///< The places that are read through it.
    std::vector<Span> loadCalls;            ///< The name `__ldg`, where that reads through it.
    std::vector<PointerId> flowsTo;         ///< Those that are given its value, or one made from it.
    bool mayWrite = false;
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
    std::vector<Pointer> pointers;
    // These two are null where there are no functions: for PTX, and for code that Clang refuses.
    std::shared_ptr<const Syntax> syntax;
    std::shared_ptr<const HostCode> host;

    // These take a kernel's name in the workload, and give the size of the list if there is no such kernel.
    /// Its place in `kernels`, and in those of the syntax.
    [[nodiscard]] std::size_t kernelIndexOf(std::string_view name) const {
        return std::ranges::find(kernels, name, &KernelSignature::name) - kernels.begin();
    }
    [[nodiscard]] FunctionId kernelFunctionOf(std::string_view name) const {
        const auto isIt = [&](const Function& function) { return function.isKernelNamed(name); };
        return std::ranges::find_if(functions, isIt) - functions.begin();
    }

    [[nodiscard]] std::string_view textOf(Span span) const {
        return std::string_view(files[span.file].text).substr(span.begin, span.end - span.begin);
    }
};

} // namespace leeway
