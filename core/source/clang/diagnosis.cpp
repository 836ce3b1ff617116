#include "core/source/clang/diagnosis.h"

#include "core/support/suggest.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/DeclTemplate.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace leeway::parsing {

namespace {

bool isOnDevice(const clang::Decl& declaration) {
    return declaration.hasAttr<clang::CUDADeviceAttr>() || declaration.hasAttr<clang::CUDAConstantAttr>();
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
        else if (!kernels && variable && isOnDevice(*variable))
            names.push_back(variable->getQualifiedNameAsString());
    }
}

/// The name of a declaration that Clang gave up on, if device code could have used it. Clang says nothing at such a
/// use: it drops the expression, or picks another overload.
std::string nameIfLost(const clang::Decl& declaration, bool isTexture) {
    const auto* named = dyn_cast<clang::NamedDecl>(&declaration);
    const clang::FunctionDecl* function = declaration.getAsFunction();
    const auto* variable = dyn_cast<clang::VarDecl>(&declaration);
    if (!named || !(declaration.isInvalidDecl() || (function && function->isInvalidDecl())) ||
        (function && !isOnDevice(*function) && !function->isConstexpr()) ||
        (variable && !isTexture && !isOnDevice(*variable) && !variable->hasAttr<clang::CUDASharedAttr>() &&
         !variable->getType().isConstQualified()))
        return {};
    return named->getNameAsString();
}

bool spells(const Closure& closure, const std::string& name, const SourceText& text) {
    for (FileId file = 0; file < text.files().size(); ++file)
        for (const SourceText::Token& token : text.tokens(file))
            if (token.span.end - token.span.begin == name.size() && text.textOf(token.span) == name &&
                closure.holds(token.span))
                return true;
    return false;
}

/// The directive that holds a point, or null.
const SourceText::Directive* directiveAt(Span point, const SourceText& text) {
    const auto& lines = text.directives(point.file);
    const auto line = std::ranges::find_if(lines, [&](const auto& other) { return other.span.contains(point); });
    return line == lines.end() ? nullptr : &*line;
}

bool looksLikeMacro(llvm::StringRef name) {
    return !name.empty() && llvm::isUpper(name.front()) && name.upper() == name;
}

/// The macros whose definition may mend an error: the name that it misses, or those that guard an `#error`.
std::vector<std::string> macrosWantedBy(const Diagnostic& error, Span point, const SourceText& text) {
    static const llvm::Regex undeclared("^(use of undeclared identifier|unknown type name) '([A-Za-z0-9_]+)'");
    llvm::SmallVector<llvm::StringRef> words;
    std::string condition;
    if (const auto* line = directiveAt(point, text); line && line->name == "error") {
        while (line != text.directives(point.file).data() && !line->name.starts_with("if"))
            condition.insert(0, text.textOf((--line)->span) + ' ');
        llvm::SplitString(condition, words, " \t\r\n\\#()!~+-*/%<>=&|^?:,");
    } else if (undeclared.match(error.message, &words)) {
        words.erase(words.begin(), words.begin() + 2);
    }
    std::vector<std::string> macros;
    for (const llvm::StringRef word : words)
        if (looksLikeMacro(word))
            macros.push_back(word.str());
    return macros;
}

std::string adviceOn(const MissingHeader& missing) {
    return "the header '" + missing.name + "' was not found: " + missing.remedy;
}

bool isAboutTextureReference(const Diagnostic& error) {
    return error.message.find("template named 'texture'") != std::string::npos;
}

/// An error inside a system template belongs to the line that made the instance.
std::optional<clang::SourceLocation> ownLocationOf(const Diagnostic& error, const SourceText& text) {
    const auto own = std::ranges::find_if(error.locations, [&](auto at) { return text.pointOf(at).has_value(); });
    return own == error.locations.end() ? std::nullopt : std::optional(*own);
}

/// The first of some errors in the user's files, with what all of them ask for.
Error explain(const std::vector<const Diagnostic*>& errors, const Diagnosis& diagnosis) {
    constexpr std::size_t mostMacros = 8;
    const SourceText& text = diagnosis.text;
    std::vector<std::string> macros;
    for (const Diagnostic* error : errors)
        for (std::string& macro : macrosWantedBy(*error, *text.pointOf(*ownLocationOf(*error, text)), text))
            if (macros.size() < mostMacros && !llvm::is_contained(macros, macro))
                macros.push_back(std::move(macro));

    const Diagnostic& first = *errors.front();
    std::vector<std::string> hints;
    if (isAboutTextureReference(first))
        hints.emplace_back("CUDA 12 removed texture references: pass the kernel a cudaTextureObject_t");
    for (const MissingHeader& missing : diagnosis.missingHeaders)
        hints.push_back(adviceOn(missing));
    if (!macros.empty())
        hints.push_back("define " + llvm::join(macros, ", ") + " with -D in the workload's 'options', or in [defines]");
    return {
        .where = text.locate(*ownLocationOf(first, text)), .message = first.message, .hint = llvm::join(hints, "\n")};
}

} // namespace

void ErrorCollector::HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) {
    llvm::SmallString<128> message;
    diagnostic.FormatDiagnostic(message);
    if (level >= clang::DiagnosticsEngine::Error)
        errors.push_back({message.str().str(), {diagnostic.getLocation()}});
    else if (level == clang::DiagnosticsEngine::Note && !errors.empty())
        errors.back().locations.push_back(diagnostic.getLocation());
}

std::optional<Error> Diagnosis::ofDeviceCode(const Closure& closure) const {
    std::map<const TopLevel::Piece*, bool> isLost{{nullptr, false}};
    std::vector<const Diagnostic*> relevant;
    for (const Diagnostic& error : errors) {
        const auto own = ownLocationOf(error, text);
        if (!own)
            continue;
        const Span point = *text.pointOf(*own);
        const TopLevel::Piece* piece = level.pieceAt(point);
        if (!isLost.contains(piece))
            isLost[piece] = llvm::any_of(piece->declarations, [&](const clang::Decl* declaration) {
                const std::string name = nameIfLost(*declaration, isAboutTextureReference(error));
                return !name.empty() && spells(closure, name, text);
            });
        const SourceText::Directive* line = directiveAt(point, text);
        if (closure.holds(point) || (line && line->name != "pragma") || isLost[piece])
            relevant.push_back(&error);
    }
    return relevant.empty() ? std::nullopt : std::optional(explain(relevant, *this));
}

Error Diagnosis::ofUnknown(const NameUse& use, bool isKernel) const {
    std::vector<std::string> names;
    for (const TopLevel::Piece& piece : level.pieces)
        listNames(piece.declarations, isKernel, names);
    const std::string plain = use.name.substr(0, use.name.find('<'));
    const bool isThere = llvm::is_contained(names, plain) || llvm::is_contained(names, plain + "<…>");
    const bool isSpelled = std::ranges::any_of(
        text.files(), [&](const SourceFile& file) { return file.text.find(plain + '(') != std::string::npos; });

    // An error in the declaration is the real cause, and so may be a syntax error, which can swallow a kernel.
    std::vector<const Diagnostic*> inside;
    std::vector<const Diagnostic*> elsewhere;
    for (const Diagnostic& error : errors) {
        const auto point = text.pointOf(error.locations.front());
        if (!point)
            continue;
        std::vector<std::string> declared;
        if (const TopLevel::Piece* piece = level.pieceAt(*point))
            listNames(piece->declarations, isKernel, declared);
        const bool isOwn = llvm::is_contained(declared, plain) || llvm::is_contained(declared, plain + "<…>");
        (isOwn ? inside : elsewhere).push_back(&error);
    }
    if (!inside.empty())
        return explain(inside, *this);
    const auto syntax = llvm::find_if(elsewhere, [](auto* error) { return error->message.starts_with("expected"); });
    if (!elsewhere.empty() && !isThere && (names.empty() || (isSpelled && syntax != elsewhere.end())))
        return explain({syntax != elsewhere.end() ? *syntax : elsewhere.front()}, *this);

    const std::string what = isKernel ? "kernel" : "__constant__ or __device__ variable";
    Error error{.where = use.where,
                .message = text.files().front().name + " defines no " + what + " named '" + use.name + "'",
                .hint = suggestName(use.name, names)};
    if (isThere) {
        error.message = "'" + use.name + "' does not name one " + what;
        error.hint = "a template needs its arguments, as in reduce<float, 256>, and overloads cannot be told apart";
    } else if (isSpelled && isKernel) {
        error.hint += "\nthe source has that name: if an #if hides the kernel, define its macro with -D";
    }
    if (isThere && !elsewhere.empty())
        error.hint += "\nor the cause is " + toString(explain({elsewhere.front()}, *this));
    else
        for (const MissingHeader& missing : missingHeaders)
            error.hint += (error.hint.empty() ? "" : "\n") + adviceOn(missing);
    return error;
}

} // namespace leeway::parsing
