#include "core/source/parse.h"

#include "core/install/cuda_toolkit.h"
#include "core/source/clang/closure.h"
#include "core/source/clang/diagnosis.h"
#include "core/source/clang/functions.h"
#include "core/source/clang/host.h"
#include "core/source/clang/inclusions.h"
#include "core/source/clang/leniency.h"
#include "core/source/clang/macros.h"
#include "core/source/clang/names.h"
#include "core/source/clang/nearby_header.h"
#include "core/source/clang/signature.h"
#include "core/source/clang/survey_kernels.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclGroup.h>
#include <clang/AST/Mangle.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/SemaConsumer.h>
#include <clang/Tooling/Tooling.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace leeway {

namespace {

using namespace parsing;

constexpr const char* shimPath = "/leeway/shim.cuh";
constexpr const char* shim =
#include "shim.cuh.inc"
    ;

/// One run of Clang over the source.
struct Attempt {
    const ParseRequest& request;
    std::vector<NameUse> names; ///< The kernels, then the symbols.
    bool isLenient = false;     ///< See leniency.h and the shim.
    bool surveys = false;       ///< It fills in `survey`, and not `result`.

    std::optional<Survey> survey;
    ErrorCollector diagnostics;
    std::optional<Error> overLimit;
    std::optional<Result<SourceModel>> result; ///< Absent if Clang stopped before the end of the source.
};

/// Turns the finished syntax tree into the source model.
class ModelBuilder : public clang::SemaConsumer {
public:
    ModelBuilder(clang::CompilerInstance& compiler, Attempt& attempt)
        : m_attempt(attempt), m_request(attempt.request),
          m_text(compiler.getSourceManager(), compiler.getLangOpts(), m_request.folder, m_request.files.front()),
          m_inclusions(compiler.getPreprocessor(), m_text, m_request.folder, attempt.overLimit),
          m_macros(compiler.getPreprocessor(), m_text, m_request.sizeMacros) {
        // After a fatal error, even in host code, Clang would make no more template instances and report nothing.
        compiler.getDiagnostics().setFatalsAsError(true);
    }

    void InitializeSema(clang::Sema& sema) override {
        if (m_attempt.isLenient)
            foldConstFloatsInScope(sema);
    }
    bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
        for (clang::Decl* declaration : group)
            if (m_attempt.isLenient)
                foldConstFloatsIn(*declaration);
        return !m_attempt.overLimit;
    }
    void HandleTranslationUnit(clang::ASTContext& context) override {
        if (m_attempt.overLimit)
            return;
        if (m_attempt.surveys)
            m_attempt.survey = survey(context);
        else
            m_attempt.result = build(context);
    }

private:
    [[nodiscard]] Survey survey(const clang::ASTContext& context) const {
        constexpr std::size_t mostLookedFor = 16;
        Survey survey{surveyKernels(context, m_text)};
        DeviceCode device;
        m_inclusions.describe(device);
        const auto start = (m_request.folder / m_request.files.front().name).lexically_normal().parent_path();
        for (const MissingHeader& missing : llvm::ArrayRef(device.missingHeaders).take_front(mostLookedFor))
            if (const auto folder = findFolderWith(missing.name, start))
                survey.foundFolders.push_back(folder->lexically_relative(m_request.folder));
        return survey;
    }

    Result<SourceModel> build(clang::ASTContext& context) {
        const TopLevel level = splitTopLevel(context, m_text);
        SourceModel model{.folder = m_request.folder, .files = m_text.files()};
        m_inclusions.describe(model.device);
        const Diagnosis diagnosis{m_attempt.diagnostics.errors, model.device.missingHeaders, level, m_text};

        clang::ASTNameGenerator mangler(context);
        std::vector<const clang::Decl*> roots;
        std::vector<const clang::FunctionDecl*> kernels;
        for (std::size_t i = 0; i < m_attempt.names.size(); ++i) {
            const NameUse& name = m_attempt.names[i];
            const bool isKernel = i < m_request.kernels.size();
            const auto [found, use] = lookUpName(context, i, isKernel);
            if (!found)
                return Failure(diagnosis.ofUnknown(name, isKernel));
            if (isKernel)
                kernels.push_back(found->getAsFunction()->getDefinition());
            else
                model.symbols.push_back(symbolOf(*found, name.name));
            model.device.mangledNames[name.name] = mangler.getName(found);
            roots.insert(roots.end(), {found, use});
        }

        Closure closure = findClosure(roots, level, m_text);
        cutOutDeviceCode(closure, model.device);
        model.device.refusal = diagnosis.ofDeviceCode(closure);
        if (model.device.refusal) {
            for (std::size_t i = 0; i < kernels.size(); ++i)
                model.kernels.push_back(signatureOf(*kernels[i], m_request.kernels[i].name));
            return model;
        }
        describeFunctions(m_request.kernels, kernels, level, m_text, model);
        model.host = std::make_shared<const HostCode>(describeHostCode(context, kernels, level, m_text, model));
        return model;
    }

    void cutOutDeviceCode(Closure& closure, DeviceCode& device) const {
        for (FileId file = 0; file < m_text.files().size(); ++file)
            device.texts.push_back(cutOut(file, closure, m_text));
        m_macros.describe(m_inclusions, closure, device);
        device.hostTypes = closure.systemTypes;
        for (const clang::FileID reading : closure.systemFiles)
            if (const auto header = m_inclusions.toolkitHeaderOf(reading);
                header && !llvm::is_contained(device.toolkitHeaders, *header))
                device.toolkitHeaders.push_back(*header);
    }

    Attempt& m_attempt;
    const ParseRequest& m_request;
    SourceText m_text;
    InclusionRecorder m_inclusions;
    MacroRecorder m_macros;
};

class ParseAction : public clang::ASTFrontendAction {
public:
    using MakeConsumer = std::function<std::unique_ptr<clang::ASTConsumer>(clang::CompilerInstance&)>;
    explicit ParseAction(MakeConsumer makeConsumer) : m_makeConsumer(std::move(makeConsumer)) {}

    std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler, llvm::StringRef) override {
        return m_makeConsumer(compiler);
    }

private:
    MakeConsumer m_makeConsumer;
};

std::vector<std::string> commandLine(const ParseRequest& request, bool isLenient, const std::string& mainPath) {
    const std::string cuda = workersCudaToolkit().root;
    std::vector<std::string> words{"clang++",
                                   "-fsyntax-only",
                                   "-xcuda",
                                   "--cuda-device-only",
                                   "--cuda-gpu-arch=sm_" + std::to_string(request.architecture),
                                   "--cuda-path=" + cuda,
                                   "-nocudalib",
                                   "-Xclang",
                                   "-target-sdk-version=12.8", // Without one, every launch is an error.
                                   "-resource-dir",
                                   LEEWAY_CLANG_RESOURCES,
                                   "-isystem" + cuda + "/include/cccl",
                                   "-isystem" + cuda + "/include",
                                   "-std=" + request.options.standard,
                                   "-w",
                                   "-Wno-everything",
                                   "-ferror-limit=0",
                                   "-fno-spell-checking",
                                   "-fno-caret-diagnostics",
                                   "-D__cuda_cuda_h__", // The shim explains these four.
                                   "-DCUDA_VERSION=" + std::to_string(workersCudaToolkit().version),
                                   "-DCURAND_MTGP32_KERNEL_H",
                                   "-Dcuuint32_t=unsigned",
                                   "-include",
                                   shimPath};
    if (isLenient)
        words.emplace_back("-DLEEWAY_LENIENT");
    llvm::append_range(words, nvccMacroOptions(request.architecture));
    for (const std::filesystem::path& folder : request.options.includeFolders)
        words.push_back("-I" + (request.folder / folder).lexically_normal().string());
    words.insert(words.end(), request.options.macros.begin(), request.options.macros.end());
    words.push_back(mainPath);
    return words;
}

void run(Attempt& attempt) {
    const ParseRequest& request = attempt.request;
    attempt.names = request.kernels;
    llvm::append_range(attempt.names, request.symbols);
    const auto pathOf = [&](const SourceFile& file) {
        return (request.folder / file.name).lexically_normal().string();
    };

    const auto memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
    memory->addFile(shimPath, 0, llvm::MemoryBuffer::getMemBufferCopy(shim));
    for (const SourceFile& file : request.files) {
        const bool isMain = &file == &request.files.front();
        memory->addFile(pathOf(file), 0,
                        llvm::MemoryBuffer::getMemBufferCopy(file.text + (isMain ? usesOf(attempt.names) : "")));
    }
    const auto files = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(limitedDisk(attempt.overLimit));
    files->pushOverlay(memory);
    const auto manager = llvm::makeIntrusiveRefCnt<clang::FileManager>(clang::FileSystemOptions(), files);

    auto action = std::make_unique<ParseAction>(
        [&](clang::CompilerInstance& compiler) { return std::make_unique<ModelBuilder>(compiler, attempt); });
    clang::tooling::ToolInvocation invocation(commandLine(request, attempt.isLenient, pathOf(request.files.front())),
                                              std::move(action), manager.get());
    invocation.setDiagnosticConsumer(&attempt.diagnostics);
    invocation.run();
}

bool succeeded(const Attempt& attempt) {
    return attempt.result && *attempt.result && !(*attempt.result)->device.refusal;
}

} // namespace

Result<Survey> surveySource(const SurveyRequest& request) {
    Attempt attempt{.request = request.source, .isLenient = true, .surveys = true};
    run(attempt);
    if (attempt.overLimit)
        return Failure(*attempt.overLimit);
    const std::vector<Diagnostic>& errors = attempt.diagnostics.errors;
    if (!errors.empty() && (!attempt.survey || errors.front().locations.front().isInvalid()))
        return badInput({request.source.files.front().name}, errors.front().message);
    if (!attempt.survey)
        return failure(ErrorKind::BackendFailure, "Clang did not start");
    return std::move(*attempt.survey);
}

Result<SourceModel> parseSource(const ParseRequest& request) {
    Attempt strict{request};
    run(strict);
    if (strict.overLimit)
        return Failure(*strict.overLimit);
    // An error without a place is about the whole source, such as its encoding.
    const std::vector<Diagnostic>& errors = strict.diagnostics.errors;
    if (!errors.empty() && (!strict.result || (!*strict.result && errors.front().locations.front().isInvalid())))
        return badInput({request.files.front().name}, errors.front().message);
    if (!strict.result)
        return failure(ErrorKind::BackendFailure, "Clang did not start");
    // An error that is placed in the workload is about a name, which no leniency would find.
    if (succeeded(strict) ||
        (!*strict.result && strict.result->error().where.file == request.kernels.front().where.file))
        return std::move(*strict.result);

    Attempt lenient{.request = request, .isLenient = true};
    run(lenient);
    return std::move(lenient.result ? *lenient.result : *strict.result);
}

} // namespace leeway
