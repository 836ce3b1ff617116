#include "core/workload/struct_fields.h"

#include "core/support/suggest.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace leeway {

namespace {

using ParameterKind = Parameter::Kind;
using Field = StructLayout::Field;

void collectPointees(std::span<const Parameter> parameters, std::vector<const Parameter*>& pointees) {
    for (const Parameter& parameter : parameters) {
        if (const Parameter* pointee = pointeeOf(parameter))
            pointees.push_back(pointee);
        else
            collectPointees(parameter.members, pointees);
    }
}

std::string withoutSpaces(std::string text) {
    std::erase(text, ' ');
    return text;
}

/// Steps from an array to its first element, adding an axis, until it meets something else.
const Parameter* enterArrays(const Parameter* part, Field& field) {
    for (; part->kind == ParameterKind::Array && !part->members.empty(); part = &part->members.front()) {
        field.shape.push_back(part->sizeBytes / part->members.front().sizeBytes);
        field.stridesBytes.push_back(part->members.front().sizeBytes);
    }
    return part;
}

struct Part {
    Field field;
    const Parameter* parameter = nullptr;
    bool isComponent = false; ///< Of a vector.

    [[nodiscard]] bool holdsNumbers() const {
        return parameter->kind == ParameterKind::Scalar || parameter->kind == ParameterKind::Bool ||
               parameter->isVector;
    }
};

/// Lists each member, followed by those inside it.
void collectParts(const Parameter& type, const Field& outer, std::vector<Part>& parts) {
    for (const Parameter& member : type.members) {
        Field field = outer;
        field.name += (outer.name.empty() ? "" : ".") + member.name;
        field.offsetBytes += member.offsetBytes;
        const Parameter& inner = *enterArrays(&member, field);
        Part part{field, &inner, type.isVector && !outer.name.empty()};
        part.field.type = (inner.isVector ? inner.members.front().type : inner.type).value_or(ScalarType::U8);
        if (inner.isVector) {
            part.field.shape.push_back(inner.members.size());
            part.field.stridesBytes.push_back(sizeOf(part.field.type));
        }
        parts.push_back(std::move(part));
        if (inner.kind == ParameterKind::Struct)
            collectParts(inner, field, parts);
    }
}

std::vector<Part> partsOf(const Parameter& type) {
    std::vector<Part> parts;
    collectParts(type, {}, parts);
    return parts;
}

} // namespace

const Parameter* pointeeOf(const Parameter& pointer) {
    return pointer.kind == ParameterKind::Pointer && !pointer.members.empty() ? &pointer.members.front() : nullptr;
}

Result<const Parameter*> findStruct(const std::string& name, const Location& where,
                                    std::span<const KernelSignature> kernels, std::span<const Parameter> symbols) {
    std::vector<const Parameter*> pointees;
    for (const KernelSignature& kernel : kernels)
        collectPointees(kernel.parameters, pointees);
    collectPointees(symbols, pointees);

    const std::string wanted = withoutSpaces(name.starts_with("::") ? name.substr(2) : name);
    std::vector<std::string> known;
    std::map<std::string, const Parameter*> inNamespaces;
    for (const Parameter* pointee : pointees) {
        for (const std::string& each : pointee->structNames) {
            if (withoutSpaces(each) == wanted)
                return pointee;
            if (withoutSpaces(each).ends_with("::" + wanted))
                inNamespaces.emplace(pointee->structNames.front(), pointee);
            if (std::ranges::count(known, each) == 0)
                known.push_back(each);
        }
    }
    if (inNamespaces.size() == 1)
        return inNamespaces.begin()->second;
    if (!inNamespaces.empty())
        return badInput(where,
                        fmt::format("'struct {}' may be '{}' or '{}'", name, inNamespaces.begin()->first,
                                    inNamespaces.rbegin()->first),
                        "write its namespace too");
    return badInput(where, fmt::format("no kernel's parameter and no symbol points at a 'struct {}'", name),
                    known.empty() ? "the layout comes from such a pointer's type, in a .cu source"
                                  : suggestName(name, known));
}

StructLayout layoutOf(const Parameter& type) {
    StructLayout layout{type.structNames.front()};
    for (Part& part : partsOf(type))
        if (part.holdsNumbers() && !part.isComponent)
            layout.fields.push_back(std::move(part.field));
    return layout;
}

Result<Field> fieldAt(const Parameter& type, const std::string& path, const Location& where) {
    std::vector<std::string> known;
    for (const Part& part : partsOf(type)) {
        const Parameter& found = *part.parameter;
        if (part.field.name != path)
            known.push_back(part.field.name);
        else if (part.holdsNumbers())
            return part.field;
        else if (found.kind == ParameterKind::Struct && !found.members.empty())
            return badInput(where, fmt::format("the field '{}' is the struct '{}'", path, found.typeName),
                            fmt::format("name each of its fields, as in {}.{}", path, found.members.front().name));
        else
            return badInput(where, fmt::format("the field '{}' is '{}', which holds no numbers", path, found.typeName),
                            "a pointer in a buffer starts as null, and is not compared");
    }
    return badInput(where, fmt::format("'{}' has no field '{}'", type.structNames.front(), path),
                    suggestName(path, known));
}

} // namespace leeway
