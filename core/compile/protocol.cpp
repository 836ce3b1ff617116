#include "core/compile/protocol.h"

#include "core/compile/host_fields.h"
#include "core/compile/kernel_fields.h"
#include "core/compile/source_fields.h"
#include "core/compile/syntax_fields.h"

#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/memory.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/utility.hpp>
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

LEEWAY_FIELDS(Location, file, line, column)
LEEWAY_FIELDS(Error, kind, where, message, hint)
LEEWAY_FIELDS(NameUse, name, where)
LEEWAY_FIELDS(CompileOptions, includeFolders, macros, standard, standardIsGiven, codeFlags, alwaysNvcc)
LEEWAY_FIELDS(CompileRequest, tool, name, preamble, text, files, architecture, options, kernels, symbols, isDraft)
LEEWAY_FIELDS(Compiled, ptx, cubin, loweredNames, resources)
LEEWAY_FIELDS(ParseRequest, folder, files, options, architecture, kernels, symbols, sizeMacros)
LEEWAY_FIELDS(SurveyRequest, source)
LEEWAY_FIELDS(HostValue, kind, number, text, variable, operands)
LEEWAY_FIELDS(SurveyedLaunch, where, grid, block, sharedBytes, arguments)
LEEWAY_FIELDS(SurveyedSymbol, pointer, where, extents, values)
LEEWAY_FIELDS(SurveyedKernel, name, where, lineCount, argumentsAreGuessed, mostThreads, launch, symbols)
LEEWAY_FIELDS(Survey, kernels, foundFolders)
LEEWAY_FIELDS(SourceFile, name, text)
LEEWAY_FIELDS(Span, file, begin, end)
LEEWAY_FIELDS(Obstacle, where, reason)
LEEWAY_FIELDS(Inclusion::Directive, line, inclusion, systemHeader)
LEEWAY_FIELDS(Inclusion, file, directives)
LEEWAY_FIELDS(MissingHeader, where, name, remedy)
LEEWAY_FIELDS(BorrowedMacro, name, definition)
LEEWAY_FIELDS(DeviceCode, texts, inclusions, missingHeaders, toolkitHeaders, headerSettings, hostMacros, hostTypes,
              systemStamp, mangledNames, refusal)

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
template std::string encode(const Result<Survey>&);
template std::string encode(const CompileReplies&);
template std::string encode(const CompileRequest&);
template std::string encode(const Compiled&);
template WorkerRequest decode(std::string_view);
template Result<SourceModel> decode(std::string_view);
template Result<Survey> decode(std::string_view);
template CompileReplies decode(std::string_view);
template Compiled decode(std::string_view);

} // namespace leeway
