#include "core/technique/edit.h"

#include "core/technique/quoting.h"

#include <algorithm>

namespace leeway {

namespace {

using EditList = std::span<const Edit* const>;

/// `\r\n` if the line at an offset ends so, or else `\n`.
std::string_view lineEndAt(std::string_view text, std::size_t offset) {
    std::size_t end = text.find('\n', offset);
    if (end == std::string_view::npos)
        end = text.rfind('\n');
    return end != std::string_view::npos && end > 0 && text[end - 1] == '\r' ? "\r\n" : "\n";
}

class Renderer {
public:
    Renderer(std::string_view text, std::vector<const Edit*> edits) : m_text(text), m_edits(std::move(edits)) {
        std::ranges::stable_sort(m_edits, {}, [](const Edit* edit) {
            return std::tuple(edit->span.begin, !edit->span.empty(), -std::int64_t{edit->span.end}, edit->phase);
        });
        for (std::size_t at = text.find('\n'); at != std::string_view::npos; at = text.find('\n', at + 1))
            m_lineEnds.push_back(at);
    }

    EditedText render() {
        m_result.originalLines = {1};
        renderRange(0, m_text.size(), m_edits);
        return std::move(m_result);
    }

    /// The line of two edits that overlap without nesting, if there are any.
    [[nodiscard]] std::optional<int> overlap() const { return m_overlap; }

private:
    [[nodiscard]] int lineAt(std::size_t offset) const {
        return static_cast<int>(std::ranges::lower_bound(m_lineEnds, offset) - m_lineEnds.begin()) + 1;
    }

    /// A line of the result takes the number of its first character that is not blank.
    void put(char c, int line) {
        m_result.text += c;
        if (c == '\n') {
            m_result.originalLines.push_back(line);
            m_lineIsBlank = true;
        } else if (m_lineIsBlank) {
            m_result.originalLines.back() = line;
            m_lineIsBlank = c == ' ' || c == '\t' || c == '\r';
        }
    }

    void copy(std::size_t begin, std::size_t end) {
        int line = lineAt(begin);
        for (const char c : m_text.substr(begin, end - begin)) {
            line += c == '\n' ? 1 : 0;
            put(c, line);
        }
    }

    void insert(const Code& code, std::size_t anchor, Edit::Phase phase) {
        const Edit::Phase outermost = phase == Edit::Phase::Body ? Edit::Phase::Braces : Edit::Phase::Expression;
        for (const auto& part : code.parts) {
            if (const Span* quoted = std::get_if<Span>(&part)) {
                std::vector<const Edit*> inside;
                std::ranges::copy_if(m_edits, std::back_inserter(inside), [&](const Edit* edit) {
                    return edit->phase >= outermost && nestsIn(*edit, *quoted);
                });
                renderRange(quoted->begin, quoted->end, inside);
                for (const Edit* edit : m_edits)
                    if (phase == Edit::Phase::Body && endsAtMark(code, *quoted, *edit))
                        insert(edit->after, quoted->end, edit->phase);
                continue;
            }
            for (const char c : std::get<std::string>(part)) {
                if (c == '\n' && lineEndAt(m_text, anchor).size() == 2)
                    put('\r', lineAt(anchor));
                put(c, lineAt(anchor));
            }
        }
    }

    void renderRange(std::size_t begin, std::size_t end, EditList edits) {
        while (!edits.empty()) {
            const Edit& edit = *edits.front();
            if (edit.span.begin < begin) {
                m_overlap = lineAt(edit.span.begin);
                return;
            }
            std::size_t next = 1;
            while (next < edits.size() && nestsIn(*edits[next], edit.span))
                ++next;
            copy(begin, edit.phase == Edit::Phase::Clone ? edit.span.end : edit.span.begin);
            insert(edit.before, edit.span.begin, edit.phase);
            if (edit.instead)
                insert(*edit.instead, edit.span.begin, edit.phase);
            else
                renderRange(edit.span.begin, edit.span.end, edits.subspan(1, next - 1));
            insert(edit.after, edit.span.end, edit.phase);
            begin = edit.span.end;
            edits = edits.subspan(next);
        }
        copy(begin, end);
    }

    std::string_view m_text;
    std::vector<const Edit*> m_edits;
    std::vector<std::size_t> m_lineEnds;
    EditedText m_result;
    bool m_lineIsBlank = true;
    std::optional<int> m_overlap;
};

} // namespace

bool addOnce(Edit edit, std::vector<Edit>& edits) {
    const bool isNew = std::ranges::count(edits, edit) == 0;
    if (isNew)
        edits.push_back(std::move(edit));
    return isNew;
}

bool nestsIn(const Edit& inner, Span outer) {
    return outer.contains(inner.span) && !outer.empty() && inner.span.begin != outer.end;
}

Result<EditedText> applyEdits(std::span<const Edit> edits, FileId file, const std::string& fileName,
                              std::string_view text) {
    std::vector<const Edit*> own;
    for (const Edit& edit : edits)
        if (edit.span.file == file)
            own.push_back(&edit);
    Renderer renderer(text, std::move(own));
    EditedText result = renderer.render();
    if (const auto line = renderer.overlap())
        return badInput({fileName, *line}, "two choices would change overlapping text here", "drop one of them");
    return result;
}

} // namespace leeway
