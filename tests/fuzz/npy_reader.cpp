#include "core/workload/npy.h"
#include "core/workload/number.h"
#include "tests/fuzz/readers.h"
#include "tests/testing.h"

namespace leeway::testing {
namespace {

bool readAsNpy(std::string_view bytes) {
    const std::filesystem::path path = inputFolder() / "input.npy";
    must(writeFile(path, bytes));
    const Result<Array> array = readNpy(path);
    if (!array) {
        promised(array.error().where.file == path, "an error names the file");
        return false;
    }
    promised(elementCount(array->shape) * sizeOf(array->type) == array->data.size(), "the data fills the shape");
    for (const std::string_view type : scalarTypeNames)
        std::ignore = convertArray(*array, *scalarTypeNamed(type), {path});
    must(writeNpy(path, *array));
    promised(must(readNpy(path)) == *array, "what is written reads back the same");
    return true;
}

} // namespace

const FuzzedReader npyReader{"npy", readAsNpy, [] { return filesBelow({"tests/workload"}, ".npy"); }};

} // namespace leeway::testing
