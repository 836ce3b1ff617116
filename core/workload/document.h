#pragma once

#include "core/workload/formula.h"
#include "core/workload/workload.h"

#include <variant>

namespace leeway {

/// How to read a `.csv` or `.txt` file where the file itself does not tell.
struct TextLayout {
    std::optional<char> decimalMark;
    std::uint64_t skipRows = 0;
    std::optional<std::uint64_t> skipColumns;
};

struct FileData {
    enum class Format { Npy, Image, Text, Raw };
    std::filesystem::path path; ///< As written.
    Format format = Format::Npy;
    TextLayout layout;
};

struct ListedData {
    Shape shape;
    std::vector<Formula> values;
};

struct FilledData {
    Formula value;
};

struct RandomData {
    enum class Distribution { Uniform, Normal };
    Distribution distribution = Distribution::Uniform;
    Formula first;  ///< The low end, or the mean.
    Formula second; ///< The high end, or the standard deviation.
    Formula seed;
};

struct ComputedData {
    Formula value; ///< After the params, its variables are the flat index and then the index on each axis.
};

struct ScoringSpec {
    Scoring fixed; ///< Lacks the floor and the region.
    std::optional<Formula> floor;
    std::vector<std::vector<Formula>> region; ///< A pair for each axis.
};

/// A buffer, or a field of one that holds structs. A field has no type, shape or symbol.
struct BufferSpec {
    std::string name; ///< A field's is as `bodies.origin.x`.
    Location where;
    ScalarType type = ScalarType::F32;
    std::optional<NameUse> structType; ///< If it holds structs; `type` is then u8.
    std::vector<Formula> shape;        ///< Empty where the data gives it.
    std::variant<std::monostate, FileData, ListedData, FilledData, RandomData, ComputedData> initialiser;
    Location initialiserWhere;
    std::string symbol;
    Location symbolWhere;
    std::optional<ScoringSpec> output;
    std::optional<Location> ownScoringWhere; ///< For a field that says how it is scored.
    std::vector<BufferSpec> fields;          ///< Those that the workload names.

    [[nodiscard]] std::string fieldPath() const { return name.substr(name.find('.') + 1); }
};

struct TextureSpec {
    BufferIndex buffer = 0;
    Texture settings;            ///< Lacks the dimensions and the extents.
    std::optional<bool> isArray; ///< If absent, the buffer's shape decides.
};

/// An argument, or a field or element of one. What it means depends on the parameter that it meets.
struct ArgumentSpec {
    struct Null {};
    struct Pointer {
        BufferIndex buffer = 0;
        std::optional<Formula> offset;
        bool reinterpret = false;
    };
    struct Members {
        bool named = false; ///< A table, not a list.
        std::vector<ArgumentSpec> items;
    };
    std::variant<Formula, Null, Pointer, TextureSpec, Members> value;
    std::string field; ///< Its key in a table.
    Location where;
};

struct StepSpec;

struct LaunchSpec {
    std::string kernel;
    std::vector<Formula> grid;
    std::vector<Formula> block;
    Formula sharedBytes;
    std::vector<ArgumentSpec> arguments;
    Location argumentsWhere;
};

struct RepeatSpec {
    Formula count;
    std::optional<std::uint32_t> indexVariable;
    std::vector<StepSpec> steps;
};

struct FillSpec {
    BufferIndex buffer = 0;
    Formula value;
};

struct ReadSpec {
    std::uint32_t variable = 0;
    BufferIndex buffer = 0;
    std::vector<Formula> at; ///< A flat index, or one for each axis.
    std::string field;
};

struct StepSpec {
    std::variant<LaunchSpec, RepeatSpec, SwapStep, CopyStep, FillSpec, ReadSpec> action;
    Location where;
};

struct DefineSpec {
    std::string name;
    Formula value;
};

struct Params {
    std::vector<std::string> names;
    ParamValues quality;
    ParamValues timing;

    [[nodiscard]] const ParamValues& at(Size size) const { return size == Size::Quality ? quality : timing; }
};

struct DataCopies;
struct SearchSections;

/// A workload with every key and name checked, and its sizes still open.
struct WorkloadDocument {
    Params params;
    CompileOptions options; ///< Without the defines.
    std::vector<DefineSpec> defines;
    std::vector<BufferSpec> buffers;
    std::vector<StepSpec> steps;
    std::uint32_t variableCount = 0;
    std::shared_ptr<const SearchSections> search;
    std::shared_ptr<const DataCopies> dataCopies; ///< Null if all data is read where the workload says.
};

} // namespace leeway
