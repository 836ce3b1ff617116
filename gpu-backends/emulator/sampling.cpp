#include "gpu-backends/emulator/sampling.h"

#include <algorithm>
#include <cmath>
#include <random>

namespace leeway::emulator {
namespace {

constexpr std::size_t maxPatterns = 8;
constexpr std::size_t samplesOfAlikeLaunches = 2;

using Launches = std::vector<std::size_t>;

class Surveyor final : public StepTarget {
public:
    [[nodiscard]] std::uint64_t address(BufferIndex /*storage*/) const override { return 0; }
    Result<void> copy(BufferIndex /*from*/, BufferIndex /*to*/) override { return {}; }
    Result<void> fill(BufferIndex /*storage*/, std::span<const std::byte> /*element*/) override { return {}; }
    Result<void> read(BufferIndex /*storage*/, std::uint64_t /*offsetBytes*/, std::span<std::byte> /*into*/) override {
        return cancelled();
    }

    Result<void> launch(const Launch& launch) override {
        Group& group = m_groups[{launch.where, launch.shape}];
        group.all.push_back(m_survey.standIns.size());
        if (group.byArguments.size() <= maxPatterns)
            group.byArguments[launch.arguments].push_back(m_survey.standIns.size());
        m_survey.standIns.push_back(0);
        m_survey.warps += warpsOf(launch.shape);
        m_survey.blocks += static_cast<double>(launch.shape.grid.volume());
        if (const double warps = warpsOf(launch.shape) * static_cast<double>(group.all.size()); warps > m_mostWarps) {
            m_mostWarps = warps;
            m_survey.heaviest = launch.where;
        }
        return {};
    }

    Survey finish() {
        for (const auto& [key, group] : m_groups) {
            if (group.byArguments.size() > maxPatterns)
                choose(group.all, maxPatterns);
            else
                for (const auto& [arguments, launches] : group.byArguments)
                    choose(launches, samplesOfAlikeLaunches);
        }
        return std::move(m_survey);
    }

private:
    struct Group {
        Launches all;
        std::map<std::vector<std::vector<std::uint8_t>>, Launches> byArguments;
    };

    /// The middle one of each of `count` equal stretches stands for it.
    void choose(const Launches& launches, std::size_t count) {
        count = std::min(count, launches.size());
        for (std::size_t i = 0; i < count; ++i) {
            const std::size_t begin = i * launches.size() / count;
            const std::size_t end = (i + 1) * launches.size() / count;
            for (std::size_t each = begin; each < end; ++each)
                m_survey.standIns[launches[each]] = launches[(begin + end - 1) / 2];
        }
        m_survey.chosenLaunches += count;
    }

    Survey m_survey;
    double m_mostWarps = 0;
    std::map<std::pair<Location, LaunchShape>, Group> m_groups;
};

/// `count` numbers below `total`, in rising order: one from each of `count` equal stretches, at a place that varies.
std::vector<std::uint64_t> spread(std::uint64_t total, std::uint64_t count, std::mt19937_64& random) {
    const auto startOf = [&](std::uint64_t stretch) {
        return total / count * stretch + total % count * stretch / count;
    };
    std::vector<std::uint64_t> chosen(count);
    for (std::uint64_t i = 0; i < count; ++i)
        chosen[i] = startOf(i) + random() % (startOf(i + 1) - startOf(i));
    return chosen;
}

} // namespace

double warpsOf(const LaunchShape& shape) {
    return static_cast<double>(shape.grid.volume()) * std::ceil(static_cast<double>(shape.block.volume()) / 32);
}

std::optional<Survey> surveyLaunches(const Job& job) {
    Surveyor surveyor;
    return walkSteps(job, surveyor) ? std::optional(surveyor.finish()) : std::nullopt;
}

std::vector<std::vector<std::uint64_t>> dealSample(const Deal& deal, std::uint64_t count, std::uint64_t seed) {
    const auto dividedUp = [](std::uint64_t total, std::uint64_t part) { return (total - 1) / part + 1; };
    const std::uint64_t sms = std::min(deal.sms, deal.blocks);
    const std::uint64_t waves = dividedUp(deal.blocks, sms * deal.resident);
    const std::uint64_t groups = count >= deal.blocks ? sms * waves : std::max<std::uint64_t>(count / deal.resident, 1);
    std::mt19937_64 random(seed);
    std::vector<std::vector<std::uint64_t>> dealt;
    for (const std::uint64_t first : spread(sms, std::clamp<std::uint64_t>(groups / waves, 1, sms), random)) {
        std::vector<std::uint64_t> blocks;
        for (const std::uint64_t wave : spread(waves, std::min(groups, waves), random)) {
            // An SM that kept its place from wave to wave could stay in one column of the grid.
            const std::uint64_t sm = (first + ((seed + wave) * 0x9E3779B97F4A7C15 >> 32)) % sms;
            for (std::uint64_t slot = 0; slot < deal.resident; ++slot)
                if (const std::uint64_t block = (wave * deal.resident + slot) * sms + sm; block < deal.blocks)
                    blocks.push_back(block);
        }
        if (!blocks.empty())
            dealt.push_back(std::move(blocks));
    }
    if (dealt.empty())
        dealt.push_back({deal.blocks / 2});
    return dealt;
}

} // namespace leeway::emulator
