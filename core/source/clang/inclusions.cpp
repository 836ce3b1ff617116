#include "core/source/clang/inclusions.h"

#include "core/install/cuda_toolkit.h"
#include "core/source/clang/nearby_header.h"
#include "core/source/parse.h"
#include "core/support/blob.h"
#include "core/support/user_files/advice.h"

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <clang/Lex/PPCallbacks.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace leeway::parsing {

namespace {

llvm::StringRef toolkitFolder() {
    static const std::string folder = workersCudaToolkit().headers() / "";
    return folder;
}

/// How to include a file, if it is one of the toolkit's that NVRTC can compile.
std::optional<std::string> deviceHeaderName(llvm::StringRef path) {
    if (!path.consume_front(toolkitFolder()))
        return std::nullopt;
    path.consume_front("cccl/");
    constexpr std::array starts{
        "cuda_fp",         "cuda_bf16.h",  "cooperative_groups", "cub/block/",    "cub/warp/",
        "cub/thread/",     "cub/util_ptx", "cub/util_type",      "cuda/",         "nv/target",
        "mma.h",           "cuComplex.h",  "curand_kernel.h",    "cuda_pipeline", "cuda_awbarrier",
        "math_constants.h"};
    if (llvm::none_of(starts, [&](const char* start) { return path.starts_with(start); }))
        return std::nullopt;
    return path.str();
}

clang::Lexer& lexerOf(const clang::Preprocessor& preprocessor) {
    return *static_cast<clang::Lexer*>(preprocessor.getCurrentFileLexer());
}

std::string mebibytes(std::uintmax_t bytes) {
    return std::to_string(bytes >> 20) + " MiB";
}

class LimitedDisk : public llvm::vfs::ProxyFileSystem {
public:
    explicit LimitedDisk(std::optional<Error>& refusal)
        : ProxyFileSystem(llvm::vfs::getRealFileSystem()), m_refusal(refusal) {}

    llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& path) override {
        const auto file = status(path);
        if (!file || file->isDirectory() || (file->isRegularFile() && file->getSize() <= limits::sourceFileBytes))
            return ProxyFileSystem::openFileForRead(path);
        if (!m_refusal)
            m_refusal = Error{.message = path.str() + (file->isRegularFile() ? " is over the limit of " +
                                                                                   mebibytes(limits::sourceFileBytes) +
                                                                                   " for a source file"
                                                                             : " is not a regular file")};
        return std::make_error_code(std::errc::no_such_file_or_directory);
    }

private:
    std::optional<Error>& m_refusal;
};

} // namespace

bool isSystemReading(const clang::SourceManager& sources, clang::FileID reading) {
    const auto file = sources.getFileEntryRefForID(reading);
    return !file || sources.isInSystemHeader(sources.getLocForStartOfFile(reading)) ||
           file->getName().starts_with(toolkitFolder()) || file->getName().starts_with("/leeway/shim");
}

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> limitedDisk(std::optional<Error>& refusal) {
    return llvm::makeIntrusiveRefCnt<LimitedDisk>(refusal);
}

class InclusionRecorder::Callbacks : public clang::PPCallbacks {
public:
    explicit Callbacks(InclusionRecorder& recorder) : m_recorder(recorder) {}

    void LexedFileChanged(clang::FileID reading, LexedFileChangeReason reason, clang::SrcMgr::CharacteristicKind,
                          clang::FileID, clang::SourceLocation) override {
        if (reason == LexedFileChangeReason::EnterFile)
            m_recorder.enter(reading);
    }

    void InclusionDirective(clang::SourceLocation, const clang::Token&, llvm::StringRef name, bool,
                            clang::CharSourceRange nameRange, clang::OptionalFileEntryRef file, llvm::StringRef,
                            llvm::StringRef, const clang::Module*, bool,
                            clang::SrcMgr::CharacteristicKind kind) override {
        if (!file || !(clang::SrcMgr::isSystem(kind) || file->getName().starts_with(toolkitFolder())))
            return;
        if (Inclusion::Directive* directive = m_recorder.directiveAt(nameRange.getBegin()))
            directive->systemHeader = name.str();
    }

    bool FileNotFound(llvm::StringRef name) override {
        m_recorder.noteMissing(name.str());
        return true;
    }

private:
    InclusionRecorder& m_recorder;
};

InclusionRecorder::InclusionRecorder(clang::Preprocessor& preprocessor, SourceText& text, std::filesystem::path folder,
                                     std::optional<Error>& overLimit)
    : m_preprocessor(preprocessor), m_text(text), m_folder(std::move(folder)), m_overLimit(overLimit) {
    preprocessor.addPPCallbacks(std::make_unique<Callbacks>(*this));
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

void InclusionRecorder::noteMissing(const std::string& name) {
    // Clang says which header is missing but not where. It has just read the end of that line.
    Location where = m_text.locate(lexerOf(m_preprocessor).getSourceLocation().getLocWithOffset(-1));
    where.column = 0;
    if (m_overLimit && m_overLimit->where.file.empty())
        m_overLimit->where = where;
    // Clang's omp.h is in a package of its own, and only host code uses it. Clang's CUDA headers ask for a part of
    // cuRAND, which NVIDIA's compiler wheels lack, and which the shim blanks out anyway.
    if (name != "omp.h" && name != "curand_mtgp32_kernel.h" &&
        std::ranges::count(m_missing, name, &MissingHeader::name) == 0)
        m_missing.push_back({where, name, "add its folder to the workload's 'options' with -I"});
}

void InclusionRecorder::checkLimits(clang::FileID reading) {
    const clang::SourceManager& sources = m_text.sources();
    const clang::SourceLocation directive = sources.getIncludeLoc(reading);
    const auto refuse = [&](const std::string& message, std::string hint) {
        m_overLimit = Error{.where = m_text.locate(directive), .message = message, .hint = std::move(hint)};
    };
    int depth = 0;
    for (auto at = directive; at.isValid(); at = sources.getIncludeLoc(sources.getFileID(sources.getExpansionLoc(at))))
        ++depth;
    m_bytes += sources.getBufferData(reading).size();
    const std::string guard = "a header that is included again and again needs an include guard";
    if (depth > limits::includeDepth)
        refuse("includes are nested deeper than the limit of " + std::to_string(limits::includeDepth), guard);
    else if (m_inclusions.size() >= limits::inclusions)
        refuse("files are included more often than the limit of " + std::to_string(limits::inclusions) + " times",
               guard);
    else if (m_bytes > limits::sourceBytes)
        refuse("with this header the source is over the limit of " + mebibytes(limits::sourceBytes),
               "name a smaller file as the source, such as one that holds only the kernels");
}

void InclusionRecorder::enter(clang::FileID reading) {
    const clang::SourceManager& sources = m_text.sources();
    const auto file = sources.getFileEntryRefForID(reading);
    if (!file)
        return;
    const bool isSystem = isSystemReading(sources, reading);
    if (!isSystem && !m_overLimit)
        checkLimits(reading);
    if (m_overLimit) {
        clang::Lexer& lexer = lexerOf(m_preprocessor);
        lexer.seek(lexer.getBuffer().size(), true);
        return;
    }
    if (isSystem) {
        m_systemFiles += file->getName().str() + ' ' + std::to_string(file->getSize()) + ' ' +
                         std::to_string(file->getModificationTime()) + '\n';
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

std::optional<std::string> InclusionRecorder::toolkitHeaderOf(clang::FileID reading) const {
    const clang::SourceManager& sources = m_text.sources();
    std::optional<std::string> header;
    for (; reading.isValid(); reading = sources.getFileID(sources.getExpansionLoc(sources.getIncludeLoc(reading))))
        if (const auto found = m_deviceHeaders.find(reading); found != m_deviceHeaders.end())
            header = found->second;
    return header;
}

void InclusionRecorder::describe(DeviceCode& device) const {
    constexpr std::size_t mostLookedFor = 16;
    device.inclusions = m_inclusions;
    device.systemStamp = contentHash(m_systemFiles);
    device.missingHeaders = m_missing;
    const std::filesystem::path start = (m_folder / m_text.files().front().name).lexically_normal().parent_path();
    for (MissingHeader& missing : llvm::MutableArrayRef(device.missingHeaders).take_front(mostLookedFor))
        if (const auto folder = findFolderWith(missing.name, start))
            missing.remedy = "add -I" + folder->lexically_relative(m_folder).string() + " to the workload's 'options'";
        else if (std::string advice =
                     adviceOnMissingFile((m_folder / missing.where.file).replace_filename(missing.name));
                 !advice.empty())
            missing.remedy = std::move(advice);
}

} // namespace leeway::parsing
