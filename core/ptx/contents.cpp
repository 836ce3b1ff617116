#include "core/ptx/analysis.h"
#include "core/ptx/names.h"
#include "core/ptx/parser.h"

namespace leeway {
namespace {

Parameter describe(const ptx::Variable& variable) {
    Parameter parameter{.name = variable.name,
                        .kind = Parameter::Kind::Untyped,
                        .sizeBytes = static_cast<std::uint32_t>(variable.sizeBytes)};
    if (variable.isArray) {
        parameter.typeName = std::to_string(variable.sizeBytes) + " bytes";
    } else if (variable.type == ptx::Type::F32 || variable.type == ptx::Type::F64) {
        parameter.kind = Parameter::Kind::Scalar;
        parameter.type = variable.type == ptx::Type::F32 ? ScalarType::F32 : ScalarType::F64;
        parameter.typeName = nameOf(*parameter.type);
    } else {
        parameter.typeName = "b" + std::to_string(ptx::bitsOf(variable.type));
    }
    return parameter;
}

} // namespace

Result<PtxContents> listPtxContents(std::string_view ptx, const std::string& fileName) {
    const ptx::Module module = LEEWAY_TRY(ptx::parse(ptx, fileName));
    PtxContents contents;
    for (const ptx::Function& function : module.functions) {
        if (!function.isKernel || !function.isDefined)
            continue;
        KernelSignature signature{.name = ptx::sourceName(function.name)};
        for (const ptx::Operand& parameter : function.parameters)
            signature.parameters.push_back(describe(module.variables[parameter.index]));
        contents.entries.push_back({function.name, std::move(signature)});
    }
    for (const ptx::Variable& variable : module.variables)
        if (!variable.function && (variable.space == ptx::Space::Global || variable.space == ptx::Space::Const))
            contents.symbols.push_back({variable.name, ptx::sourceName(variable.name)});
    return contents;
}

} // namespace leeway
