#include "core/explore/registers/find_holders.h"
#include "tests/samples/sample.h"

#include <iostream>

namespace leeway {
namespace {

TEST(Samples, NineInTenFloatRegistersAtThePeakAreTiedToTheSource) {
    for (const char* device : {"a100-pcie-40gb", "h100-sxm"}) {
        Coverage total;
        for (const auto& folder : std::filesystem::directory_iterator(testing::sourcePath("sample-kernels"))) {
            const std::filesystem::path workload = folder.path() / (folder.path().filename().string() + ".toml");
            if (!exists(workload))
                continue;
            Explorer explorer =
                must(Explorer::open(workload, {}, must(makeEnvironment({.backend = "emulator", .device = device}))));
            for (const KernelRegisters& kernel : must(findHolders(explorer, {}))) {
                SCOPED_TRACE(kernel.name + " for " + device);
                for (const HeldCode* code : {&kernel.ptx, &kernel.code()}) {
                    const Coverage coverage = coverageAtPeak(kernel, *code);
                    EXPECT_GE(coverage.tied, 0.9 * coverage.floatRegisters);
                }
                EXPECT_TRUE(!kernel.sass || kernel.sass->liveAtPeak() <= kernel.resources.registers);
                const Coverage coverage = coverageAtPeak(kernel, kernel.code());
                total = {total.floatRegisters + coverage.floatRegisters, total.named + coverage.named,
                         total.tied + coverage.tied};
            }
        }
        // Expressions alone would pass the test above.
        EXPECT_GT(total.named, total.floatRegisters / 2);
        std::cout << device << ": " << total.floatRegisters << " float registers at the peaks, " << total.named
                  << " named, " << total.tied << " tied\n";
    }
}

} // namespace
} // namespace leeway
