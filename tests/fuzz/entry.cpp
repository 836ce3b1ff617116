// libFuzzer's way into the reader that $LEEWAY_FUZZ names.

#include "core/support/blob.h"
#include "tests/fuzz/readers.h"
#include "tests/testing.h"

#include <iostream>

using namespace leeway;
using namespace leeway::testing;

namespace {

const FuzzedReader* chosen = nullptr;

} // namespace

/// Adds the seeds to the reader's corpus.
extern "C" int LLVMFuzzerInitialize(int*, char***) {
    const char* name = std::getenv("LEEWAY_FUZZ");
    for (const FuzzedReader* reader : {&workloadReader, &explorationReader, &npyReader})
        if (name && reader->name == name)
            chosen = reader;
    if (!chosen) {
        std::cerr << "The reader to fuzz, $LEEWAY_FUZZ, must be workload, exploration or npy.\n";
        std::exit(2);
    }
    for (const std::string& seed : chosen->seeds())
        must(writeFile(std::filesystem::path(LEEWAY_CORPUS) / chosen->name / contentHash(seed), seed));
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    chosen->read({reinterpret_cast<const char*>(data), size});
    return 0;
}
