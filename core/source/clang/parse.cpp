#include "core/source/parse.h"

#include "core/source/clang/closure.h"
#include "core/source/clang/functions.h"
#include "core/source/clang/inclusions.h"
#include "core/source/clang/signature.h"
#include "core/support/suggest.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/Expr.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Tooling/Tooling.h>
#include <cuda_runtime_api.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace leeway {

namespace {

using llvm::dyn_cast;
using namespace parsing;

constexpr const char* shimPath = "/leeway/shim.cuh";
constexpr const char* shim =
#include "shim.cuh.inc"
    ;

/// Appended to the main file, so that Clang looks each name up and makes the template instances.
std::string usesOf(std::span<const NameUse> names) {
    std::string text = "\n\n";
    for (std::size_t i = 0; i < names.size(); ++i)
        text += "void leewayUse" + std::to_string(i) + "() { auto* use = &" + names[i].name + "; }\n";
    return text;
}

/// What the name in one of the appended functions refers to, or null.
const clang::ValueDecl* lookUpUse(clang::ASTContext& context, std::size_t index) {
    const auto found =
        context.getTranslationUnitDecl()->lookup(&context.Idents.get("leewayUse" + std::to_string(index)));
    const clang::Stmt* node = found.empty() ? nullptr : found.front()->getBody();
    while (node && !llvm::isa<clang::DeclRefExpr, clang::RecoveryExpr>(node))
        node = node->children().empty() ? nullptr : *node->child_begin();
    const auto* name = llvm::dyn_cast_or_null<clang::DeclRefExpr>(node);
    return name ? name->getDecl() : nullptr;
}

/// The names of the kernels, or else of the device variables, in some declarations.
template <typename Declarations>
void listNames(const Declarations& declarations, bool kernels, std::vector<std::string>& names) {
    for (const clang::Decl* declaration : declarations) {
        const clang::FunctionDecl* function = declaration->getAsFunction();
        const auto* variable = dyn_cast<clang::VarDecl>(declaration);
        if (const auto* linkage = dyn_cast<clang::LinkageSpecDecl>(declaration))
            listNames(linkage->decls(), kernels, names);
        else if (kernels && function && function->hasAttr<clang::CUDAGlobalAttr>() &&
                 function->isThisDeclarationADefinition())
            names.push_back(function->getQualifiedNameAsString() + (function->isTemplated() ? "<…>" : ""));
        else if (!kernels && variable &&
                 (variable->hasAttr<clang::CUDAConstantAttr>() || variable->hasAttr<clang::CUDADeviceAttr>()))
            names.push_back(variable->getQualifiedNameAsString());
    }
}

struct Diagnostic {
    std::string message;
    std::vector<clang::SourceLocation> locations; ///< Its own, then those of its notes.
};

class ErrorCollector : public clang::DiagnosticConsumer {
public:
    void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override {
        llvm::SmallString<128> message;
        diagnostic.FormatDiagnostic(message);
        if (level >= clang::DiagnosticsEngine::Error)
            errors.push_back({message.str().str(), {diagnostic.getLocation()}});
        else if (level == clang::DiagnosticsEngine::Note && !errors.empty())
            errors.back().locations.push_back(diagnostic.getLocation());
    }

    std::vector<Diagnostic> errors;
};

/// Turns the finished syntax tree into the source model.
class ModelBuilder : public clang::ASTConsumer {
public:
    ModelBuilder(clang::CompilerInstance& compiler, const ParseRequest& request, std::span<const NameUse> names,
                 const ErrorCollector& diagnostics, Result<SourceModel>& result)
        : m_request(request), m_names(names), m_errors(diagnostics.errors), m_result(result),
          m_text(compiler.getSourceManager(), compiler.getLangOpts(), request.folder, request.files.front()),
          m_inclusions(m_text) {
        compiler.getPreprocessor().addPPCallbacks(m_inclusions.callbacks());
    }

    void HandleTranslationUnit(clang::ASTContext& context) override { m_result = build(context); }

private:
    Result<SourceModel> build(clang::ASTContext& context) {
        const TopLevel level = splitTopLevel(context, m_text);
        SourceModel model{.folder = m_request.folder, .files = m_text.files()};
        std::vector<const clang::Decl*> roots;
        std::vector<const clang::FunctionDecl*> kernels;
        for (std::size_t i = 0; i < m_names.size(); ++i) {
            const clang::ValueDecl* found = lookUpUse(context, i);
            const auto* function = llvm::dyn_cast_or_null<clang::FunctionDecl>(found);
            const bool isKernel = i < m_request.kernels.size();
            if (isKernel
                    ? !function || !function->hasAttr<clang::CUDAGlobalAttr>() || !function->hasBody()
                    : !found || !(found->hasAttr<clang::CUDAConstantAttr>() || found->hasAttr<clang::CUDADeviceAttr>()))
                return explainUnknown(m_names[i], isKernel, level);
            if (isKernel)
                kernels.push_back(function->getDefinition());
            else
                model.symbols.push_back(symbolOf(*found, m_names[i].name));
            roots.push_back(found);
        }

        const Closure closure = findClosure(roots, level, m_text);
        m_inclusions.describe(closure.systemFiles, model);
        for (const Diagnostic& error : m_errors) {
            // An error inside a system template belongs to the line that made the instance.
            const auto own =
                std::ranges::find_if(error.locations, [&](auto at) { return m_text.pointOf(at).has_value(); });
            if (own != error.locations.end() && (closure.holds(*m_text.pointOf(*own)) || isDirective(*own)))
                return badInput(m_text.locate(*own), error.message, hintOf(model.device.missingHeaders));
        }
        for (FileId file = 0; file < model.files.size(); ++file)
            model.device.texts.push_back(cutOut(file, closure, m_text));
        describeFunctions(m_request.kernels, kernels, level, m_text, model);
        return model;
    }

    [[nodiscard]] bool isDirective(clang::SourceLocation location) const {
        const Span point = *m_text.pointOf(location);
        return std::ranges::any_of(m_text.directives(point.file), [&](const SourceText::Directive& line) {
            return line.name != "pragma" && line.span.contains(point);
        });
    }

    static std::string hintOf(std::span<const Obstacle> missingHeaders) {
        std::string hint;
        for (const Obstacle& missing : missingHeaders)
            hint += missing.reason + ": add -IFOLDER to the workload's 'options'\n";
        return hint;
    }

    Failure explainUnknown(const NameUse& use, bool isKernel, const TopLevel& level) {
        std::vector<std::string> names;
        for (const TopLevel::Piece& piece : level.pieces)
            listNames(piece.declarations, isKernel, names);
        const std::string plain = use.name.substr(0, use.name.find('<'));
        const bool isThere = llvm::is_contained(names, plain) || llvm::is_contained(names, plain + "<…>");
        const bool isSpelled = std::ranges::any_of(
            m_text.files(), [&](const SourceFile& file) { return file.text.find(plain + '(') != std::string::npos; });
        const auto inSource = std::ranges::find_if(
            m_errors, [&](const Diagnostic& error) { return m_text.pointOf(error.locations.front()).has_value(); });
        // A syntax error can swallow a kernel, and is then the real cause.
        if (inSource != m_errors.end() && (isSpelled || isThere || names.empty())) {
            SourceModel model;
            m_inclusions.describe({}, model);
            return badInput(m_text.locate(inSource->locations.front()), inSource->message,
                            hintOf(model.device.missingHeaders));
        }
        const std::string what = isKernel ? "kernel" : "__constant__ or __device__ variable";
        if (isThere)
            return badInput(
                use.where, "'" + use.name + "' does not name one " + what,
                "a template needs its arguments, as in reduce<float, 256>, and overloads cannot be told apart");
        return badInput(use.where, m_request.files.front().name + " defines no " + what + " named '" + use.name + "'",
                        suggestName(use.name, names));
    }

    const ParseRequest& m_request;
    std::span<const NameUse> m_names;
    const std::vector<Diagnostic>& m_errors;
    Result<SourceModel>& m_result;
    SourceText m_text;
    InclusionRecorder m_inclusions;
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

std::vector<std::string> commandLine(const ParseRequest& request, const std::string& mainPath) {
    const std::string cuda = LEEWAY_CUDA_ROOT;
    std::vector<std::string> words{"clang++",
                                   "-fsyntax-only",
                                   "-xcuda",
                                   "--cuda-device-only",
                                   "--cuda-gpu-arch=sm_" + std::to_string(request.architecture),
                                   "--cuda-path=" + cuda,
                                   "-nocudalib",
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
                                   "-D__CUDACC_VER_MAJOR__=" + std::to_string(CUDART_VERSION / 1000),
                                   "-D__CUDACC_VER_MINOR__=" + std::to_string(CUDART_VERSION % 1000 / 10),
                                   "-include",
                                   shimPath};
    for (const std::filesystem::path& folder : request.options.includeFolders)
        words.push_back("-I" + (request.folder / folder).lexically_normal().string());
    words.insert(words.end(), request.options.macros.begin(), request.options.macros.end());
    words.push_back(mainPath);
    return words;
}

} // namespace

Result<SourceModel> parseSource(const ParseRequest& request) {
    std::vector<NameUse> names = request.kernels;
    names.insert(names.end(), request.symbols.begin(), request.symbols.end());
    const auto pathOf = [&](const SourceFile& file) {
        return (request.folder / file.name).lexically_normal().string();
    };

    const auto memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
    memory->addFile(shimPath, 0, llvm::MemoryBuffer::getMemBufferCopy(shim));
    for (const SourceFile& file : request.files) {
        const bool isMain = &file == &request.files.front();
        memory->addFile(pathOf(file), 0,
                        llvm::MemoryBuffer::getMemBufferCopy(file.text + (isMain ? usesOf(names) : "")));
    }
    const auto files = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(llvm::vfs::getRealFileSystem());
    files->pushOverlay(memory);
    const auto manager = llvm::makeIntrusiveRefCnt<clang::FileManager>(clang::FileSystemOptions(), files);

    ErrorCollector diagnostics;
    Result<SourceModel> result = failure(ErrorKind::BackendFailure, "Clang did not start");
    auto action = std::make_unique<ParseAction>([&](clang::CompilerInstance& compiler) {
        return std::make_unique<ModelBuilder>(compiler, request, names, diagnostics, result);
    });
    clang::tooling::ToolInvocation invocation(commandLine(request, pathOf(request.files.front())), std::move(action),
                                              manager.get());
    invocation.setDiagnosticConsumer(&diagnostics);
    invocation.run();
    if (!result && result.error().kind == ErrorKind::BackendFailure && !diagnostics.errors.empty())
        return badInput({request.files.front().name}, diagnostics.errors.front().message);
    return result;
}

} // namespace leeway
