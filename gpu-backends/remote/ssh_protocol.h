#pragma once

// What the ssh backend and the runner on the server say to each other, over ssh's standard input and output.
// Both are of one build, since the backend brings its own runner.
//
//   backend                          runner
//   Offer (the batch's blobs)   ->
//                               <-   Want (those that the server lacks)
//   File …, Run                 ->
//                               <-   Working …, File …, Done
//   Drop                        ->
//                               <-   Dropped
//
// The server keeps a batch's results until it is dropped, so after a lost connection the same exchange fetches them.

#include "core/support/control.h"
#include "core/support/error.h"

#include <vector>

namespace leeway::remote {

/// The runner's argument that makes it the server's end. The folder to work in follows it.
inline constexpr std::string_view sshAgentFlag = "--ssh";
/// The runner's first line. A login script may print anything before it.
inline constexpr std::string_view agentGreeting = "leeway-runner-is-ready\n";

struct Message {
    enum class Kind : char {
        Offer = 'O',
        Want = 'W',
        File = 'F',    ///< `name` is its path in a job folder.
        Run = 'R',     ///< The body is a `BatchOrder`.
        Working = '.', ///< `name` is `waiting` or `running`. It is repeated, as a sign of life.
        Done = 'D',    ///< The body is empty, or says why the batch could not be finished.
        Drop = 'X',    ///< Stops the batch and removes its files.
        Dropped = 'x',
    };
    Kind kind = Kind::Done;
    /// The batch's, unless the kind says otherwise. It can only name something inside a job folder.
    std::string name;
    std::string body;

    /// The line that precedes the body.
    [[nodiscard]] std::string header() const;
    /// Takes the first message out of what has been received, if all of it is there.
    [[nodiscard]] static Result<std::optional<Message>> takeFrom(std::string& received);
};

/// With no jobs, it asks only for `gpu.json`.
struct BatchOrder {
    struct Entry {
        std::string name;
        bool isTimed = false;
    };
    Seconds timeout{};
    std::vector<Entry> jobs;

    /// Without the jobs that are finished. Timed jobs are finished only together, since they are timed in turn.
    [[nodiscard]] BatchOrder without(const std::function<bool(const std::string&)>& isFinished) const;
    [[nodiscard]] std::string encode() const;
    [[nodiscard]] static BatchOrder decode(const std::string& text);
};

/// The body of an Offer or a Want.
[[nodiscard]] std::string joinNames(const std::vector<std::string>& names);
[[nodiscard]] std::vector<std::string> splitNames(const std::string& body);

} // namespace leeway::remote
