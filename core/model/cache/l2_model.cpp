#include "core/model/cache/l2_model.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace leeway {

namespace {

constexpr double windowGrowth = 1.05;

/// The bytes touched between two blocks that start `lag` apart. Within a wave they overlap, and in the first they
/// start together.
double distanceAtLag(const GridFootprint& footprint, const Dealing& dealing, double lag) {
    const double wave = std::min(dealing.blocks, dealing.sms * dealing.residentBlocks);
    if (lag > wave)
        return footprint.bytes(lag);
    return footprint.bytes(wave) * lag / wave * (1 - wave / dealing.blocks);
}

/// Spreads the sectors that are new to their SM over the lags at which other blocks have used them.
void addSharing(ReuseHistogram& reuse, double sectors, std::size_t stream, const GridFootprint& footprint,
                const Dealing& dealing) {
    reuse.first = std::min(sectors, footprint.sectors(stream, dealing.blocks));
    for (double lag = 1; lag < dealing.blocks;) {
        const double next = std::min(std::ceil(lag * windowGrowth), dealing.blocks);
        const double slope = (footprint.sectors(stream, next) - footprint.sectors(stream, lag)) / (next - lag);
        // The first blocks have no such window before them.
        const double unshared = footprint.sectors(stream, lag) + slope * (dealing.blocks - lag);
        const double left = std::clamp(unshared, reuse.first, sectors);
        reuse.add(distanceAtLag(footprint, dealing, lag), sectors - left);
        sectors = left;
        lag = next;
    }
    reuse.add(footprint.bytes(dealing.blocks), sectors - reuse.first);
}

} // namespace

StreamReuse measureL2Reuse(std::vector<L2Request> requests, std::size_t buffers) {
    std::ranges::stable_sort(requests, {}, &L2Request::cycle);
    StreamReuse reuse(2 * buffers);
    ReuseStack stack;
    struct Line {
        unsigned present = 0;
        unsigned dirty = 0;
        double distanceBytes = 0; ///< The longest since all its sectors were last used.
        unsigned usedSince = 0;
    };
    std::vector<Line> lines;
    for (const auto& [cycle, event] : requests) {
        const ReuseStack::Use use = stack.use(event.address());
        lines.resize(std::max(lines.size(), use.line + 1));
        Line& line = lines[use.line];
        const double distance = use.distanceBytes.value_or(0);
        if (distance > line.distanceBytes || (line.present & ~line.usedSince) == 0)
            line = {line.present, line.dirty, distance};
        const auto count = [&](bool writes, unsigned known) {
            ReuseHistogram& into = reuse[streamOf(event.buffer, writes)];
            into.first += std::popcount(event.sectors & ~known);
            into.add(distance, std::popcount(event.sectors & known & line.usedSince));
            into.add(line.distanceBytes, std::popcount(event.sectors & known & ~line.usedSince));
        };
        if (event.reads())
            count(false, line.present);
        if (event.writes())
            count(true, line.dirty);
        line.present |= event.sectors;
        line.usedSince |= event.sectors;
        line.dirty |= event.writes() ? event.sectors : 0;
    }
    return reuse;
}

StreamReuse estimateL2Reuse(const StreamReuse& passedOn, const GridFootprint& footprint, const Dealing& dealing) {
    const double wave = std::min(dealing.blocks, dealing.sms * dealing.residentBlocks);
    // A block cannot touch more for the first time than it touches at all. Scaling up a loop may say that it does.
    const auto newToSm = [&](std::size_t stream) {
        return std::min(passedOn[stream].first, dealing.blocks * footprint.sectors(stream, 1));
    };
    double bytesOfAnSm = lineBytes;
    for (std::size_t stream = 0; stream < passedOn.size(); stream += 2)
        bytesOfAnSm +=
            std::max(newToSm(stream), newToSm(stream + 1)) * sectorBytes * wave / dealing.blocks / dealing.sms;
    const double otherSms = std::clamp(footprint.bytes(wave) / bytesOfAnSm, 1.0, dealing.sms);

    StreamReuse reuse(passedOn.size());
    for (std::size_t stream = 0; stream < passedOn.size(); ++stream) {
        if (passedOn[stream].total() == 0)
            continue;
        // Where the block that was swept does not use a buffer, no sharing of it is known.
        if (footprint.sectors(stream, 1) == 0) {
            reuse[stream] = passedOn[stream];
            continue;
        }
        addSharing(reuse[stream], newToSm(stream), stream, footprint, dealing);

        // What an SM asks for again is shared with the other SMs as much as it was the first time.
        const double own =
            std::min(1.0, footprint.sectors(stream, wave) * dealing.blocks / wave / std::max(newToSm(stream), 1.0));
        const auto addAgain = [&](double distanceBytes, double sectors) {
            reuse[stream].add(distanceBytes, sectors * own);
            reuse[stream].add(distanceBytes * own / dealing.sms, sectors * (1 - own));
        };
        addAgain(footprint.bytes(wave), passedOn[stream].first - newToSm(stream));
        for (const auto& [bin, sectors] : passedOn[stream].bins)
            addAgain(std::min(ReuseHistogram::distanceOf(bin) * otherSms, footprint.bytes(dealing.blocks)), sectors);
    }
    return reuse;
}

std::vector<BufferHistory::Reuse> BufferHistory::step(std::span<const Use> uses) {
    ++m_steps;
    std::vector<Reuse> reuses;
    for (const Use& use : uses) {
        const auto last = m_last.find(use.buffer);
        if (last == m_last.end() || use.bytes == 0) {
            reuses.emplace_back();
            continue;
        }
        // On average, half of each step at either end lies between the two uses of a line.
        std::map<std::uint32_t, double> between;
        for (const auto& [buffer, other] : m_last)
            if (other.step >= last->second.step)
                between[buffer] = other.step == last->second.step ? other.bytes / 2 : other.bytes;
        for (const Use& other : uses) {
            double& bytes = between[other.buffer];
            bytes = std::max(bytes, std::min(bytes + other.bytes / 2, other.bytes));
        }
        double distance = 0;
        for (const auto& [buffer, bytes] : between)
            distance += bytes;
        reuses.push_back({std::min(1.0, last->second.bytes / use.bytes), distance});
    }
    for (const Use& use : uses)
        m_last[use.buffer] = {m_steps, use.bytes};
    return reuses;
}

} // namespace leeway
