#include "gpu-backends/remote/ssh_protocol.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <sstream>

namespace leeway::remote {

namespace {

constexpr std::size_t longestHeader = 200;

bool staysInFolder(std::string_view name) {
    constexpr std::string_view blobs = "blobs/";
    name.remove_prefix(name.starts_with(blobs) ? blobs.size() : 0);
    return !name.empty() && !name.starts_with('.') &&
           name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-") == std::string_view::npos;
}

Failure garbled() {
    return failure(ErrorKind::BackendFailure, "what came over the connection is garbled",
                   "see that nothing in the server's login scripts goes on printing or reading");
}

} // namespace

std::string Message::header() const {
    return fmt::format("{} {} {}\n", static_cast<char>(kind), name, body.size());
}

Result<std::optional<Message>> Message::takeFrom(std::string& received) {
    const std::size_t end = std::string_view(received).substr(0, longestHeader).find('\n');
    if (end == std::string::npos)
        return received.size() < longestHeader ? Result<std::optional<Message>>(std::nullopt) : garbled();
    std::istringstream header(received.substr(0, end));
    Message message;
    char kind = 0;
    std::size_t size = 0;
    if (!(header >> kind >> message.name >> size) || !header.eof() || !staysInFolder(message.name))
        return garbled();
    if (received.size() - (end + 1) < size)
        return std::nullopt;
    message.kind = static_cast<Kind>(kind);
    message.body = received.substr(end + 1, size);
    received.erase(0, end + 1 + size);
    return message;
}

BatchOrder BatchOrder::without(const std::function<bool(const std::string&)>& isFinished) const {
    const bool timesAgain =
        std::ranges::any_of(jobs, [&](const Entry& job) { return job.isTimed && !isFinished(job.name); });
    BatchOrder rest = *this;
    std::erase_if(rest.jobs, [&](const Entry& job) { return job.isTimed ? !timesAgain : isFinished(job.name); });
    return rest;
}

std::string BatchOrder::encode() const {
    std::string text = fmt::format("{}\n", timeout.count());
    for (const Entry& job : jobs)
        text += fmt::format("{} {:d}\n", job.name, job.isTimed);
    return text;
}

BatchOrder BatchOrder::decode(const std::string& text) {
    std::istringstream words(text);
    double seconds = 0;
    words >> seconds;
    BatchOrder order{Seconds(seconds)};
    for (Entry job; words >> job.name >> job.isTimed;)
        order.jobs.push_back(job);
    return order;
}

std::string joinNames(const std::vector<std::string>& names) {
    return fmt::format("{}", fmt::join(names, " "));
}

std::vector<std::string> splitNames(const std::string& body) {
    std::istringstream words(body);
    return {std::istream_iterator<std::string>(words), {}};
}

} // namespace leeway::remote
