#include "core/technique/quoting.h"

#include <algorithm>

namespace leeway {

namespace {

template <class Test>
bool anyQuote(const Code& code, const Test& test) {
    return std::ranges::any_of(code.parts, [&](const auto& part) {
        const Span* quoted = std::get_if<Span>(&part);
        return quoted && test(*quoted);
    });
}

/// Whether an edit lies in a span that the code quotes.
bool isQuotedBy(const Code& code, const Edit& edit) {
    return anyQuote(code, [&](Span quoted) { return nestsIn(edit, quoted); });
}

} // namespace

bool endsAtMark(const Code& body, Span mark, const Edit& edit) {
    return mark.empty() && edit.span.file == mark.file && edit.span.end == mark.end &&
           edit.phase == Edit::Phase::Expression && !edit.instead && edit.before == Code("") && !isQuotedBy(body, edit);
}

bool isKeptBy(const Code& body, const Edit& edit) {
    return isQuotedBy(body, edit) || anyQuote(body, [&](Span mark) { return endsAtMark(body, mark, edit); });
}

} // namespace leeway
