#pragma once

#include "core/compile/cache.h"
#include "core/model/trace.h"
#include "core/sass/listing.h"

#include <future>
#include <thread>

namespace leeway {

struct Modelled {
    Performance performance;
    Counters counters;
    std::vector<std::string> remarks;
};

/// A cubin's machine code. With a cache, which may be null, nvdisasm runs once for all who ask.
[[nodiscard]] Result<sass::Listing> listingOf(const std::filesystem::path& disassembler, const Blob& cubin,
                                              Cache* cache, const Control& control);

/// Takes a job through the tracer, nvdisasm and the model.
class Modeller {
public:
    /// The tracer must outlive the modeller.
    Modeller(Tracer& tracer, Card card, const std::optional<std::filesystem::path>& cacheFolder);

    /// Starts nvdisasm, so that it works while the caller runs something else.
    void prepare(const JobCode& code);
    /// Ends nvdisasm, and forgets its work.
    void stop();
    [[nodiscard]] Result<Modelled> model(const Job& job, const ResourcesByKernel& resources, const RunOptions& options,
                                         const Control& control);
    /// Only the counters, which need no machine code.
    [[nodiscard]] Result<Counters> count(const Job& job, const ResourcesByKernel& resources, const RunOptions& options,
                                         const Control& control);

private:
    Tracer* m_tracer;
    Card m_card;
    std::optional<std::filesystem::path> m_disassembler;
    std::shared_ptr<Cache> m_cache;
    std::string m_cubinHash;
    std::shared_future<Result<sass::Listing>> m_listing;
    std::jthread m_reader;
};

} // namespace leeway
