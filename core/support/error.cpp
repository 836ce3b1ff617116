#include "core/support/error.h"

#include <sstream>

namespace leeway {

Failure badInput(Location where, std::string message, std::string hint) {
    return Failure(Error{ErrorKind::BadInput, std::move(where), std::move(message), std::move(hint)});
}

Failure failure(ErrorKind kind, std::string message, std::string hint) {
    return Failure(Error{kind, {}, std::move(message), std::move(hint)});
}

Failure cancelled() {
    return failure(ErrorKind::Cancelled, "stopped");
}

std::string inOneLine(const Error& error) {
    std::string text = error.where.file;
    if (!text.empty() && error.where.line > 0)
        text += ":" + std::to_string(error.where.line);
    if (!text.empty())
        text += ": ";
    return text + error.message;
}

std::string toString(const Error& error) {
    std::string text = inOneLine(error);
    std::istringstream hint(error.hint);
    for (std::string line; std::getline(hint, line);)
        text += "\n  " + line;
    return text;
}

} // namespace leeway
