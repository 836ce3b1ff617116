#include "core/explore/modeller.h"

#include "core/model/time_model.h"
#include "core/sass/disassembler.h"

namespace leeway {

namespace {

constexpr Seconds stopPollInterval{0.02};

} // namespace

Result<sass::Listing> listingOf(const std::filesystem::path& disassembler, const Blob& cubin, Cache* cache,
                                const Control& control) {
    const std::string key = "sass " + disassembler.string() + ' ' + cubin.hash();
    if (const auto kept = cache ? cache->find(key) : std::nullopt)
        return sass::parse(*kept);
    const std::string text = LEEWAY_TRY(sass::disassemble(disassembler, cubin.text(), control));
    if (cache)
        cache->store(key, text);
    return sass::parse(text);
}

Modeller::Modeller(Tracer& tracer, Card card, const std::optional<std::filesystem::path>& cacheFolder)
    : m_tracer(&tracer), m_card(std::move(card)), m_disassembler(sass::findDisassembler()),
      m_cache(cacheFolder ? std::make_shared<Cache>(*cacheFolder) : nullptr) {}

void Modeller::stop() {
    m_cubinHash.clear();
    m_reader = {};
    m_listing = {};
}

void Modeller::prepare(const JobCode& code) {
    if (code.cubin.hash() == m_cubinHash)
        return;
    stop();
    m_cubinHash = code.cubin.hash();
    if (!m_disassembler || code.cubin.empty())
        return;
    std::packaged_task<Result<sass::Listing>(std::stop_token)> read(
        [disassembler = *m_disassembler, cubin = code.cubin, cache = m_cache](std::stop_token token) {
            return listingOf(disassembler, cubin, cache.get(), {std::move(token)});
        });
    m_listing = read.get_future();
    m_reader = std::jthread(std::move(read));
}

Result<Modelled> Modeller::model(const Job& job, const ResourcesByKernel& resources, const RunOptions& options,
                                 const Control& control) {
    prepare(job.code);
    const JobTrace trace = LEEWAY_TRY(m_tracer->trace(job, {m_card, resources}, options, control));
    Modelled modelled{.counters = countersOf(trace)};
    const sass::Listing* listing = nullptr;
    if (m_listing.valid()) {
        while (m_listing.wait_for(stopPollInterval) != std::future_status::ready)
            if (control.stop.stop_requested())
                return cancelled();
        if (const Result<sass::Listing>& read = m_listing.get())
            listing = &*read;
        else
            modelled.remarks.push_back("the model had only the PTX to go by: " + read.error().message);
    }
    modelled.performance = modelPerformance(m_card, trace, job.code, resources, listing);
    return modelled;
}

Result<Counters> Modeller::count(const Job& job, const ResourcesByKernel& resources, const RunOptions& options,
                                 const Control& control) {
    return countersOf(LEEWAY_TRY(m_tracer->trace(job, {m_card, resources}, options, control)));
}

} // namespace leeway
