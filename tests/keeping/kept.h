#pragma once

#include "core/explore/exploration.h"
#include "tests/testing.h"

#include <csignal>
#include <sys/resource.h>

namespace leeway::testing {

/// A variant that has not been run. Its plan lowers the variable `site`, or is empty.
inline Variant listedVariant(const std::string& name, const std::string& site, const std::string& notes = "") {
    return {.name = name,
            .notes = notes,
            .plan = site.empty() ? Plan() : Plan{{"precision", {site}, {}}},
            .ptx = Blob("// the PTX for " + site),
            .figures = {.backend = "emulator", .device = "h100-sxm", .time = {.ms = 1}}};
}

/// With the baseline, and `A`, which lowers `a`.
inline Exploration smallExploration(const std::filesystem::path& folder) {
    return {.workloadPath = folder / "k.toml",
            .workloadText = "format = 1\nsource = 'k.cu'\nsteps = [{kernel = 'k', grid = [1], block = [1], args = []}]",
            .sources = {{"k.cu", "__global__ void k() {}"}},
            .variants = {listedVariant("exact", ""), listedVariant("A", "a")}};
}

/// While it lives, no file of this process or of its children grows past a size, as on a disk that is full.
class FileSizeLimit {
public:
    explicit FileSizeLimit(rlim_t bytes) : m_handler(std::signal(SIGXFSZ, SIG_IGN)) {
        getrlimit(RLIMIT_FSIZE, &m_before);
        const rlimit limit{bytes, m_before.rlim_max};
        setrlimit(RLIMIT_FSIZE, &limit);
    }
    FileSizeLimit(const FileSizeLimit&) = delete;
    FileSizeLimit& operator=(const FileSizeLimit&) = delete;
    ~FileSizeLimit() {
        setrlimit(RLIMIT_FSIZE, &m_before);
        std::signal(SIGXFSZ, m_handler);
    }

private:
    void (*m_handler)(int);
    rlimit m_before{};
};

} // namespace leeway::testing
