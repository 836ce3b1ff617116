#include "core/draft/draft.h"
#include "core/draft/edit/fields.h"
#include "core/workload/workload.h"

#include <fmt/format.h>

namespace leeway::draft {

namespace {

/// The shape that a workload would give the file's data by itself.
Result<Shape> shapeOfFile(const std::string& file, ScalarType type, const std::filesystem::path& workload) {
    const Draft alone{.source = "none.cu",
                      .buffers = {{.name = "data", .type = type, .initialiser = File{file}}},
                      .steps = {{Launch{"none", {1}, {1}}}}};
    return LEEWAY_TRY(makeBuffers(LEEWAY_TRY(parseWorkload(toToml(alone), workload)), Size::Quality)).front().shape;
}

} // namespace

Result<void> fitParamsToFile(TomlEditor& editor, const Path& buffer, const std::filesystem::path& workload) {
    const Path shapePath = buffer / "shape";
    const std::vector<std::string> axes = editor.keysOf(shapePath);
    const std::optional<ScalarType> type = scalarTypeNamed(fieldText(editor, buffer / "type", FieldKind::Text));
    Result<Shape> shape = type && !axes.empty()
                              ? shapeOfFile(fieldText(editor, buffer / "file", FieldKind::Text), *type, workload)
                              : cancelled();
    if (!shape)
        return {};
    const auto paramOn = [&](std::size_t axis) -> std::optional<Path> {
        const Path param{"params", fieldText(editor, shapePath / axes[axis], FieldKind::Value)};
        const std::string_view value = editor.valueAt(param);
        return !value.empty() && value.front() != '"' && value.front() != '\'' ? std::optional(param) : std::nullopt;
    };
    // A picture in colour also loads as grey.
    if (axes.size() <= 2 && shape->size() == 3 && shape->back() == 3 &&
        !fieldText(editor, buffer / "file", FieldKind::Text).ends_with(".npy"))
        shape->pop_back();
    if (axes.size() == 1 && paramOn(0)) {
        LEEWAY_TRY(editor.set(*paramOn(0), std::to_string(elementCount(*shape))));
        return shape->size() == 1 ? Result<void>()
                                  : editor.set(shapePath, fmt::format("[{}]", fmt::join(*shape, ", ")));
    }
    for (std::size_t axis = 0; axis < axes.size() && axes.size() == shape->size(); ++axis)
        if (const std::optional<Path> param = paramOn(axis))
            LEEWAY_TRY(editor.set(*param, std::to_string((*shape)[axis])));
    return {};
}

} // namespace leeway::draft
