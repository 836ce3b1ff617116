#include "core/capture/workload/parameters.h"

#include "core/workload/struct_fields.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <sstream>

namespace leeway::capture {

namespace {

void collectSlots(const Parameter& parameter, Slot slot, std::vector<Slot>& slots) {
    if (parameter.kind == Parameter::Kind::Struct) {
        for (const Parameter& member : parameter.members)
            collectSlots(member,
                         {nullptr, slot.offsetBytes + member.offsetBytes, slot.path + '.' + member.name, member.name},
                         slots);
    } else if (parameter.kind != Parameter::Kind::Array) {
        slot.parameter = &parameter;
        slots.push_back(std::move(slot));
    } else if (!parameter.members.empty()) {
        const Parameter& element = parameter.members.front();
        for (std::uint32_t index = 0; index * element.sizeBytes < parameter.sizeBytes; ++index)
            collectSlots(element,
                         {nullptr, slot.offsetBytes + index * element.sizeBytes,
                          fmt::format("{}[{}]", slot.path, index), slot.name},
                         slots);
    }
}

/// `float` for `const float *const *`.
std::string innermostTypeIn(const std::string& typeName) {
    std::istringstream words(typeName.substr(0, typeName.find_first_of("*[")));
    std::string name;
    for (std::string word; words >> word;)
        if (word != "const" && word != "volatile" && word != "struct")
            name += (name.empty() ? "" : " ") + word;
    return name;
}

bool holdsPointers(const Parameter& parameter) {
    return parameter.kind == Parameter::Kind::Pointer || std::ranges::any_of(parameter.members, holdsPointers);
}

const Parameter* structNamed(const std::string& name, std::span<const Parameter> parameters) {
    for (const Parameter& parameter : parameters) {
        if (std::ranges::count(parameter.structNames, name) != 0)
            return &parameter;
        if (const Parameter* inner = structNamed(name, parameter.members))
            return inner;
    }
    return nullptr;
}

} // namespace

std::vector<Slot> slotsOf(const Parameter& parameter) {
    std::vector<Slot> slots;
    collectSlots(parameter, {nullptr, 0, parameter.name, parameter.name}, slots);
    return slots;
}

PointerLayout pointersBehind(const Parameter& pointer, bool isSymbol, std::span<const KernelSignature> kernels,
                             std::span<const Parameter> symbols) {
    static const std::map<std::string, ScalarType> builtIn{
        {"float", ScalarType::F32},        {"double", ScalarType::F64},       {"int", ScalarType::I32},
        {"unsigned int", ScalarType::U32}, {"unsigned char", ScalarType::U8}, {"__half", ScalarType::F16}};
    PointerLayout layout;
    if (const Parameter* pointee = pointeeOf(pointer)) {
        layout.elementBytes = pointee->sizeBytes;
        for (const Slot& slot : holdsPointers(*pointee) ? slotsOf(*pointee) : std::vector<Slot>())
            if (slot.parameter->kind == Parameter::Kind::Pointer)
                layout.members.emplace_back(PointerLayout::Member{slot.offsetBytes, *slot.parameter}).pointer.name =
                    slot.name;
    } else if (std::ranges::count(pointer.typeName, '*') > (isSymbol ? 0 : 1)) {
        Parameter element{
            .name = pointer.name + "_data", .typeName = pointer.typeName, .kind = Parameter::Kind::Pointer};
        if (!isSymbol)
            element.typeName.erase(element.typeName.rfind('*'));
        const auto type = builtIn.find(innermostTypeIn(element.typeName));
        if (type != builtIn.end() && std::ranges::count(element.typeName, '*') == 1)
            element.type = type->second;
        layout = {sizeof(std::uint64_t), {{0, element}}};
    }
    for (auto& [offset, member] : layout.members) {
        if (std::ranges::count(member.typeName, '*') != 1)
            continue;
        const std::string name = innermostTypeIn(member.typeName);
        const Parameter* pointee = structNamed(name, symbols);
        for (const KernelSignature& kernel : kernels)
            pointee = pointee ? pointee : structNamed(name, kernel.parameters);
        if (pointee)
            member.members = {*pointee};
    }
    return layout;
}

} // namespace leeway::capture
