#include "views/common/glossary.h"

#include "core/quality/outside_metrics.h"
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
    {"live",
     "A register is live from a write to the last read of that value. ptxas allocates a few more than the "
     "SASS has live. The PTX's virtual registers only rank variants: ptxas' count can be above or below theirs."},
    {"temporaries",
     "Floating-point values that no variable holds: parts of an expression, on their way to its result."},
    {"addresses", "Pointers that the compiler has worked out, and keeps for loads and stores."},
    {"indices", "Integers that no variable holds: offsets, trip counts, and parts of expressions."},
    {"sass", "The card's own machine code, which ptxas makes from the PTX. Its registers are the real ones."},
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
    {"race", "Two threads reach the same memory, at least one writes, and no barrier says which goes first. The result "
             "may then change from run to run."},
    {"schedule", "One order in which the warps of a block take turns. A card may pick any, so a dropped barrier is run "
                 "under several, and the worst error counts."},
    {"quality size", "Outputs and counts are for the workload's [params]. Only the time is for its [timing] size."},
    {"modelled",
     "Predicted from the emulator's counts and addresses, ptxas' figures and the card's rates. No GPU ran this."},
    {"measured", "Taken from a run on a real GPU."},
    {"emulated", "From running the kernel's PTX on this computer's CPU. A GPU may differ in the last bits."},
    {"speed-up", "The exact kernel's time divided by the variant's. Above 1 is faster."},
    {"error", "How far the worst output is from the exact kernel's, by the metric that the workload picks for it."},
    {"noise", "The error between two runs of the exact kernel on the GPU. A smaller error means nothing."},
    {"outdone", "Another variant is at least as accurate and, even allowing for the error band, at least as fast."},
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
    {"error band",
     "How far the truth can be expected to lie from this figure. For the model it comes from its errors on "
     "real cards, and for a measured speed-up from the spread of the repeats."},
    {"no clear difference", "The speed-up's error band takes in 1, so either kernel may be the faster."},
    {"no error band",
     "This time was saved by an earlier model, which did not know its error. Run (F5) models it again."},
    {"sm", "A streaming multiprocessor: one of the card's processors, with its own registers, pipes, shared memory "
           "and L1. A block runs on one SM."},
    {"load", "How much of the launch's time a resource would need if nothing else held the work up. The greatest load "
             "is the limit."},
    {"supply", "The requests that memory answers in a cycle. It grows with the warps that wait, up to the bandwidth."},
    {"demand", "The requests that the other warps make in a cycle. It grows with their number, up to what the pipes "
               "can compute, and is none when all warps wait."},
    {"roof", "The most operations a second that the pipes, or a level of memory at that intensity, allow. A "
             "multiply-add is two."},
    {"intensity", "Operations for each byte that a level of memory moves. Under the sloping roof that level is the "
                  "limit, and under the flat one the pipes are."},
    {"reuse distance", "The bytes of other lines that were touched since a line's last use. If that is more than a "
                       "cache holds, the line has gone."},
    {"l1", "Each SM's own cache. It shares its storage with shared memory, and writes go through it to L2."},
    {"l2", "The cache that all SMs share, in front of DRAM."},
    {"dram", "The card's main memory, where the buffers live."},
    {"shared memory", "A block's own fast storage on its SM, in 32 banks."},
    {"local memory", "A thread's spills, and its arrays that cannot live in registers. They go through L1."},
    {"turns waited", "Atomics on one address go one at a time. This counts the turns that they wait."},
    {"hit", "The sector was in the cache."},
    {"first use", "A miss because the sector had not been read before: in L1, by this SM. No cache could avoid it."},
    {"capacity", "A miss because more was touched since the sector's last use than the cache holds."},
    {"associativity", "A miss although the cache had room: too many lines wanted the same set, as with strides of a "
                      "power of two."},
    {"in flight", "A miss because the sector had been asked for, but had not yet arrived."},
    {"miss limit", "A miss because the limit on outstanding misses changed the order of the requests."},
    {"power", "The card's mean over the launch. Static power is drawn whatever runs, and the rest goes with the work."},
    {"masked", "The flipped bit left no trace: every output has the same bits as without it."},
    {"corrupted", "The run ended as usual, but with a wrong output. Nothing would tell you."},
    {"crashed", "The flipped bit led to a bad access, a trap, or a launch that cannot be made."},
    {"hung", "The run could never end, or went on for ten times its usual number of instructions."},
    {"interval", "Faults are a random sample. Wilson's interval holds the true rate about 95 times in 100."},
    {"predicted", "Estimated from what each result flows into and how often it is made, with no fault injected."},
    {"time share", "The part of the launch's modelled time that goes to this code. A call includes what it calls."},
};

constexpr std::pair<Bound, const char*> bounds[] = {
    {Bound::Latency, "Warps wait for results, of loads above all, and too few others are ready to run meanwhile."},
    {Bound::Issue, "Each of an SM's four schedulers starts at most one instruction in a cycle, of whatever kind."},
    {Bound::Fp64, "The pipe for doubles. On most cards outside data centres it is 32 or 64 times slower than fp32."},
    {Bound::Fp32, "The pipe that adds and multiplies floats."},
    {Bound::Fp16, "The pipe for 16-bit floats, which is fastest on pairs."},
    {Bound::Integer, "The pipe for integers, and so for indices, addresses and comparisons."},
    {Bound::Conversions, "Changes between types, such as float and half, which are slower than arithmetic."},
    {Bound::SpecialFunctions, "The unit for reciprocals, roots, exponentials, logarithms and sines."},
    {Bound::Tensor, "The units that multiply small matrices."},
    {Bound::L1Bandwidth, "All loads and stores pass through one unit of the SM. Scattered ones take several passes."},
    {Bound::BankConflicts, "Threads of a warp that want different words of one shared-memory bank take turns."},
    {Bound::Atomics, "Updates that no other thread can come between. Those on one address go one at a time."},
    {Bound::Spills, "Values that do not fit in the registers are stored to memory and loaded again."},
    {Bound::L2Bandwidth, "The bytes a second between the SMs and the cache that they share."},
    {Bound::DramBandwidth, "The bytes a second between L2 and the card's main memory."},
    {Bound::BlockDispatch, "The card starts only so many blocks in a second, which shows when they are very short."},
    {Bound::LaunchOverhead, "The few microseconds that any launch takes, even of an empty kernel."},
};

QString link(const QString& term, const QString& shown, const QColor& colour) {
    return QString("<a href='%1' style='text-decoration:none; color:%2'>%3</a>")
        .arg(term, colour.name(), escaped(shown).replace(' ', "&nbsp;"));
}

} // namespace

QString explain(const QString& term) {
    for (const auto& [name, meaning] : glossary)
        if (term.compare(name, Qt::CaseInsensitive) == 0)
            return meaning;
    for (const auto& [bound, meaning] : bounds)
        if (term.compare(qs(nameOf(bound)), Qt::CaseInsensitive) == 0)
            return meaning;
    for (const Metric metric : usableMetrics())
        if (const OutsideMetric* outside = outsideMetricOf(metric); outside && term == qs(outside->name))
            return qs(outside->summary);
    return {};
}

QString explain(Bound bound) {
    return explain(qs(nameOf(bound)));
}

QString term(const QString& term, const QString& shown) {
    return link(term, shown.isEmpty() ? term : shown, colours().dim);
}

QString term(Bound bound) {
    return "<b>" + link(qs(nameOf(bound)), qs(nameOf(bound)), colours().text) + "</b>";
}

QString dimmed(const QString& richText) {
    return QString("<span style='color:%1'>%2</span>").arg(colours().dim.name(), richText);
}

QString strong(const QString& richText) {
    return QString("<b style='color:%1'>%2</b>").arg(colours().text.name(), richText);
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
