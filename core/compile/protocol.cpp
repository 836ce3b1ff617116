#include "core/compile/protocol.h"

#include <cereal/archives/binary.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>

#include <sstream>

namespace cereal {

template <typename Archive>
void save(Archive& archive, const std::filesystem::path& path) {
    archive(path.native());
}

template <typename Archive>
void load(Archive& archive, std::filesystem::path& path) {
    std::string text;
    archive(text);
    path = text;
}

template <typename Archive, typename T>
void save(Archive& archive, const leeway::Result<T>& result) {
    archive(result.has_value());
    result ? archive(*result) : archive(result.error());
}

template <typename Archive, typename T>
void load(Archive& archive, leeway::Result<T>& result) {
    bool hasValue = false;
    archive(hasValue);
    if (!hasValue)
        result = leeway::Failure(leeway::Error{});
    result ? archive(*result) : archive(result.error());
}

} // namespace cereal

namespace leeway {

/// The binding fails to compile if a field is left out.
#define LEEWAY_FIELDS(Type, ...)                                                                                       \
    template <typename Archive>                                                                                        \
    void serialize(Archive& archive, std::type_identity_t<Type>& value) {                                              \
        auto& [__VA_ARGS__] = value;                                                                                   \
        archive(__VA_ARGS__);                                                                                          \
    }

LEEWAY_FIELDS(Location, file, line, column)
LEEWAY_FIELDS(Error, kind, where, message, hint)
LEEWAY_FIELDS(NameUse, name, where)
LEEWAY_FIELDS(CompileOptions, includeFolders, macros, standard, codeFlags)
LEEWAY_FIELDS(CompileRequest, name, text, isPtx, architecture, options, kernels, symbols)
LEEWAY_FIELDS(KernelResources, registers, spillStoreBytes, spillLoadBytes, stackBytes, staticSharedBytes, barriers)
LEEWAY_FIELDS(Compiled, ptx, cubin, loweredNames, resources)
LEEWAY_FIELDS(ParseRequest, folder, files, options, architecture, kernels, symbols)
LEEWAY_FIELDS(Parameter, name, typeName, kind, type, offsetBytes, sizeBytes, members)
LEEWAY_FIELDS(KernelSignature, name, parameters)
LEEWAY_FIELDS(SourceFile, name, text)
LEEWAY_FIELDS(Span, file, begin, end)
LEEWAY_FIELDS(Obstacle, where, reason)
LEEWAY_FIELDS(Statement, span, isBlock, bareAfter)
LEEWAY_FIELDS(Function::Declaration, whole, name)
LEEWAY_FIELDS(Function::Call, callee, where, name)
LEEWAY_FIELDS(Function::Kernel, names, attributePoint, registerAttributes, body, obstacle)
LEEWAY_FIELDS(Function, name, where, lastLine, kernel, calls, declarations, usedElsewhere, cloneObstacle,
              usesDynamicShared)
LEEWAY_FIELDS(Declaration::Declarator, variable, comma, begin)
LEEWAY_FIELDS(Declaration, specifiers, type, declarators)
LEEWAY_FIELDS(Variable::Use, where, reads, writes)
LEEWAY_FIELDS(Variable, name, function, where, storage, typeName, type, isArray, uses, obstacle, declaration,
              spelledType, nameSpan, extents, spelledExtents, initialiser, typeSensitiveReads, proxyObstacle, blocks,
              rereadIn)
LEEWAY_FIELDS(CarriedValue, kind, name, where, spelledType, addends)
LEEWAY_FIELDS(Loop::Count, counter, counterType, test, first, bound, step, increment, counterDiesWithLoop, mayOvershoot)
LEEWAY_FIELDS(Loop, function, where, lastLine, header, obstacle, statement, body, count, advancesInBody, exitsEarly,
              synchronises, isBlockUniform, carried)
LEEWAY_FIELDS(Operation, kind, function, where, name)
LEEWAY_FIELDS(Inclusion::Directive, line, inclusion, toolkitHeaders)
LEEWAY_FIELDS(Inclusion, file, directives)
LEEWAY_FIELDS(SourceModel, folder, files, deviceTexts, inclusions, kernels, symbols, functions, declarations, variables,
              loops, operations, missingHeaders)

template <typename Message>
std::string encode(const Message& message) {
    std::ostringstream bytes;
    cereal::BinaryOutputArchive{bytes}(message);
    return std::move(bytes).str();
}

template <typename Message>
Message decode(std::string_view bytes) {
    std::istringstream stream{std::string(bytes)};
    Message message;
    cereal::BinaryInputArchive{stream}(message);
    return message;
}

template std::string encode(const WorkerRequest&);
template std::string encode(const Result<SourceModel>&);
template std::string encode(const CompileReplies&);
template std::string encode(const CompileRequest&);
template std::string encode(const Compiled&);
template WorkerRequest decode(std::string_view);
template Result<SourceModel> decode(std::string_view);
template CompileReplies decode(std::string_view);
template Compiled decode(std::string_view);

} // namespace leeway
