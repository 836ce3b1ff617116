// leeway-compiler: runs Clang, NVRTC and ptxas for the program that starts it.
// Its argument is a scratch folder, which that program removes.

#include "core/compile/nvrtc.h"
#include "core/compile/protocol.h"
#include "core/compile/toolkit.h"
#include "core/install/cuda_toolkit.h"
#include "core/support/overloaded.h"
#include "core/support/worker.h"

#include <future>

namespace {

using namespace leeway;

CompileReplies compileAll(const std::vector<CompileRequest>& requests, const std::filesystem::path& scratch) {
    std::vector<std::future<Result<Compiled>>> running;
    running.reserve(requests.size());
    for (const CompileRequest& request : requests)
        running.push_back(std::async(std::launch::async, [&] {
            return request.tool == Tool::Ptxas ? compileWithPtxas(request) : compileWithNvrtc(request, scratch);
        }));
    CompileReplies replies;
    for (auto& one : running)
        replies.push_back(one.get());
    return replies;
}

} // namespace

int main(int argc, char** argv) {
    const std::filesystem::path scratch = argc > 1 && *argv[1] ? std::filesystem::absolute(argv[1]) : "";
    std::ignore = workersCudaToolkit(); // The user may have named it from the working folder.
    std::filesystem::current_path("/");
    return serveRequests([&](std::string_view bytes, const Control&) {
        return std::visit(
            Overloaded{[](const ParseRequest& request) { return encode(parseSource(request)); },
                       [](const SurveyRequest& request) { return encode(surveySource(request)); },
                       [&](const std::vector<CompileRequest>& batch) { return encode(compileAll(batch, scratch)); }},
            decode<WorkerRequest>(bytes));
    });
}
