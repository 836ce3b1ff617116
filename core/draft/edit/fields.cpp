#include "core/draft/edit/fields.h"

#include "core/draft/toml_text.h"
#include "core/support/files.h"
#include "core/workload/text.h"
#include "core/workload/toml_node.h"

#include <fmt/format.h>

#include <utility>

namespace leeway::draft {

namespace {

bool isQuoted(std::string_view value) {
    return value.starts_with('"') || value.starts_with('\'');
}

/// At the commas outside brackets and quotes.
std::vector<std::string> itemsOf(std::string_view list) {
    std::vector<std::string> items(1);
    int depth = 0;
    char quote = 0;
    for (std::size_t at = 0; at < list.size(); ++at) {
        const char c = list[at];
        if (c == ',' && depth == 0 && quote == 0) {
            items.emplace_back();
            continue;
        }
        items.back() += c;
        if (quote == '"' && c == '\\' && at + 1 < list.size())
            items.back() += list[++at];
        else if (c == quote || (quote == 0 && (c == '"' || c == '\'')))
            quote = quote == 0 ? c : '\0';
        else if (quote == 0)
            depth += (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
    }
    for (std::string& item : items)
        item = text::trimmed(item);
    std::erase(items, "");
    return items;
}

/// On one line, and without comments.
std::string flatValue(const TomlEditor& editor, const Path& path) {
    const std::string_view value = editor.valueAt(path);
    if (!value.empty() && value.find('\n') == std::string_view::npos)
        return std::string(value);
    if (isQuoted(value))
        return tomlString(unquoted(value));
    const std::vector<std::string> keys = editor.keysOf(path);
    const bool isList = value.starts_with('[') || (value.empty() && !keys.empty() && keys.front() == "0");
    std::vector<std::string> parts;
    parts.reserve(keys.size());
    for (const std::string& key : keys)
        parts.push_back((isList ? "" : tomlKey(key) + " = ") + flatValue(editor, path / key));
    return fmt::format("{}{}{}", isList ? '[' : '{', fmt::join(parts, ", "), isList ? ']' : '}');
}

std::string itemText(const TomlEditor& editor, const Path& path) {
    std::string value = flatValue(editor, path);
    if (!isQuoted(value))
        return value;
    const std::string inside = unquoted(value);
    return itemsOf(inside + ", x") == std::vector<std::string>{inside, "x"} && !isQuoted(inside) ? inside : value;
}

std::string spelled(const std::string& typed, bool isText, std::string_view before) {
    const Result<TomlNode> alone = parseValue(typed);
    if (alone && (isQuoted(typed) || (!isText && alone->kind != TomlNode::Kind::Date)))
        return typed;
    if (!isText && (typed.starts_with('[') || typed.starts_with('{')))
        return typed;
    const bool staysLiteral =
        before.starts_with('\'') && typed.find('\'') == std::string::npos && commentText(typed) == typed;
    return staysLiteral ? '\'' + typed + '\'' : tomlString(typed);
}

Result<void> setItems(TomlEditor& editor, const Path& path, const std::vector<std::string>& items, bool areTexts) {
    if (!editor.valueAt(path).starts_with('[')) {
        if (editor.has(path) && items.size() == 1 && !areTexts && path.back() != "values")
            return editor.set(path, spelled(items.front(), areTexts, editor.valueAt(path)));
        LEEWAY_TRY(editor.set(path, "[]"));
    }
    for (std::size_t count = editor.keysOf(path).size(); count > items.size(); --count)
        LEEWAY_TRY(editor.remove(path / std::to_string(count - 1)));
    for (std::size_t index = 0; index < items.size(); ++index) {
        const Path element = path / std::to_string(index);
        const std::string& item = items[index];
        if (editor.has(element) && itemText(editor, element) == item)
            continue;
        if (editor.valueAt(element).starts_with('[') && item.starts_with('[') && item.ends_with(']'))
            LEEWAY_TRY(setItems(editor, element, itemsOf(item.substr(1, item.size() - 2)), areTexts));
        else
            LEEWAY_TRY(editor.set(element, spelled(item, areTexts, editor.valueAt(element))));
    }
    editor.unmarkGuess(path);
    return {};
}

void collectFiles(const TomlEditor& editor, const Path& table, std::vector<Path>& files) {
    for (const std::string& key : editor.keysOf(table)) {
        if (key == "file" && isQuoted(editor.valueAt(table / key)))
            files.push_back(table / key);
        else if (!editor.valueAt(table / key).starts_with('['))
            collectFiles(editor, table / key, files);
    }
}

} // namespace

std::string fieldText(const TomlEditor& editor, const Path& path, FieldKind kind) {
    if (!editor.has(path))
        return {};
    const std::string_view value = editor.valueAt(path);
    if (kind == FieldKind::Value || kind == FieldKind::Text || !value.starts_with('['))
        return isQuoted(value) ? unquoted(value) : flatValue(editor, path);
    std::vector<std::string> items;
    for (const std::string& key : editor.keysOf(path))
        items.push_back(itemText(editor, path / key));
    return fmt::to_string(fmt::join(items, ", "));
}

Result<void> setField(TomlEditor& editor, const Path& path, FieldKind kind, const std::string& typed) {
    const std::string wanted(text::trimmed(typed));
    if (wanted == text::trimmed(fieldText(editor, path, kind)))
        return {};
    if (wanted.empty())
        return editor.remove(path);
    if (kind == FieldKind::Value || kind == FieldKind::Text)
        return editor.set(path, spelled(wanted, kind == FieldKind::Text, editor.valueAt(path)));
    std::vector<std::string> items = itemsOf(wanted);
    // Someone who knows the file may type its brackets too.
    if (items.size() == 1 && wanted.starts_with('[') && wanted.ends_with(']') && path.back() != "values" &&
        path.back() != "region")
        items = itemsOf(wanted.substr(1, wanted.size() - 2));
    TomlEditor changed = editor;
    LEEWAY_TRY(setItems(changed, path, items, kind == FieldKind::Texts));
    editor = std::move(changed);
    return {};
}

const InitialiserKey& initialiserOf(const TomlEditor& editor, const Path& buffer) {
    for (const InitialiserKey& each : initialiserKeys) {
        // A table of that name is a field of the struct.
        const std::string_view value = editor.valueAt(buffer / std::string(each.key));
        if (!each.key.empty() && !value.empty() && !value.starts_with('{'))
            return each;
    }
    return initialiserKeys.front();
}

Result<void> setInitialiser(TomlEditor& editor, const Path& buffer, const InitialiserKey& wanted,
                            const std::string& typed) {
    TomlEditor changed = editor;
    const std::string before(initialiserOf(editor, buffer).key);
    const std::string key(wanted.key);
    if (key.empty() && !before.empty())
        LEEWAY_TRY(changed.remove(buffer / before));
    if (!key.empty() && !before.empty() && key != before) {
        LEEWAY_TRY(changed.renameKey(buffer / before, key));
        LEEWAY_TRY(changed.set(buffer / key, "[]"));
    }
    if (!key.empty())
        LEEWAY_TRY(setField(changed, buffer / key, wanted.kind, typed));
    const std::string extension = text::lowerCase(std::filesystem::path(typed).extension().string());
    const bool isTable = key == "file" && (extension == ".csv" || extension == ".tsv" || extension == ".txt");
    for (const std::string extra : {"seed", "decimal", "skip_rows", "skip_columns"})
        if (extra == "seed" ? key != "uniform" && key != "normal" : !isTable)
            LEEWAY_TRY(changed.remove(buffer / extra));
    editor = std::move(changed);
    return {};
}

std::vector<Path> launchesIn(const TomlEditor& editor, const Path& steps) {
    std::vector<Path> launches;
    for (const std::string& position : editor.keysOf(steps)) {
        if (editor.has(steps / position / "kernel"))
            launches.push_back(steps / position);
        std::ranges::move(launchesIn(editor, steps / position / "steps"), std::back_inserter(launches));
    }
    return launches;
}

Result<void> addLaunch(TomlEditor& editor) {
    const std::vector<Path> launches = launchesIn(editor);
    const Path added = Path{"steps"} / std::to_string(editor.keysOf({"steps"}).size());
    TomlEditor changed = editor;
    LEEWAY_TRY(changed.appendTable({"steps"}));
    for (const auto& [key, fallback] : {std::pair{"kernel", R"("kernel")"}, {"grid", "[1]"}, {"block", "[256]"}})
        LEEWAY_TRY(changed.set(added / key, fallback));
    for (const std::string& key : launches.empty() ? Path() : editor.keysOf(launches.back()))
        LEEWAY_TRY(changed.set(added / key, flatValue(editor, launches.back() / key)));
    editor = std::move(changed);
    return {};
}

Result<void> moveWorkload(TomlEditor& editor, const std::filesystem::path& from, const std::filesystem::path& to) {
    if (folderOf(from) == folderOf(to))
        return {};
    const auto move = [&](const Path& path, std::size_t skipped) -> Result<void> {
        const std::string value = fieldText(editor, path, FieldKind::Text);
        const std::filesystem::path file = value.substr(skipped);
        if (file.empty() || file.is_absolute())
            return {};
        const std::string moved = (folderOf(from) / file).lexically_normal().lexically_relative(folderOf(to));
        return editor.set(path, tomlString(value.substr(0, skipped) + moved));
    };
    std::vector<Path> files{{"source"}};
    collectFiles(editor, {"buffers"}, files);
    for (const Path& file : files)
        LEEWAY_TRY(move(file, 0));
    bool awaitsFolder = false;
    for (const std::string& position : editor.keysOf({"options"})) {
        const Path path{"options", position};
        const std::string option = fieldText(editor, path, FieldKind::Text);
        if (std::exchange(awaitsFolder, false)) {
            LEEWAY_TRY(move(path, 0));
            continue;
        }
        for (const std::string_view flag : {"-I", "--include-path", "-isystem", "--system-include"}) {
            awaitsFolder |= option == flag;
            if (option.starts_with(flag))
                LEEWAY_TRY(move(path, std::min(option.find_first_not_of("= ", flag.size()), option.size())));
        }
    }
    return {};
}

} // namespace leeway::draft
