#include "core/technique/composer.h"

#include "core/technique/clones.h"
#include "core/technique/launch/host_edits.h"
#include "core/technique/launch/launcher.h"
#include "core/technique/launch/stored_edits.h"
#include "core/technique/quoting.h"
#include "core/technique/retype_edits.h"
#include "core/technique/statement_edits.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>

namespace leeway {

namespace {

/// Turns rewrites into edits, and notices when two choices want the same node.
class EditCollector {
public:
    explicit EditCollector(const SourceModel& source) : m_source(source) {}

    Result<void> add(const ChosenForm& chosen) {
        m_choice = &chosen.choice;
        for (const DeviceHeader& header : chosen.form->headers)
            if (const auto& [text, owner] = m_headers.try_emplace(header.name, header.text, m_choice).first->second;
                text != header.text)
                return conflict(*owner, {}, fmt::format("write {}", header.name), "keep one of the two");
        for (const Rewrite& rewrite : chosen.form->rewrites)
            LEEWAY_TRY(std::visit([this](const auto& one) { return add(one); }, rewrite));
        return {};
    }

    [[nodiscard]] const LaunchChange& launchChange() const { return m_launchChange; }

    std::vector<Edit> finish() {
        NewTypes types;
        Redeclarations declarations;
        std::set<FunctionId> signatures = addRetypes(m_source, m_retypes, types, m_edits);
        const HolderFormats stored = holdersOf(m_launchChange);
        addStoredTypes(m_source, stored, declarations, m_edits);
        for (const auto& [id, format] : stored)
            if (const FunctionId function = *m_source.host->holders[id].function; !m_source.functions[function].kernel)
                signatures.insert(function);
        addKernelChanges(m_launchChange, m_source, m_edits);
        std::erase_if(m_edits, [&](const Edit& edit) {
            return edit.phase == Edit::Phase::Read && m_claimedLoads.contains(edit.span);
        });
        addClones(m_source, m_changed, signatures, m_edits);
        for (const ArrangeArray& array : m_arrays)
            arrange(array, types);
        declarations.retype(types, m_source);
        declarations.addEdits(m_source, m_edits);
        return std::move(m_edits);
    }

private:
    Result<void> claim(const void* node, const Location& where, const std::string& what, std::string hint) {
        const auto [owner, isFirst] = m_owners.emplace(node, m_choice);
        return isFirst ? Result<void>() : conflict(*owner->second, where, what, std::move(hint));
    }

    [[nodiscard]] Failure conflict(const std::string& earlier, const Location& where, const std::string& what,
                                   std::string hint) const {
        return badInput(where, fmt::format("'{}' conflicts with '{}': both {}", earlier, *m_choice, what),
                        std::move(hint));
    }

    Result<void> add(const Retype& retype) {
        // Variables that share a pointer bring each other along.
        if (std::ranges::count(m_retypes, retype) > 0)
            return {};
        const Variable& variable = m_source.variables[retype.variable];
        m_changed.insert(variable.function);
        m_retypes.push_back(retype);
        std::vector<const Variable*> changed{&variable};
        for (const Variable::Field& field : variable.fields)
            if (field.member)
                changed.push_back(&m_source.variables[*field.member]);
        for (const Variable* one : changed)
            if (const auto [known, isFirst] = m_formats.emplace(one, retype.format);
                isFirst || retype.format.empty() || known->second != retype.format)
                LEEWAY_TRY(claim(one, one->where, fmt::format("change the type of '{}'", one->name),
                                 "a variable has one type, so keep one of the two"));
        return {};
    }

    Result<void> add(const ArrangeArray& array) {
        const Variable& variable = m_source.variables[array.variable];
        m_changed.insert(variable.function);
        m_arrays.push_back(array);
        return claim(&variable.shared, variable.where,
                     fmt::format("decide where the elements of '{}' lie", variable.name), "keep one of the two");
    }

    void arrange(const ArrangeArray& array, NewTypes& types) {
        const Variable& variable = m_source.variables[array.variable];
        if (const bool isTerm = variable.shared->lastExtentIsTerm; array.rowPadding > 0)
            m_edits.push_back({.span = variable.shared->lastExtent,
                               .before = isTerm ? "" : "(",
                               .after = fmt::format("{} + {}", isTerm ? "" : ")", array.rowPadding)});
        if (array.beforeType.empty())
            return;
        std::string& type = types.emplace(array.variable, variable.spelledType).first->second;
        type = array.beforeType + type + variable.spelledExtents + array.afterType;
        m_edits.push_back({.span = variable.extents, .instead = ""});
    }

    Result<void> add(const ChangeLoop& change) {
        const Loop& loop = m_source.loops[change.loop];
        m_changed.insert(loop.function);
        addAround(m_source, loop.statement, Edit::Phase::AroundStatement, change.before, change.after, m_edits);
        if (change.guard && change.guardAfter)
            addAround(m_source, {*change.guardAfter}, Edit::Phase::Guard, {}, {&*change.guard, 1}, m_edits);
        else if (change.guard)
            addAtStart(m_source, loop.body, Edit::Phase::Guard, *change.guard, m_edits);
        if (change.firstValue)
            m_edits.push_back({.span = loop.count->first, .instead = change.firstValue});
        if (change.increment)
            m_edits.push_back({.span = loop.count->increment, .instead = change.increment});
        return claim(&loop, loop.where, "decide which iterations of this loop run", "keep one of the two");
    }

    Result<void> add(const BeginLoopBody& begin) {
        const Loop& loop = m_source.loops[begin.loop];
        m_changed.insert(loop.function);
        addAtStart(m_source, loop.body, Edit::Phase::BodyStart, begin.statement, m_edits);
        return {};
    }

    Result<void> add(const BeginBlock& begin) {
        m_changed.insert(begin.function);
        addAtStart(m_source, {begin.block, true}, Edit::Phase::BodyStart, begin.statement, m_edits);
        return {};
    }

    Result<void> add(const SurroundStatements& surround) {
        m_changed.insert(surround.function);
        addAround(m_source, {surround.statements}, Edit::Phase::Guard, surround.before, surround.after, m_edits);
        return {};
    }

    Result<void> add(const WrapExpression& wrap) {
        m_changed.insert(wrap.function);
        m_edits.push_back({wrap.expression, Edit::Phase::Expression, wrap.before, {}, wrap.after});
        return {};
    }

    Result<void> add(const ReplaceName& replace) {
        m_changed.insert(replace.function);
        m_edits.push_back({.span = replace.name, .phase = Edit::Phase::Expression, .instead = replace.replacement});
        return {};
    }

    Result<void> add(const ClaimLoad& load) {
        return claim(&*m_claimedLoads.insert(load.load).first, load.where, "change this load", "keep one of the two");
    }

    Result<void> add(const LimitRegisters& limit) {
        const Function& function = m_source.functions[limit.kernel];
        for (const Span old : function.kernel->registerAttributes)
            m_edits.push_back({.span = old, .instead = limit.attribute});
        if (function.kernel->registerAttributes.empty())
            m_edits.push_back({.span = function.kernel->attributePoint, .before = limit.attribute + " "});
        return claim(&function, function.where, fmt::format("limit the registers of '{}'", function.name),
                     "keep one of the two");
    }

    // Several choices may ask for the very same change of a kernel.

    Result<void> add(const ReplaceBody& replace) {
        const Function& function = m_source.functions[replace.kernel];
        if (!addOnce({.span = function.kernel->body, .phase = Edit::Phase::Body, .instead = replace.body}, m_edits))
            return {};
        return claim(&function.kernel->body, function.where, fmt::format("replace the body of '{}'", function.name),
                     "keep one of the two");
    }

    Result<void> add(const WrapBody& wrap) {
        addOnce({m_source.functions[wrap.kernel].kernel->body,
                 Edit::Phase::AroundBody,
                 "{" + wrap.before,
                 {},
                 wrap.after + "}"},
                m_edits);
        return {};
    }

    Result<void> add(const LaunchChange& change) {
        for (const StoredBuffers& stored : change.buffers) {
            for (const std::string& name : stored.names)
                if (const StoredFormat* known = m_launchChange.formatOf(name); known && *known != stored.format)
                    return conflict(*m_bufferOwners.at(name), {}, fmt::format("decide how '{}' is stored", name),
                                    "buffers that swap, are copied or reach the same pointer have one type");
            for (const std::string& name : stored.names)
                m_bufferOwners.emplace(name, m_choice);
            if (std::ranges::count(m_launchChange.buffers, stored) == 0)
                m_launchChange.buffers.push_back(stored);
        }
        for (const ShapeChange& shape : change.shapes) {
            if (std::ranges::count(m_launchChange.shapes, shape) > 0)
                continue;
            const Function& function = m_source.functions[shape.kernel];
            LEEWAY_TRY(claim(&function.kernel->attributePoint, function.where,
                             fmt::format("change the grid or the block of '{}'", function.name),
                             "keep one of the two"));
            m_launchChange.shapes.push_back(shape);
        }
        return {};
    }

    const SourceModel& m_source;
    LaunchChange m_launchChange;
    std::map<std::string, const std::string*> m_bufferOwners;
    std::map<std::string_view, std::pair<std::string_view, const std::string*>> m_headers;
    const std::string* m_choice = nullptr;
    std::map<const void*, const std::string*> m_owners;
    std::map<const Variable*, std::string> m_formats;
    std::vector<Retype> m_retypes;
    std::vector<ArrangeArray> m_arrays;
    std::set<FunctionId> m_changed;
    std::set<Span> m_claimedLoads;
    std::vector<Edit> m_edits;
};

bool isLostIn(const Edit& edit, const ReplaceBody& replace, const SourceModel& source) {
    return edit.phase > Edit::Phase::Body && nestsIn(edit, source.functions[replace.kernel].kernel->body) &&
           !isKeptBy(replace.body, edit);
}

/// Refuses a choice whose work a new body would undo.
Result<void> checkReplacement(const ReplaceBody& replace, const ChosenForm& owner, std::span<const ChosenForm> forms,
                              const SourceModel& source) {
    for (const ChosenForm& other : forms) {
        if (&other == &owner)
            continue;
        Form form = *other.form;
        if (replace.takesStoredBuffers)
            std::erase_if(form.rewrites, [](const Rewrite& one) { return std::holds_alternative<LaunchChange>(one); });
        EditCollector alone(source);
        const ChosenForm chosen{other.choice, &form};
        LEEWAY_TRY(alone.add(chosen));
        const Function& kernel = source.functions[replace.kernel];
        for (const Edit& edit : alone.finish())
            if (isLostIn(edit, replace, source))
                return badInput(kernel.where,
                                fmt::format("'{}' conflicts with '{}': the first replaces the body of '{}', which the "
                                            "second changes",
                                            owner.choice, other.choice, kernel.name),
                                "keep one of the two");
    }
    return {};
}

std::vector<DeviceHeader> headersOf(std::span<const ChosenForm> forms, const LaunchChange& change) {
    std::vector<DeviceHeader> headers = holdersOf(change).empty() ? std::vector<DeviceHeader>() : storageHeaders();
    for (const ChosenForm& chosen : forms)
        for (const DeviceHeader& header : chosen.form->headers)
            if (std::ranges::count(headers, header) == 0)
                headers.push_back(header);
    return headers;
}

/// Before the first directive if only comments precede that, and otherwise at the very top: either way outside any
/// `#if`, and before the user's macros can reach into the headers.
std::uint32_t includePoint(std::string_view text) {
    const std::size_t top = text.starts_with("\xEF\xBB\xBF") ? 3 : 0;
    std::size_t at = top;
    while ((at = text.find_first_not_of(" \t\r\n", at)) != std::string_view::npos) {
        if (text.substr(at, 2) == "//")
            at = text.find('\n', at);
        else if (text.substr(at, 12) == "#pragma once" && text.find('\n', at) != std::string_view::npos)
            return text.find('\n', at) + 1;
        else if (text.substr(at, 2) == "/*")
            at = std::min(text.find("*/", at + 2), text.size()) + 2;
        else
            return text[at] == '#' && at > top && text[at - 1] == '\n' ? at : top;
    }
    return top;
}

Edit includeEdit(const SourceModel& source, FileId file, std::span<const DeviceHeader> headers) {
    namespace fs = std::filesystem;
    const std::uint32_t at = includePoint(source.files[file].text);
    const auto folderOf = [&](FileId id) {
        return (source.folder / source.files[id].name).lexically_normal().parent_path();
    };
    const fs::path toMain = folderOf(0).lexically_relative(folderOf(file));
    Edit edit{{file, at, at}};
    for (const DeviceHeader& header : headers)
        edit.before += fmt::format("#include \"{}\"\n", (toMain / header.name).lexically_normal().generic_string());
    return edit;
}

} // namespace

Result<PatchedSource> compose(const SourceModel& source, std::span<const ChosenForm> forms) {
    PatchedSource patched;
    EditCollector collector(source);
    for (const ChosenForm& chosen : forms)
        LEEWAY_TRY(collector.add(chosen));
    for (const ChosenForm& chosen : forms)
        for (const Rewrite& rewrite : chosen.form->rewrites)
            if (const auto* replace = std::get_if<ReplaceBody>(&rewrite))
                LEEWAY_TRY(checkReplacement(*replace, chosen, forms, source));
    patched.launchChange = collector.launchChange();
    patched.headers = headersOf(forms, patched.launchChange);
    const std::vector<Edit> deviceEdits = collector.finish();
    auto [edits, findings, isComplete] = hostEditsFor(patched.launchChange, source);
    patched.findings = std::move(findings);
    patched.isComplete = isComplete;
    edits.insert(edits.begin(), deviceEdits.begin(), deviceEdits.end());
    for (FileId file = 0; file < source.files.size(); ++file) {
        const std::string& name = source.files[file].name;
        patched.deviceTexts.push_back(LEEWAY_TRY(applyEdits(deviceEdits, file, name, source.device.texts[file])));
        if (std::ranges::any_of(edits, [&](const Edit& edit) { return edit.span.file == file; }))
            edits.insert(edits.begin(), includeEdit(source, file, patched.headers));
        patched.texts.push_back(LEEWAY_TRY(applyEdits(edits, file, name, source.files[file].text)).text);
    }
    return patched;
}

} // namespace leeway
