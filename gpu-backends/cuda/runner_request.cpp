#include "gpu-backends/cuda/runner_request.h"

#include <fmt/core.h>

#include <sstream>

namespace leeway::cuda {

std::string RunnerRequest::encode() const {
    std::string bytes = fmt::format("{1}{0}{2}{0}{3}{0}{4}{0}", '\0', jobFolder.string(), resultFolder.string(),
                                    timeout.count(), sampleSize);
    for (const std::string& job : jobs)
        bytes += job + '\0';
    return bytes;
}

RunnerRequest RunnerRequest::decode(std::string_view bytes) {
    std::istringstream fields{std::string(bytes)};
    std::vector<std::string> texts;
    for (std::string text; std::getline(fields, text, '\0');)
        texts.push_back(text);
    return {texts.at(0),
            texts.at(1),
            Seconds(std::stod(texts.at(2))),
            std::stoull(texts.at(3)),
            {texts.begin() + 4, texts.end()}};
}

} // namespace leeway::cuda
