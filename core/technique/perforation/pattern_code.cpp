#include "core/technique/perforation/pattern_code.h"

#include "core/technique/perforation/keep_expression.h"

#include <fmt/core.h>

namespace leeway {

DeviceHeader perforationHeader() {
    return {
        "leeway_perforation.cuh",
#include "leeway_perforation.cuh.inc"
    };
}

std::string patternCode(const Perforation& perforation, std::span<const std::string> extents,
                        std::span<const std::string> indices) {
    const std::string plane =
        fmt::format("{}, {}", extents[perforation.yAxis], perforation.xAxis ? extents[*perforation.xAxis] : "1");
    if (perforation.scheme != Perforation::Scheme::Custom)
        return fmt::format("leeway::perforated::{}<{}>({})", nameOf(perforation.scheme), perforation.k, plane);
    std::vector<std::string> operands(indices.begin(), indices.end());
    operands.resize(extents.size());
    operands[perforation.yAxis] = "leeway_y";
    if (perforation.xAxis)
        operands[*perforation.xAxis] = "leeway_x";
    return fmt::format("leeway::perforated::custom({}, [=](int leeway_y, int leeway_x) {{ return {}; }})", plane,
                       keepCondition(perforation.keep, operands));
}

std::string fillCode(Perforation::Fill fill) {
    return fmt::format("leeway::perforated::{}", nameOf(fill));
}

} // namespace leeway
