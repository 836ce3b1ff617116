#include "gpu-backends/remote/shared_folder.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <sstream>

namespace leeway::remote {

std::string Parcel::encode() const {
    return fmt::format("{} {} {} {}\n", options.threads, options.seed, options.timeout.count(), fmt::join(jobs, " "));
}

Parcel Parcel::decode(const std::string& text) {
    std::istringstream words(text);
    Parcel parcel;
    double seconds = 0;
    words >> parcel.options.threads >> parcel.options.seed >> seconds;
    parcel.options.timeout = Seconds(seconds);
    parcel.jobs.assign(std::istream_iterator<std::string>(words), {});
    return parcel;
}

Seconds lookAgainAfter(Seconds quiet) {
    return std::clamp(quiet / 10, Seconds(0.02), Seconds(1));
}

} // namespace leeway::remote
