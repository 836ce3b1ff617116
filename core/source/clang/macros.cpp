#include "core/source/clang/macros.h"

#include "core/install/cuda_toolkit.h"

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/MacroInfo.h>
#include <clang/Lex/PPCallbacks.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/StringExtras.h>

namespace leeway::parsing {

namespace {

/// nvcc's macros wait under this prefix, since the system's headers must know that it is Clang that reads them.
constexpr llvm::StringRef waitingPrefix = "LEEWAY_AS_";

bool isOnlyClangs(llvm::StringRef macro) {
    return macro.starts_with("__clang") ||
           llvm::is_contained({"__llvm__", "__CUDA__", "__NVPTX__", "__PTX__", "CUDA_VERSION"}, macro);
}

/// These files define the language's own words, such as `__shared__`, in a way that is Clang's alone.
bool definesTheLanguage(llvm::StringRef path) {
    return path.contains("/include/crt/") || path.contains("/__clang_cuda") || path.starts_with("/leeway/shim");
}

} // namespace

std::vector<std::string> nvccMacroOptions(int architecture) {
    // The version is that of the toolkit in use, which need not be the one that Leeway was built with.
    std::string macros = LEEWAY_NVCC_MACROS " __NVCC__=1 __CUDA_ARCH_LIST__=" + std::to_string(architecture * 10);
    for (const char* stem : {" __CUDACC_VER_", " __CUDA_API_VER_"}) {
        macros += stem + ("MAJOR__=" + std::to_string(cudaMajorVersion));
        macros += stem + ("MINOR__=" + std::to_string(workersCudaToolkit().minorVersion()));
    }
    std::vector<std::string> options;
    for (const llvm::StringRef macro : llvm::split(macros, ' '))
        if (!macro.empty())
            options.push_back(("-D" + waitingPrefix + macro).str());
    return options;
}

class MacroRecorder::Callbacks : public clang::PPCallbacks {
public:
    using At = clang::SourceLocation;
    using Definition = clang::MacroDefinition;

    explicit Callbacks(MacroRecorder& recorder) : m_recorder(recorder) {}

    void LexedFileChanged(clang::FileID reading, LexedFileChangeReason reason, clang::SrcMgr::CharacteristicKind,
                          clang::FileID, At) override {
        // The main file is entered first of all, but read only once the predefined macros and the shim have been.
        if (reason == LexedFileChangeReason::ExitFile && reading == m_recorder.m_text.sources().getMainFileID() &&
            !std::exchange(m_started, true))
            m_recorder.listCompilersMacros();
        if (m_started)
            m_recorder.enter(reading);
    }

    void MacroExpands(const clang::Token& name, const Definition& definition, clang::SourceRange,
                      const clang::MacroArgs*) override {
        const bool inCondition = m_recorder.m_preprocessor.isParsingIfOrElifDirective();
        m_recorder.m_branchesOnSize |=
            inCondition && llvm::is_contained(m_recorder.m_sizeMacros, name.getIdentifierInfo()->getName());
        m_recorder.noteUse({name.getIdentifierInfo(), definition.getMacroInfo()}, name.getLocation(), inCondition);
    }
    void Defined(const clang::Token& name, const Definition& definition, clang::SourceRange) override {
        test(name, definition);
    }

    void If(At at, clang::SourceRange, ConditionValueKind value) override { decide(at, value); }
    void Elif(At at, clang::SourceRange, ConditionValueKind value, At) override { decide(at, value); }
    void Ifdef(At at, const clang::Token& name, const Definition& definition) override {
        m_recorder.noteCondition(at, test(name, definition));
    }
    void Ifndef(At at, const clang::Token& name, const Definition& definition) override {
        m_recorder.noteCondition(at, !test(name, definition));
    }
    using PPCallbacks::Elifdef;
    using PPCallbacks::Elifndef;
    void Elifdef(At at, const clang::Token& name, const Definition& definition) override {
        Ifdef(at, name, definition);
    }
    void Elifndef(At at, const clang::Token& name, const Definition& definition) override {
        Ifndef(at, name, definition);
    }

private:
    bool test(const clang::Token& name, const Definition& definition) {
        if (definition)
            m_recorder.noteUse({name.getIdentifierInfo(), definition.getMacroInfo()}, name.getLocation(), true);
        return static_cast<bool>(definition);
    }
    void decide(At at, ConditionValueKind value) {
        if (value != CVK_NotEvaluated)
            m_recorder.noteCondition(at, value == CVK_True);
    }

    MacroRecorder& m_recorder;
    bool m_started = false;
};

MacroRecorder::MacroRecorder(clang::Preprocessor& preprocessor, const SourceText& text,
                             std::span<const std::string> sizeMacros)
    : m_preprocessor(preprocessor), m_text(text), m_sizeMacros(sizeMacros) {
    preprocessor.addPPCallbacks(std::make_unique<Callbacks>(*this));
}

void MacroRecorder::listCompilersMacros() {
    for (const auto& [name, state] : m_preprocessor.macros()) {
        llvm::StringRef spelled = name->getName();
        if (spelled.consume_front(waitingPrefix))
            m_otherView.push_back({m_preprocessor.getIdentifierInfo(spelled), m_preprocessor.getMacroInfo(name)});
        else if (isOnlyClangs(spelled))
            m_otherView.push_back({name, nullptr});
    }
}

void MacroRecorder::enter(clang::FileID reading) {
    const bool isUsers = !isSystemReading(m_text.sources(), reading);
    if (std::exchange(m_inUserFile, isUsers) == isUsers)
        return;
    // Once cuda.h has been included, nvcc has this one too.
    if (isUsers && m_preprocessor.isMacroDefined("__cuda_cuda_h__"))
        std::erase_if(m_otherView, [](const Macro& macro) { return macro.name->isStr("CUDA_VERSION"); });
    const clang::SourceLocation at = m_text.sources().getLocForStartOfFile(reading);
    for (Macro& macro : m_otherView) {
        clang::IdentifierInfo* name = m_preprocessor.getIdentifierInfo(macro.name->getName());
        clang::MacroInfo* shown = std::exchange(macro.definition, m_preprocessor.getMacroInfo(name));
        if (shown)
            m_preprocessor.appendDefMacroDirective(name, shown, at);
        else if (macro.definition)
            m_preprocessor.appendMacroDirective(name, new (m_preprocessor.getPreprocessorAllocator())
                                                          clang::UndefMacroDirective(at));
    }
}

void MacroRecorder::noteUse(Macro macro, clang::SourceLocation location, bool inCondition) {
    if (!(m_inUserFile || inCondition) || !macro.definition || macro.definition->isBuiltinMacro())
        return;
    const bool isUsers = m_text.pointOf(macro.definition->getDefinitionLoc()).has_value();
    if (m_inUserFile && !isUsers)
        m_uses.push_back({macro, m_text.pointOf(location), inCondition});
    else if (!m_inUserFile && isUsers && std::ranges::count(m_settings, macro.name, &Macro::name) == 0)
        m_settings.push_back(macro);
}

void MacroRecorder::noteCondition(clang::SourceLocation location, bool holds) {
    if (const auto point = m_inUserFile ? m_text.pointOf(location) : std::nullopt)
        if (std::optional<bool>& known = m_conditions.emplace(*point, holds).first->second; known != holds)
            known.reset();
}

void MacroRecorder::settleConditions(std::vector<std::string>& texts) const {
    // Once a branch depends on the size, so may every macro that the user defines.
    std::set<std::string> unsettled(m_sizeMacros.begin(), m_sizeMacros.end());
    for (FileId file = 0; file < texts.size(); ++file)
        for (const SourceText::Directive& line : m_text.directives(file))
            if (line.name == "define" || line.name == "undef")
                unsettled.insert(line.argument);
    const auto isUnsettled = [&](const std::string& condition) {
        llvm::SmallVector<llvm::StringRef> words;
        llvm::SplitString(condition, words, " \t\r\n\\#()!~+-*/%<>=&|^?:,");
        return llvm::any_of(words, [&](llvm::StringRef word) { return unsettled.contains(word.str()); });
    };

    for (const auto& [point, holds] : m_conditions) {
        const auto& lines = m_text.directives(point.file);
        const auto line = std::ranges::partition_point(
            lines, [at = point.begin](const SourceText::Directive& other) { return other.span.end <= at; });
        if (!holds || line == lines.end())
            continue;
        const std::string condition = m_text.textOf(line->span);
        const std::string settled =
            std::string(line->name.starts_with("el") ? "#elif " : "#if ") + (*holds ? '1' : '0');
        if ((m_branchesOnSize && isUnsettled(condition)) ||
            std::min(condition.find_first_of("\r\n"), condition.size()) < settled.size())
            continue;
        const auto begin = texts[point.file].begin() + line->span.begin;
        std::replace_if(begin, begin + condition.size(), [](char c) { return c != '\n' && c != '\r'; }, ' ');
        std::ranges::copy(settled, begin);
    }
}

BorrowedMacro MacroRecorder::borrow(Macro macro) const {
    const clang::MacroInfo& info = *macro.definition;
    std::string definition;
    if (info.isFunctionLike()) {
        std::vector<llvm::StringRef> parameters;
        for (const clang::IdentifierInfo* parameter : info.params())
            parameters.push_back(parameter->isStr("__VA_ARGS__") ? "" : parameter->getName());
        definition = "(" + llvm::join(parameters, ",") + (info.isVariadic() ? "...)" : ")");
    }
    definition += ' ';
    for (const clang::Token& token : info.tokens())
        definition += (token.hasLeadingSpace() ? " " : "") + m_preprocessor.getSpelling(token);
    return {macro.name->getName().str(), definition};
}

void MacroRecorder::describe(const InclusionRecorder& inclusions, Closure& closure, DeviceCode& device) const {
    settleConditions(device.texts);
    for (const Macro& setting : m_settings)
        device.headerSettings.push_back(borrow(setting));

    const clang::SourceManager& sources = m_text.sources();
    const bool readingsDisagree = llvm::any_of(m_conditions, [](const auto& condition) { return !condition.second; });
    std::set<const clang::IdentifierInfo*> seen;
    for (const Use& use : m_uses) {
        const bool isNeeded =
            use.inCondition ? m_branchesOnSize || readingsDisagree : !use.point || closure.holds(*use.point);
        if (!isNeeded || !seen.insert(use.macro.name).second)
            continue;
        const clang::SourceLocation origin = use.macro.definition->getDefinitionLoc();
        if (inclusions.toolkitHeaderOf(sources.getFileID(origin)))
            closure.systemFiles.insert(sources.getFileID(origin));
        else if (!definesTheLanguage(sources.getFilename(origin)))
            device.hostMacros.push_back(borrow(use.macro));
    }
}

} // namespace leeway::parsing
