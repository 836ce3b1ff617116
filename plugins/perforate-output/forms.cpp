#include "plugins/perforate-output/forms.h"

#include "core/source/host_code.h"
#include "core/technique/perforation/pattern_code.h"
#include "core/technique/statement_edits.h"
#include "plugins/perforate-output/fill_body.h"
#include "plugins/perforate-output/guards.h"
#include "plugins/perforate-output/integers.h"

#include <fmt/format.h>

#include <algorithm>

namespace leeway::perforating {

namespace {

constexpr int packingBytes = (32 + 1024) * 4;
constexpr int warpThreads = 32;

const Function& functionOf(const PerforatedKernel& kernel) {
    return kernel.writer.source->functions[kernel.writer.function()];
}

/// The text of some lines, each on a new one inside the kernel's braces, and the start of the line after them.
std::string inBraces(const PerforatedKernel& kernel, const Lines& lines) {
    const std::string newLine = "\n" + indentAt(*kernel.writer.source, functionOf(kernel).kernel->body.finish());
    std::string text;
    for (const std::string& line : indented(lines))
        text += newLine + line;
    return text + newLine;
}

std::string whyGridStays(const PerforatedKernel& kernel) {
    const Effects& effects = kernel.slicer.effects();
    if (!kernel.common())
        return "a thread stores to several places, of which some are kept and some are not";
    if (effects.reachesOut)
        return "it also writes other memory. To skip that work too, name all of its outputs in one choice";
    if (effects.cooperates)
        return "its threads work together, so all of them are needed";
    if (effects.knowsRealThread)
        return "a helper reads the thread's index itself, and would see that of the smaller grid";
    if (kernel.perforation.scheme == Perforation::Scheme::Custom)
        return "the kept elements of a custom scheme cannot be counted off";
    return "its threads do not simply count along the axis that has the gaps";
}

/// All threads run, and those of skipped elements pass over what only those need.
KernelForm masked(const PerforatedKernel& kernel) {
    const Writer& writer = kernel.writer;
    KernelForm form{.name = "masked",
                    .remark = fmt::format("'{}' keeps its grid, because {}. A warp saves time only where all of its "
                                          "elements are skipped.",
                                          functionOf(kernel).name, whyGridStays(kernel))};
    if (kernel.common()) {
        const NodeId body = kernel.loop() ? kernel.syntax()[*kernel.loop()].children[3] : writer.body();
        form.rewrites = guardsFor(writer, kernel.slicer, body, kernel.common()->isKept());
        return form;
    }
    for (const Store& store : writer.stores)
        form.rewrites.emplace_back(guardFor(writer, kernel.slicer, store, kernel.coordinatesOf(store.place).isKept()));
    return form;
}

/// Whether the threads of one warp may disagree about being kept.
bool splitsWarps(const PerforatedKernel& kernel) {
    const Writer& writer = kernel.writer;
    const bool isWide = std::ranges::all_of(writer.samples, [&](const Sample& sample) {
        return valueIn(builtIn("blockDim", 0), sample, writer).value_or(1) % warpThreads == 0;
    });
    for (const Group& group : kernel.common()->deciding())
        for (int axis = 0; axis < (isWide ? 1 : 3); ++axis)
            if (group.value.mentions(gridThread(axis)) || group.value.mentions(builtIn("threadIdx", axis)))
                return true;
    return false;
}

/// The same as `masked`, with a block's threads renumbered so that those of kept elements share warps.
std::optional<KernelForm> packed(const PerforatedKernel& kernel, const Facts& facts) {
    const Effects& effects = kernel.slicer.effects();
    if (!kernel.common() || kernel.loop() || effects.usesWarps || effects.knowsRealThread || !splitsWarps(kernel) ||
        spareSharedBytes(kernel.writer.function(), facts) < packingBytes)
        return std::nullopt;
    KernelForm form = masked(kernel);
    form.name = "packed";
    form.remark = fmt::format("'{}' keeps its grid, because {}. Each block gathers its kept elements into whole warps.",
                              functionOf(kernel).name, whyGridStays(kernel));
    const std::string self = kernel.name("self");
    form.rewrites.emplace_back(wrapped(
        kernel, {"// The threads with kept elements change places with others, so that they fill whole warps.",
                 fmt::format("const uint3 {} = leeway::perforated::packed({});", self, kernel.common()->isKept()),
                 fmt::format("const uint3 threadIdx = {};", self)}));
    return form;
}

FollowingKernel fillKernel(const PerforatedKernel& kernel) {
    const Writer& writer = kernel.writer;
    const Perforation& perforation = kernel.perforation;
    const Lines lines = visitStores(writer, kernel.slicer, [&](const Place& place) -> Lines {
        const Coordinates at = kernel.coordinatesOf(place);
        return {fmt::format("leeway::perforated::fill<{}>({},", fillCode(perforation.fill), at.pattern()),
                fmt::format("    {}, {}, {},", at.point(false), kernel.sizes.stride(perforation.yAxis).code,
                            perforation.xAxis ? kernel.sizes.stride(*perforation.xAxis).code : "0"),
                fmt::format("    [&](int {0}) {{ return &{1}[{2} + {0}]{3}; }});", kernel.name("offset"),
                            kernel.syntax().names[place.base].text, at.flatIndex(), place.member)};
    });
    const std::string& name =
        std::ranges::find(writer.source->host->kernels, writer.function(), &HostKernel::function)->name;
    return {
        freshName(*writer.source, name + "_fill"),
        fmt::format("Fills in the elements that {} now skips, in an array of the shape {}.", name, kernel.sizes.text()),
        "{" + inBraces(kernel, lines) + "}"};
}

} // namespace

WrapBody wrapped(const PerforatedKernel& kernel, const Lines& before, const Lines& after) {
    return {kernel.writer.function(), inBraces(kernel, before), inBraces(kernel, after)};
}

std::vector<KernelForm> formsOf(const PerforatedKernel& kernel, const Facts& facts) {
    std::vector<KernelForm> forms;
    const auto tried = [&](std::optional<KernelForm> form) {
        if (form)
            forms.push_back(std::move(*form));
        return form.has_value();
    };
    tried(fused(kernel));
    if (!tried(shrunken(kernel)) && !tried(dealt(kernel)) && !tried(strided(kernel))) {
        tried(packed(kernel, facts));
        tried(masked(kernel));
    }
    for (KernelForm& form : forms) {
        ShapeChange& shape = form.shape;
        shape.kernel = kernel.writer.function();
        std::ranges::copy(kernel.sizes.parameters(), std::back_inserter(shape.parameters));
        if (!form.fills && kernel.perforation.fill != Perforation::Fill::None)
            shape.follower = fillKernel(kernel);
        shape.caveat = fmt::format(
            "The patch takes what '{}' writes to have the shape {}.{}", functionOf(kernel).name, kernel.sizes.text(),
            kernel.sizes.isFixed()
                ? " The kernel's parameters do not give all of it, so export it again for another size."
                : "");
    }
    return forms;
}

} // namespace leeway::perforating
