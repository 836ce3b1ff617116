#pragma once

#include <tl/expected.hpp>

#include <compare>
#include <string>

namespace leeway {

/// A place in a file. Lines and columns count from 1; 0 means that it is not known.
struct Location {
    std::string file;
    int line = 0;
    int column = 0;

    auto operator<=>(const Location&) const = default;
};

enum class ErrorKind { BadInput, KernelFault, Timeout, BackendFailure, Cancelled };

/// What went wrong, where, and what to do next.
struct Error {
    ErrorKind kind = ErrorKind::BadInput;
    Location where;
    std::string message;
    std::string hint;
};

template <typename T>
using Result = tl::expected<T, Error>;
using Failure = tl::unexpected<Error>;

[[nodiscard]] Failure badInput(Location where, std::string message, std::string hint = {});
[[nodiscard]] Failure failure(ErrorKind kind, std::string message, std::string hint = {});
[[nodiscard]] Failure cancelled();

/// `file:line: message`.
[[nodiscard]] std::string inOneLine(const Error& error);
/// The same, and then the hint, indented, on its own lines.
[[nodiscard]] std::string toString(const Error& error);

namespace detail {
template <typename T>
T unwrap(Result<T>&& result) {
    if constexpr (!std::is_void_v<T>)
        return *std::move(result);
}
} // namespace detail

} // namespace leeway

/// Yields a Result's value, or returns its error from the enclosing function.
#define LEEWAY_TRY(...)                                                                                                \
    __extension__({                                                                                                    \
        auto leewayTried = (__VA_ARGS__);                                                                              \
        if (!leewayTried)                                                                                              \
            return ::leeway::Failure(std::move(leewayTried.error()));                                                  \
        ::leeway::detail::unwrap(std::move(leewayTried));                                                              \
    })
