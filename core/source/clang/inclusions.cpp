#include "core/source/clang/inclusions.h"

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/PPCallbacks.h>

namespace leeway::parsing {

namespace {

/// How to include a file, if it is one of the toolkit's that NVRTC can compile.
std::optional<std::string> deviceHeaderName(llvm::StringRef path) {
    if (!path.consume_front(LEEWAY_CUDA_ROOT "/include/"))
        return std::nullopt;
    path.consume_front("cccl/");
    constexpr std::array starts{
        "cuda_fp", "cuda_bf16.h", "cooperative_groups", "cub/block/",    "cub/warp/",      "cub/thread/",     "cuda/",
        "mma.h",   "cuComplex.h", "curand_kernel.h",    "cuda_pipeline", "cuda_awbarrier", "math_constants.h"};
    if (llvm::none_of(starts, [&](const char* start) { return path.starts_with(start); }))
        return std::nullopt;
    return path.str();
}

} // namespace

class InclusionRecorder::Callbacks : public clang::PPCallbacks {
public:
    explicit Callbacks(InclusionRecorder& recorder) : m_recorder(recorder) {}

    void LexedFileChanged(clang::FileID reading, LexedFileChangeReason reason, clang::SrcMgr::CharacteristicKind,
                          clang::FileID, clang::SourceLocation) override {
        if (reason == LexedFileChangeReason::EnterFile)
            m_recorder.enter(reading);
    }

    bool FileNotFound(llvm::StringRef name) override {
        if (name != "omp.h") // Clang's is in a package of its own, and only host code uses it.
            m_recorder.m_missing.insert(name.str());
        return true;
    }

private:
    InclusionRecorder& m_recorder;
};

std::unique_ptr<clang::PPCallbacks> InclusionRecorder::callbacks() {
    return std::make_unique<Callbacks>(*this);
}

Inclusion::Directive* InclusionRecorder::directiveAt(clang::SourceLocation location) {
    const clang::SourceManager& sources = m_text.sources();
    const auto includer = m_readings.find(sources.getFileID(sources.getExpansionLoc(location)));
    if (includer == m_readings.end())
        return nullptr;
    const int line = m_text.locate(location).line;
    auto& directives = m_inclusions[includer->second].directives;
    const auto known = std::ranges::find(directives, line, &Inclusion::Directive::line);
    return known != directives.end() ? &*known : &directives.emplace_back(line);
}

void InclusionRecorder::enter(clang::FileID reading) {
    const clang::SourceManager& sources = m_text.sources();
    const auto file = sources.getFileEntryRefForID(reading);
    if (!file)
        return;
    if (sources.isInSystemHeader(sources.getLocForStartOfFile(reading)) ||
        file->getName().starts_with(LEEWAY_CUDA_ROOT "/include/")) {
        if (const auto name = deviceHeaderName(file->getName()))
            m_deviceHeaders[reading] = *name;
        return;
    }
    if (reading != sources.getMainFileID()) {
        Inclusion::Directive* directive = directiveAt(sources.getIncludeLoc(reading));
        if (!directive)
            return;
        directive->inclusion = m_inclusions.size();
    }
    m_readings[reading] = m_inclusions.size();
    m_inclusions.push_back({m_text.adopt(reading)});
}

/// Keeps the outermost device header on the way from one of the user's files to this one.
void InclusionRecorder::keepToolkitHeader(clang::FileID reading) {
    const clang::SourceManager& sources = m_text.sources();
    const std::string* header = nullptr;
    while (reading.isValid()) {
        if (const auto found = m_deviceHeaders.find(reading); found != m_deviceHeaders.end())
            header = &found->second;
        const clang::SourceLocation location = sources.getIncludeLoc(reading);
        if (Inclusion::Directive* directive = header ? directiveAt(location) : nullptr) {
            if (!llvm::is_contained(directive->toolkitHeaders, *header))
                directive->toolkitHeaders.push_back(*header);
            return;
        }
        reading = sources.getFileID(sources.getExpansionLoc(location));
    }
}

void InclusionRecorder::describe(const std::set<clang::FileID>& needed, SourceModel& model) {
    for (const clang::FileID reading : needed)
        keepToolkitHeader(reading);
    // This one holds only macros, which leave no trace in the syntax tree.
    for (const auto& [reading, name] : m_deviceHeaders)
        if (name == "math_constants.h")
            keepToolkitHeader(reading);
    model.device.inclusions = m_inclusions;

    // Clang says which header is missing but not where.
    for (FileId file = 0; file < m_text.files().size(); ++file) {
        const SourceFile& source = m_text.files()[file];
        for (const SourceText::Directive& line : m_text.directives(file)) {
            const std::string spelled = m_text.textOf(line.span);
            for (const std::string& name : m_missing) {
                if (line.name != "include" ||
                    !(spelled.ends_with('"' + name + '"') || spelled.ends_with('<' + name + '>')))
                    continue;
                const auto breaks = std::count(source.text.begin(), source.text.begin() + line.span.begin, '\n');
                model.device.missingHeaders.push_back(
                    {{source.name, static_cast<int>(breaks) + 1}, "the header '" + name + "' was not found"});
            }
        }
    }
}

} // namespace leeway::parsing
