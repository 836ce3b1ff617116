#include "gpu-backends/cuda/runner_request.h"

#include <fmt/core.h>

#include <sstream>

namespace leeway::cuda {

std::string RunnerRequest::encode() const {
    std::string bytes = fmt::format("{}", timeout.count()) + '\0' + folder.string() + '\0';
    for (const std::string& job : jobs)
        bytes += job + '\0';
    return bytes;
}

RunnerRequest RunnerRequest::decode(std::string_view bytes) {
    std::istringstream fields{std::string(bytes)};
    RunnerRequest request;
    std::string field;
    std::getline(fields, field, '\0');
    request.timeout = Seconds(std::strtod(field.c_str(), nullptr));
    std::getline(fields, field, '\0');
    request.folder = field;
    while (std::getline(fields, field, '\0'))
        request.jobs.push_back(field);
    return request;
}

} // namespace leeway::cuda
