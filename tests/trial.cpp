#include "tests/trial.h"

#include "app/wiring/wiring.h"

#include <cmath>
#include <cstring>

namespace leeway::testing {

Environment emulatorEnvironment(const std::string& device) {
    return must(makeEnvironment({.backend = "emulator", .device = device}));
}

ProcessResult succeed(const Command& command, const std::filesystem::path& folder) {
    ProcessResult result = must(runProcess(command, folder));
    if (result.status != 0)
        throw std::runtime_error(command.front() + " failed:\n" + result.output + result.errorOutput);
    return result;
}

float toF16(double value) {
    return static_cast<float>(static_cast<_Float16>(value));
}

float toBf16(double value) {
    int exponent = 0;
    const double significand = std::frexp(value, &exponent);
    return static_cast<float>(std::ldexp(std::nearbyint(significand * 256), exponent - 8));
}

Trial::Trial(const std::string& source, const std::string& kernel, const std::string& options)
    : m_scratch(must(ScratchFolder::create())), m_folder(m_scratch.path() / "my kernels") {
    write("k.cu", source);
    write("k.toml", "format = 1\nsource = 'k.cu'\noptions = [" + options + R"(]
[params]
n = 10
[buffers.in]
type = "f32"
shape = [2048]
expr = "(i * 37 % 101 + 1) / 7"
[buffers.out]
type = "f32"
shape = [2048]
output = true
[[steps]]
grid = [1]
block = [32]
args = ["in", "out", "n"]
kernel = ')" + kernel + "'\n");
}

void Trial::write(const std::filesystem::path& name, const std::string& text) const {
    must(writeFile(m_folder / name, text));
}

std::string Trial::read(const std::filesystem::path& name) const {
    return must(readFile(m_folder / name));
}

Result<Explorer> Trial::open() const {
    return Explorer::open(workload(), {}, emulatorEnvironment());
}

Explorer& Trial::explorer() {
    if (!m_explorer)
        m_explorer.emplace(must(open()));
    return *m_explorer;
}

Variant Trial::run(const std::vector<std::string>& choices) {
    return must(explorer().evaluate(must(parsePlan(choices))));
}

std::vector<float> Trial::outputOf(const std::vector<std::string>& choices) {
    const Array out = run(choices).outputs.at("out");
    std::vector<float> values(out.size());
    std::memcpy(values.data(), out.data.bytes().data(), out.data.size());
    return values;
}

std::string Trial::refusalOf(const std::vector<std::string>& choices) {
    const std::string text = errorOf(explorer().evaluate(must(parsePlan(choices))));
    return text.starts_with(m_folder.native()) ? text.substr(m_folder.native().size() + 1) : text;
}

std::vector<std::string> Trial::siteIds() {
    std::vector<std::string> ids;
    for (const SiteOffers& entry : explorer().inventory().sites)
        ids.push_back(entry.site.id);
    return ids;
}

std::string Trial::answerOf(const std::string& technique, const std::string& siteId) {
    for (const auto& [site, offers] : explorer().inventory().sites)
        for (const Offer& offer : offers)
            if (site.id == siteId && offer.technique == technique)
                return offer.declined.value_or("offered");
    return "no such site";
}

} // namespace leeway::testing
