#include "core/technique/launch/size_writer.h"

#include "core/technique/code.h"

#include <fmt/core.h>

#include <algorithm>

namespace leeway {

using ExtentOp = Extent::Op;

LaunchSizeWriter::LaunchSizeWriter(const ShapeChange& shape, std::string grid, std::string block,
                                   const HostKernel& kernel, const SourceModel& source)
    : m_grid(std::move(grid)), m_block(std::move(block)), m_kernel(kernel), m_source(source) {
    for (const auto& extents : {shape.grid, shape.block})
        for (const Extent& extent : extents)
            count(extent, 1);
    for (const AddedParameter& added : shape.parameters)
        count(added.value, 1);
}

std::string LaunchSizeWriter::sizeOf(const Extent& extent) {
    return extent.op < ExtentOp::Add ? leafOf(extent) : codeOf(extent, 0);
}

void LaunchSizeWriter::count(const Extent& extent, int uses) {
    if (extent.op < ExtentOp::Add)
        return;
    if (const auto known = std::ranges::find(m_parts, extent, &Part::extent); known != m_parts.end()) {
        known->uses += uses;
        return;
    }
    m_parts.push_back({extent, uses, ""});
    for (const Extent& operand : extent.operands)
        count(operand, extent.op >= ExtentOp::Min ? 2 : 1);
}

std::string LaunchSizeWriter::leafOf(const Extent& extent) const {
    switch (extent.op) {
    case ExtentOp::Grid: return m_grid + '.' + "xyz"[extent.value];
    case ExtentOp::Block: return m_block + '.' + "xyz"[extent.value];
    case ExtentOp::Parameter: return m_kernel.parameters[extent.value];
    case ExtentOp::Axis: return extent.spelling;
    default: return std::to_string(extent.value);
    }
}

std::string LaunchSizeWriter::codeOf(const Extent& extent, int least) {
    if (extent.op < ExtentOp::Add)
        return (extent.op == ExtentOp::Number ? "" : "(long long)") + leafOf(extent);
    Part& part = *std::ranges::find(m_parts, extent, &Part::extent);
    if (!part.name.empty())
        return part.name;
    const int binding = extent.op >= ExtentOp::Min ? 0 : extent.op >= ExtentOp::Multiply ? 2 : 1;
    const std::string left = codeOf(extent.operands[0], std::max(binding, 1));
    const std::string right = codeOf(extent.operands[1], binding + 1);
    const std::string code =
        extent.op >= ExtentOp::Min
            ? fmt::format("{0} {2} {1} ? {0} : {1}", left, right, extent.op == ExtentOp::Min ? '<' : '>')
            : fmt::format("{} {} {}", left, "+-*/"[static_cast<int>(extent.op) - static_cast<int>(ExtentOp::Add)],
                          right);
    if (part.uses == 1)
        return binding < least ? '(' + code + ')' : code;
    part.name = freshName(m_source, fmt::format("extent_{}", ++m_named));
    m_declarations.push_back(fmt::format("const long long {} = {};", part.name, code));
    return part.name;
}

} // namespace leeway
