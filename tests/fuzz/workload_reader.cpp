#include "core/workload/document.h"
#include "core/workload/search/search_sections.h"
#include "tests/fuzz/readers.h"
#include "tests/testing.h"

namespace leeway::testing {
namespace {

using Kind = Parameter::Kind;

/// Larger buffers are valid, and only slow.
constexpr double mostElements = 4096;
constexpr double largestParam = 16;

/// There is no source, so each kernel takes what its first launch gives it.
Parameter parameterFor(const ArgumentSpec& argument, std::size_t position) {
    constexpr std::array types{ScalarType::F32, ScalarType::I32, ScalarType::U64};
    Parameter parameter{.name = argument.field, .kind = Kind::Pointer, .sizeBytes = 8};
    if (const auto* members = std::get_if<ArgumentSpec::Members>(&argument.value)) {
        parameter.kind = Kind::Struct;
        for (const ArgumentSpec& item : members->items) {
            Parameter& member = parameter.members.emplace_back(parameterFor(item, 0));
            member.offsetBytes = std::exchange(parameter.sizeBytes, parameter.sizeBytes + member.sizeBytes);
        }
    } else if (std::holds_alternative<TextureSpec>(argument.value)) {
        parameter.kind = Kind::Untyped;
    } else if (std::holds_alternative<Formula>(argument.value)) {
        parameter.kind = Kind::Scalar;
        parameter.type = types[position % types.size()];
    }
    return parameter;
}

void addKernels(const std::vector<StepSpec>& steps, std::vector<KernelSignature>& kernels) {
    for (const StepSpec& step : steps) {
        if (const auto* repeat = std::get_if<RepeatSpec>(&step.action))
            addKernels(repeat->steps, kernels);
        if (const auto* launch = std::get_if<LaunchSpec>(&step.action)) {
            std::vector<Parameter>& parameters = kernels.emplace_back(KernelSignature{launch->kernel}).parameters;
            for (const ArgumentSpec& argument : launch->arguments)
                parameters.push_back(parameterFor(argument, parameters.size()));
        }
    }
}

/// Makes each struct that a buffer names known, with a float for each of the fields that it lists.
std::vector<Parameter> structsOf(const WorkloadDocument& document) {
    std::vector<Parameter> pointers;
    for (const BufferSpec& buffer : document.buffers) {
        if (!buffer.structType)
            continue;
        Parameter type{.kind = Kind::Struct, .sizeBytes = 4, .structNames = {buffer.structType->name}};
        type.members.push_back({"id", "short", Kind::Scalar, ScalarType::I16, 0, 2});
        for (const BufferSpec& field : buffer.fields) {
            type.members.push_back({field.fieldPath(), "float", Kind::Scalar, ScalarType::F32, type.sizeBytes, 4});
            type.sizeBytes += 4;
        }
        pointers.push_back({.name = "*", .kind = Kind::Pointer, .sizeBytes = 8, .members = {type}});
    }
    return pointers;
}

bool isSmall(const Workload& workload, Size size) {
    return std::ranges::all_of(workload.document->buffers, [&](const BufferSpec& buffer) {
        double elements = 1;
        for (const Formula& extent : buffer.shape)
            elements *= constantOf(extent, workload.document->params.at(size))->real;
        return !(elements > mostElements);
    });
}

void bindAt(const Workload& workload, Size size) {
    std::ignore = compileOptionsOf(workload, size);
    // No input may name a file outside its folder.
    if (!isSmall(workload, size) || std::ranges::any_of(dataFilesOf(workload), &std::filesystem::path::has_parent_path))
        return;
    std::vector<KernelSignature> kernels;
    addKernels(workload.document->steps, kernels);
    const Result<Job> job = makeJob(workload, size, kernels, structsOf(*workload.document));
    if (job && size == Size::Quality)
        std::ignore = scoringsOf(workload, *job);
}

bool readAsWorkload(std::string_view text) {
    const std::filesystem::path path = sourcePath("tests/workload/data/input.toml");
    const Result<Workload> workload = parseWorkload(text, path);
    if (!workload) {
        promised(workload.error().where.file == path, "an error names the file");
        return false;
    }
    bindAt(*workload, Size::Quality);
    bindAt(*workload, Size::Timing);
    std::ignore = unseenInputsOf(*workload, 1);
    for (const Tunable& tunable : tunablesOf(*workload)) {
        const std::array tuned{TunedValue{tunable.name, tunable.values.back()}};
        std::ignore = withTunedValues(*workload, tuned);
        std::ignore = editForTunedValues(*workload, tuned);
    }

    std::vector<std::string> smaller;
    for (const auto& [name, value] : paramsOf(*workload, Size::Quality))
        if (value > largestParam)
            smaller.push_back(name + "=" + std::to_string(largestParam));
    if (!smaller.empty())
        if (const Result<Workload> small = parseWorkload(text, path, smaller))
            bindAt(*small, Size::Quality);
    return true;
}

std::vector<std::string> workloadSeeds() {
    std::vector<std::string> seeds = filesBelow({"app", "benchmarks", "sample-kernels", "tests"}, ".toml");
    for (const auto& data : std::filesystem::directory_iterator(sourcePath("tests/workload/data")))
        seeds.push_back("format = 1\nsource = 'k.cu'\nbuffers.a = {type = 'f32', output = true, file = '" +
                        data.path().filename().string() +
                        "'}\n[[steps]]\nkernel = 'k'\ngrid = 1\nblock = 1\nargs = ['a']\n");
    return seeds;
}

} // namespace

const FuzzedReader workloadReader{"workload", readAsWorkload, workloadSeeds};

} // namespace leeway::testing
