#include "core/job/step_walker.h"
#include "core/support/suggest.h"
#include "core/workload/binding.h"
#include "core/workload/struct_fields.h"
#include "core/workload/textures.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace leeway {

using ParameterKind = Parameter::Kind;

namespace {

std::string declarationOf(const Parameter& parameter) {
    return parameter.typeName + (parameter.name.empty() || parameter.typeName.empty() ? "" : " ") + parameter.name;
}

/// Signedness makes no difference, and a `char*` may point at anything. So may a `void*`, and a pointer to a struct of
/// mixed fields at anything but another struct.
bool canPointAt(const Parameter& pointer, const JobBuffer& buffer) {
    const Parameter* pointee = pointeeOf(pointer);
    if (buffer.structs && pointee)
        return pointee->structNames.front() == buffer.structs->name;
    if (!pointer.type || pointer.type == ScalarType::I8)
        return true;
    return !buffer.structs && (pointer.type == buffer.type || (!isFloat(*pointer.type) && !isFloat(buffer.type) &&
                                                               sizeOf(*pointer.type) == sizeOf(buffer.type)));
}

/// The `type` to suggest for a buffer that a pointer cannot point at.
std::string typeToDeclare(const Parameter& pointer, const JobBuffer& buffer) {
    const Parameter* pointee = pointeeOf(pointer);
    return pointee && buffer.structs ? "struct " + pointee->structNames.front() : std::string(nameOf(*pointer.type));
}

bool isTextureObject(const Parameter& parameter) {
    return parameter.typeName == "cudaTextureObject_t" || parameter.typeName == "CUtexObject";
}

/// PTX says at most that a parameter is a float. An integer one takes whichever signedness the value needs.
std::optional<ScalarType> typeForUntyped(const Parameter& parameter, const std::optional<Number>& value) {
    if (parameter.type && isFloat(*parameter.type))
        return parameter.type;
    if (!std::has_single_bit(parameter.sizeBytes) || parameter.sizeBytes > 8)
        return std::nullopt;
    return scalarTypeNamed(fmt::format("{}{}", value && value->real >= 0 ? 'u' : 'i', 8 * parameter.sizeBytes));
}

/// A parameter or a part of one, and where it lies in the argument's bytes.
struct Slot {
    const Parameter& parameter;
    std::uint32_t offsetBytes;
    std::string path; ///< As `p.origin.x`.

    [[nodiscard]] std::string subject() const { return fmt::format("argument '{}'", path); }
    [[nodiscard]] Failure refuse(const Location& where, std::string_view given, std::string hint) const {
        return badInput(where, fmt::format("{} is '{}', but is given {}", subject(), parameter.typeName, given),
                        std::move(hint));
    }
};

std::string howToWrite(const Parameter& parameter) {
    if (isTextureObject(parameter))
        return R"(give it a texture of a buffer, as in {"$texture" = "a"})";
    switch (parameter.kind) {
    case ParameterKind::Scalar: return "give it a number or an expression";
    case ParameterKind::Bool: return "give it true or false";
    case ParameterKind::Pointer: return R"(give it a buffer's name, or "$null")";
    case ParameterKind::Array: return "give it a list";
    case ParameterKind::Struct:
        return fmt::format("give it a table of its fields, as in {{{}}}",
                           parameter.members.empty() ? "" : parameter.members.front().name + " = …");
    case ParameterKind::Untyped: break;
    }
    return "PTX shows no fields, and a pointer takes 8 bytes; a struct needs the .cu file as the source";
}

class ArgumentBinder {
public:
    explicit ArgumentBinder(const Binding& binding) : m_binding(binding) {}

    Result<Argument> bindWhole(const ArgumentSpec& spec, const Parameter& parameter, std::size_t position) {
        m_argument.bytes.resize(parameter.sizeBytes);
        LEEWAY_TRY(
            bind(spec, {parameter, 0, parameter.name.empty() ? fmt::format("#{}", position + 1) : parameter.name}));
        return std::move(m_argument);
    }

private:
    Result<void> bind(const ArgumentSpec& spec, const Slot& slot) {
        return std::visit([&](const auto& value) { return bind(value, slot, spec.where); }, spec.value);
    }

    static bool takesPointer(const Parameter& parameter) {
        return parameter.kind == ParameterKind::Pointer ||
               (parameter.kind == ParameterKind::Untyped && parameter.sizeBytes == 8 &&
                parameter.type != ScalarType::F64);
    }

    static Result<void> bind(ArgumentSpec::Null, const Slot& slot, const Location& where) {
        if (!takesPointer(slot.parameter))
            return slot.refuse(where, "$null", howToWrite(slot.parameter));
        return {};
    }

    Result<void> bind(const ArgumentSpec::Pointer& pointer, const Slot& slot, const Location& where) {
        const Parameter& parameter = slot.parameter;
        const JobBuffer& buffer = m_binding.buffers[pointer.buffer];
        if (!takesPointer(parameter))
            return slot.refuse(where, fmt::format("buffer '{}'", buffer.name), howToWrite(parameter));
        if (parameter.kind == ParameterKind::Pointer && !pointer.reinterpret && !canPointAt(parameter, buffer))
            return slot.refuse(where, fmt::format("buffer '{}', which holds {}", buffer.name, buffer.typeName()),
                               fmt::format(R"(declare the buffer as {}, or pass its bytes with )"
                                           R"({{"$buffer" = "{}", reinterpret = true}})",
                                           typeToDeclare(parameter, buffer), buffer.name));
        const Formula offset = pointer.offset.value_or(Formula::literal({}, where));
        LEEWAY_TRY(countOf(offset, m_binding.params, fmt::format("the offset into '{}'", buffer.name),
                           {.most = sizeInBytes(buffer) / elementBytes(buffer)}));
        m_argument.addresses.push_back({slot.offsetBytes, pointer.buffer, foldParams(offset, m_binding.params)});
        return {};
    }

    Result<void> bind(const TextureSpec& texture, const Slot& slot, const Location& where) {
        const Parameter& parameter = slot.parameter;
        if (parameter.kind == ParameterKind::Untyped
                ? !takesPointer(parameter)
                : parameter.kind != ParameterKind::Scalar || parameter.type != ScalarType::U64)
            return slot.refuse(where, "a texture", howToWrite(parameter));
        m_argument.textures.push_back({slot.offsetBytes, texture.buffer,
                                       LEEWAY_TRY(bindTexture(texture, m_binding.buffers[texture.buffer], where))});
        return {};
    }

    Result<void> bind(const Formula& formula, const Slot& slot, const Location& where) {
        const Parameter& parameter = slot.parameter;
        const std::optional<Number> value = constantOf(formula, m_binding.params);
        const std::optional<ScalarType> type = parameter.kind == ParameterKind::Scalar ? parameter.type
                                               : parameter.kind == ParameterKind::Bool ? ScalarType::U8
                                               : parameter.kind == ParameterKind::Untyped
                                                   ? typeForUntyped(parameter, value)
                                                   : std::nullopt;
        if (!type || (parameter.kind == ParameterKind::Bool && value && value->real != 0 && value->real != 1))
            return slot.refuse(where, value ? "the number " + toString(*value) : "a number", howToWrite(parameter));
        if (value)
            return storeValueOf(formula, *value, *type,
                                reinterpret_cast<std::byte*>(&m_argument.bytes[slot.offsetBytes]), slot.subject());
        Expression expression = foldParams(formula, m_binding.params);
        if (parameter.kind == ParameterKind::Bool)
            expression.terms.insert(expression.terms.end(), {{.number = 0}, {Expression::Op::NotEqual}});
        m_argument.numbers.push_back({slot.offsetBytes, *type, std::move(expression)});
        return {};
    }

    Result<void> bind(const ArgumentSpec::Members& members, const Slot& slot, const Location& where) {
        const Parameter& parameter = slot.parameter;
        if (parameter.kind != ParameterKind::Struct && (parameter.kind != ParameterKind::Array || members.named))
            return slot.refuse(where, members.named ? "a table" : "a list", howToWrite(parameter));
        const bool isArray = parameter.kind == ParameterKind::Array && !parameter.members.empty();
        const std::size_t room =
            isArray ? parameter.sizeBytes / parameter.members.front().sizeBytes : parameter.members.size();
        if (!members.named && members.items.size() > room)
            return slot.refuse(where, fmt::format("{} values", members.items.size()),
                               fmt::format("it has room for {}", room));
        for (std::size_t index = 0; index < members.items.size(); ++index) {
            const ArgumentSpec& item = members.items[index];
            const Parameter& member =
                members.named ? *LEEWAY_TRY(fieldOf(slot, item)) : parameter.members[isArray ? 0 : index];
            const std::uint32_t offsetBytes = isArray ? index * member.sizeBytes : member.offsetBytes;
            LEEWAY_TRY(bind(item, {member, slot.offsetBytes + offsetBytes,
                                   isArray ? fmt::format("{}[{}]", slot.path, index)
                                           : fmt::format("{}.{}", slot.path, member.name)}));
        }
        return {};
    }

    static Result<const Parameter*> fieldOf(const Slot& slot, const ArgumentSpec& item) {
        std::vector<std::string> known;
        for (const Parameter& member : slot.parameter.members) {
            if (member.name == item.field)
                return &member;
            known.push_back(member.name);
        }
        return badInput(item.where, fmt::format("'{}' has no field '{}'", slot.parameter.typeName, item.field),
                        suggestName(item.field, known));
    }

    const Binding& m_binding;
    Argument m_argument;
};

Failure wrongCount(const LaunchSpec& launch, const KernelSignature& kernel) {
    const std::size_t taken = kernel.parameters.size();
    const std::size_t given = launch.arguments.size();
    std::string listed;
    for (const Parameter& parameter : std::span(kernel.parameters).subspan(given < taken ? given : 0))
        listed += fmt::format("{}'{}'", listed.empty() ? "" : ", ", declarationOf(parameter));
    const char* lead = given > taken        ? "it takes "
                       : given + 1 == taken ? "the missing one is "
                                            : "the missing ones are ";
    return badInput(launch.argumentsWhere,
                    fmt::format("kernel '{}' takes {} argument{}, but 'args' lists {}", kernel.name, taken,
                                taken == 1 ? "" : "s", given),
                    listed.empty() ? "" : lead + listed);
}

} // namespace

Result<std::vector<Argument>> bindArguments(const LaunchSpec& launch, const KernelSignature& kernel,
                                            const Binding& binding) {
    if (launch.arguments.size() != kernel.parameters.size())
        return wrongCount(launch, kernel);
    std::vector<Argument> arguments;
    arguments.reserve(kernel.parameters.size());
    for (std::size_t index = 0; index < kernel.parameters.size(); ++index)
        arguments.push_back(
            LEEWAY_TRY(ArgumentBinder(binding).bindWhole(launch.arguments[index], kernel.parameters[index], index)));
    return arguments;
}

Result<void> checkSymbols(std::span<const JobBuffer> buffers, std::span<const Parameter> symbols) {
    for (const JobBuffer& buffer : buffers) {
        const auto symbol = std::ranges::find(symbols, buffer.symbol, &Parameter::name);
        // A variable of bytes may be meant to hold anything.
        if (symbol != symbols.end() && symbol->type != ScalarType::U8 && !canPointAt(*symbol, buffer))
            return badInput(buffer.where,
                            fmt::format("buffer '{}' holds {}, but the symbol '{}' is '{}'", buffer.name,
                                        buffer.typeName(), symbol->name, symbol->typeName),
                            fmt::format("write type = \"{}\"", typeToDeclare(*symbol, buffer)));
    }
    return {};
}

} // namespace leeway
