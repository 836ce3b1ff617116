#include "app/cli/report.h"
#include "app/cli/task.h"
#include "core/explore/registers/find_holders.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <iostream>

namespace leeway::cli {

namespace {

using Json = nlohmann::ordered_json;

std::vector<std::string> registersOf(const Share& share, const HeldCode& code) {
    std::vector<std::string> names;
    names.reserve(share.tenures.size());
    for (const int tenure : share.tenures)
        names.push_back(code.tenures[tenure].reg);
    std::ranges::sort(names, {},
                      [](const std::string& name) { return std::pair(name.size(), std::string_view(name)); });
    return names;
}

Location placeOfPeak(const HeldCode& code) {
    // A move or a spill may have no line, so the last instruction before it that has one stands in.
    for (int at = code.peak; at >= 0 && at < std::ssize(code.analysis.instructions); --at)
        if (const std::vector<Location>& source = code.analysis.instructions[at].source; !source.empty())
            return source.front();
    return {};
}

std::string loopOfPeak(const HeldCode& code) {
    const std::optional<int> loop = code.loopAt(code.peak);
    return loop ? code.loopSites[*loop] : "";
}

Json textOrNull(const std::string& text) {
    return text.empty() ? Json() : Json(text);
}

Json asJson(const KernelRegisters& kernel) {
    const HeldCode& code = kernel.code();
    Json holders = Json::array();
    for (const Share& share : sharesAt(code, code.peak)) {
        const Holder& holder = kernel.holders[share.holder];
        holders.push_back({{"kind", nameOf(holder.kind)},
                           {"name", textOrNull(holder.name)},
                           {"site", textOrNull(holder.site)},
                           {"type", textOrNull(holder.type)},
                           {"file", textOrNull(holder.where.file)},
                           {"line", holder.where.line},
                           {"registers", share.registers},
                           {"names", registersOf(share, code)}});
    }
    const Coverage coverage = coverageAtPeak(kernel, code);
    const Location place = placeOfPeak(code);
    const Json nextStep =
        kernel.nextStep ? Json{{"registers", kernel.nextStep->maxRegisters}, {"occupancy", kernel.nextStep->fraction}}
                        : Json();
    return {{"name", kernel.name},
            {"code", kernel.sass ? "sass" : "ptx"},
            {"registers", kernel.resources.registers},
            {"spill_bytes", kernel.resources.spillStoreBytes + kernel.resources.spillLoadBytes},
            {"occupancy", kernel.occupancy},
            {"next_step", nextStep},
            {"peak",
             {{"live", code.liveAtPeak()},
              {"file", textOrNull(place.file)},
              {"line", place.line},
              {"loop", textOrNull(loopOfPeak(code))},
              {"floats", {{"live", coverage.floatRegisters}, {"named", coverage.named}, {"tied", coverage.tied}}},
              {"holders", holders}}}};
}

std::string asText(const Holder& holder) {
    if (holder.kind == Holder::Kind::Variable)
        return fmt::format("{}  {}", holder.site.empty() ? holder.name : holder.site, holder.type);
    return fmt::format("{}{}{}", nameOf(holder.kind), holder.name.empty() ? "" : " in ", holder.name);
}

std::string asText(const KernelRegisters& kernel) {
    const HeldCode& code = kernel.code();
    std::string text = fmt::format("{}: {} registers, {:.3g} % occupancy", kernel.name, kernel.resources.registers,
                                   100 * kernel.occupancy);
    if (const int spilled = kernel.resources.spillStoreBytes + kernel.resources.spillLoadBytes)
        text += fmt::format(", {} bytes of spills", spilled);
    if (kernel.nextStep)
        text += fmt::format("; {} registers would give {:.3g} %", kernel.nextStep->maxRegisters,
                            100 * kernel.nextStep->fraction);
    text += fmt::format("\n{} are live at the peak of the {}", code.liveAtPeak(), kernel.sass ? "SASS" : "PTX");
    if (const Location place = placeOfPeak(code); place.line > 0)
        text += fmt::format(", at {}:{}", place.file, place.line);
    if (const std::string loop = loopOfPeak(code); !loop.empty())
        text += " in " + loop;
    text += fmt::format("\n\n  {:>9}  {:>5}  {}\n", "registers", "line", "held by");
    for (const Share& share : sharesAt(code, code.peak)) {
        const Holder& holder = kernel.holders[share.holder];
        text += fmt::format("  {:>9g}  {:>5}  {}\n", share.registers,
                            holder.where.line > 0 ? std::to_string(holder.where.line) : "", asText(holder));
    }
    return text;
}

} // namespace

Result<ExitStatus> showRegisters(Task& task) {
    Explorer explorer = LEEWAY_TRY(task.openExplorer());
    const std::vector<KernelRegisters> kernels = LEEWAY_TRY(findHolders(explorer, task.plan, task.control));
    std::vector<std::string> remarks;
    if (const auto first = std::ranges::find(kernels, false, [](const auto& one) { return one.sass.has_value(); });
        first != kernels.end())
        remarks.push_back(fmt::format("These are the PTX's registers, which rank the holders but do not add up to what "
                                      "ptxas allocates: {}.",
                                      first->whyNoSass));
    task.progress.clear();
    if (!task.arguments.json) {
        for (const KernelRegisters& kernel : kernels)
            std::cout << (&kernel == kernels.data() ? "" : "\n") << asText(kernel) << std::flush;
        note(remarks);
        return Done;
    }
    remarks.insert(remarks.begin(), task.warnings.begin(), task.warnings.end());
    Json report{{"device", task.device}, {"kernels", Json::array()}};
    for (const KernelRegisters& kernel : kernels)
        report["kernels"].push_back(asJson(kernel));
    std::cout << commandJson(report, remarks) << std::flush;
    return Done;
}

} // namespace leeway::cli
