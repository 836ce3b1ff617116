#include "core/explore/evaluator.h"
#include "tests/emulator/running.h"
#include "tests/samples/sample.h"

namespace leeway {
namespace {

TEST(Samples, GiveTheSameResultsAndCountersCompiledAsInterpreted) {
    for (const std::string& name : sampleNames()) {
        SCOPED_TRACE(name);
        Explorer explorer = explorerOf(name);
        const Explorer::Parts parts = explorer.parts();
        const Job job = must(parts.evaluator.jobFor(parts.builder.baseline().program, Size::Quality, JobGoal::Outputs));
        testing::expectSameResults(must(emulator::emulate(job)), must(testing::runCompiled(job)));
    }
}

} // namespace
} // namespace leeway
