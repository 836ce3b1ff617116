#include "views/common/glossary.h"

#include "views/common/theme.h"
#include "views/common/wording.h"

#include <QToolTip>

namespace leeway::views {

namespace {

constexpr std::pair<const char*, const char*> glossary[] = {
    {"occupancy", "The share of a multiprocessor's warp slots that the kernel can fill. More resident warps hide more "
                  "waiting, but past a point they gain nothing."},
    {"registers", "The 32-bit registers that ptxas gives each thread. All resident threads share one register file, so "
                  "fewer registers can mean higher occupancy."},
    {"live", "A register is live from a write to the last read of that value. These are PTX's virtual registers, in "
             "32-bit units: their peak ranks variants, and ptxas' own count can be above or below it."},
    {"next step", "The most registers with which another block fits on a multiprocessor."},
    {"spill",
     "A value that does not fit in the registers is stored to memory and loaded again. The figure is the bytes "
     "of such stores in the kernel's code."},
    {"limited by", "The resource that runs out first as blocks are placed on a multiprocessor."},
    {"sector",
     "The 32-byte piece in which global memory is read and written. Scattered accesses ask for more of them."},
    {"warp instruction", "A warp is 32 threads that run together. This counts each PTX instruction once for each warp "
                         "that ran it."},
    {"bank conflict", "Threads of a warp that want different words of one shared-memory bank take turns. This counts "
                      "the extra turns."},
    {"quality size", "Outputs and counts are for the workload's [params]. Only the time is for its [timing] size."},
    {"modelled", "Predicted from the emulator's counts, ptxas' figures and the card's rates. No GPU ran this."},
    {"measured", "Taken from a run on a real GPU."},
    {"emulated", "From running the kernel's PTX on this computer's CPU. A GPU may differ in the last bits."},
    {"speed-up", "The exact kernel's time divided by the variant's. Above 1 is faster."},
    {"error", "How far the worst output is from the exact kernel's, by the metric that the workload picks for it."},
    {"noise", "The error between two runs of the exact kernel on the GPU. A smaller error means nothing."},
    {"outdone", "Another variant is at least as fast and at least as accurate, and better in one of the two."},
    {"nrmse", "The root of the summed squared differences, divided by the root of the exact output's summed squares."},
    {"nrmse_centred", "NRMSE with the exact output's mean taken out of the divisor, so an offset cannot hide errors."},
    {"mean_relative", "The mean of each element's difference divided by its exact value."},
    {"max_relative", "The largest of each element's difference divided by its exact value."},
    {"mean_abs", "The mean size of the differences, in the output's own unit."},
    {"max_abs", "The largest difference, in the output's own unit."},
    {"dssim", "Structural dissimilarity: 0 for equal pictures, and more the lower their SSIM."},
    {"mismatch", "The share of elements that differ at all, for outputs that are labels."},
    {"psnr", "Peak signal-to-noise ratio. Higher is closer; above about 40 dB pictures look the same."},
    {"ssim", "Structural similarity of two pictures' brightness, contrast and texture. 1 is equal."},
    {"non-finite", "Elements where the variant has a NaN or an infinity that the exact output lacks. One is enough to "
                   "fail every error budget."},
    {"ptx", "NVIDIA's virtual assembly, which ptxas then compiles to the card's machine code."},
    {"cfg", "The control-flow graph: straight runs of instructions, and the branches between them."},
};

} // namespace

QString explain(const QString& term) {
    for (const auto& [name, meaning] : glossary)
        if (term.compare(name, Qt::CaseInsensitive) == 0)
            return meaning;
    return {};
}

QString term(const QString& term, const QString& shown) {
    return QString("<a href='%1' style='text-decoration:none; color:%2'>%3</a>")
        .arg(term, colours().dim.name(), escaped(shown.isEmpty() ? term : shown).replace(' ', "&nbsp;"));
}

QString dimmed(const QString& richText) {
    return QString("<span style='color:%1'>%2</span>").arg(colours().dim.name(), richText);
}

QString changeText(const QString& before, const QString& after) {
    return "<b>" + (before == after ? after : before + "&nbsp;→&nbsp;" + after) + "</b>";
}

TermLabel::TermLabel(const QString& name) {
    setObjectName(name);
    setTextFormat(Qt::RichText);
    setWordWrap(true);
    setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::LinksAccessibleByMouse);
    connect(this, &QLabel::linkHovered, this, [this](const QString& link) {
        const QString meaning = explain(link);
        QToolTip::showText(QCursor::pos(), meaning.isEmpty() ? meaning : plainTip(meaning), this);
    });
}

} // namespace leeway::views
