#include "gpu-backends/emulator/jit/tier.h"

#include <algorithm>

namespace leeway::emulator::jit {
namespace {

/// About what compiling takes.
constexpr Seconds forAnyKernel{0.01};
constexpr Seconds forEachOp{1.5e-4};
/// Compiling may take a core from the interpreter, so the rest of a job must be this many times as long.
constexpr double leastRepaid = 3;
/// Less says too little about how long the run will be.
constexpr Seconds leastToJudgeBy{0.001};
constexpr Seconds aMoment{2e-4};
constexpr int mostRetries = 4;

/// Each 4 bytes of a launch's parameters, but for those of an 8-byte one that may be an address.
std::vector<std::optional<std::uint32_t>> wordsOf(const Launch& launch, const Program& program) {
    std::vector<std::uint32_t> words;
    for (std::size_t i = 0; i < program.parameters.size(); ++i) {
        const auto [offset, size] = program.parameters[i];
        words.resize((offset + size + 3) / 4);
        std::ranges::copy(launch.arguments[i], reinterpret_cast<std::uint8_t*>(words.data()) + offset);
    }
    std::vector<std::optional<std::uint32_t>> known(words.begin(), words.end());
    for (const auto [offset, size] : program.parameters)
        if (const std::uint32_t at = offset / 4; size == 8 && offset % 8 == 0 && words[at + 1] != 0)
            known[at] = known[at + 1] = std::nullopt;
    return known;
}

} // namespace

Tier::Tier(const Program& program, const Dim3& block, const Settings& settings)
    : m_program(program), m_settings(settings), m_wanted{.block = block, .counts = settings.counts} {}

void Tier::startLaunch(const Launch& launch, std::array<double, 2> progress) {
    m_inLaunch = {};
    m_progress = progress;
    std::vector<std::optional<std::uint32_t>> words = wordsOf(launch, m_program);
    for (std::size_t i = 0; m_hasLaunched && i < words.size(); ++i)
        words[i] = words[i] == m_wanted.parameters[i] ? words[i] : std::nullopt;
    if (std::exchange(m_hasLaunched, true) && words == m_wanted.parameters)
        return;
    m_wanted.parameters = std::move(words);
    m_coming = {};
    if (const auto known = m_settings.jit->find(m_program, m_wanted)) {
        m_lessons = known->lessons;
        m_coming = known->kernel;
    }
    m_kernel = nullptr;
    m_isSettled = false;
    m_spent = {};
    m_firstProgress = progress[0];
}

void Tier::finishLaunch() {
    m_spent += m_inLaunch.elapsed();
}

bool Tier::isWorthIt(double ofLaunch, double gain) const {
    const Seconds cost = forAnyKernel + forEachOp * m_program.ops.size();
    const Seconds spent = gain * (m_spent + m_inLaunch.elapsed());
    const double now = std::lerp(m_progress[0], m_progress[1], ofLaunch);
    const bool hasMuchLeft = now > m_firstProgress && spent * (1 - now) > leastRepaid * cost * (now - m_firstProgress);
    return spent > leastToJudgeBy && (hasMuchLeft || (now == m_firstProgress && spent > cost) || spent > 10 * cost);
}

void Tier::advance(double ofLaunch, std::span<const SegmentCount> counts) {
    std::unique_lock lock(m_mutex, std::defer_lock);
    if (m_settings.compilesAfter)
        lock.lock();
    if ((!lock.owns_lock() && !lock.try_lock()) || m_isSettled)
        return;
    const bool hasRun = counts[m_program.entry].warps > 0;
    const bool isTime = m_settings.compilesAfter ? m_polls++ >= *m_settings.compilesAfter
                                                 : (hasRun || m_lessons) && isWorthIt(ofLaunch, 1);
    if (!m_coming.valid() && isTime) {
        if (!m_lessons)
            m_lessons = firstLessons(m_program, hasRun ? counts : counts.first(0));
        m_coming = m_settings.jit->compile(m_program, m_wanted, *m_lessons).kernel;
    }
    if (m_coming.valid() && (m_settings.compilesAfter || m_coming.wait_for(Seconds(0)) == std::future_status::ready)) {
        m_kernel = m_coming.get();
        ++m_version;
        m_isSettled = true;
    }
}

std::shared_ptr<const Kernel> Tier::kernel() {
    const std::scoped_lock lock(m_mutex);
    return m_kernel;
}

bool Tier::isStillCompiling() {
    if (m_isSettled.load(std::memory_order_relaxed))
        return false;
    std::unique_lock lock(m_mutex);
    const auto coming = m_coming;
    lock.unlock();
    return coming.valid() && coming.wait_for(aMoment) != std::future_status::ready;
}

void Tier::learn(std::uint32_t version, Learner& learner, double ofLaunch) {
    const std::scoped_lock lock(m_mutex);
    auto [lessons, gain] = learner.revised(*m_lessons);
    if (lessons == m_lessons || version != m_version || !m_isSettled || m_retries == mostRetries ||
        !(m_settings.compilesAfter || isWorthIt(ofLaunch, gain)))
        return;
    // In the end nothing is assumed anywhere, rather than finding one segment after another.
    if (++m_retries == mostRetries && lessons.trust != m_lessons->trust)
        std::ranges::fill(lessons.trust, Trust::Nothing);
    m_lessons = std::move(lessons);
    m_coming = m_settings.jit->compile(m_program, m_wanted, *m_lessons).kernel;
    m_isSettled = false;
}

} // namespace leeway::emulator::jit
