#pragma once

#include "core/source/clang/closure.h"
#include "core/source/clang/inclusions.h"

namespace clang {
class IdentifierInfo;
class MacroInfo;
} // namespace clang

namespace leeway::parsing {

/// The `-D` options that a MacroRecorder needs on Clang's command line.
[[nodiscard]] std::vector<std::string> nvccMacroOptions(int architecture);

/// Makes Clang, NVRTC and nvcc's device pass agree about macros. While Clang reads the user's files, it has nvcc's
/// predefined macros in place of its own. What it then decides and expands is recorded, to be handed on to NVRTC.
class MacroRecorder {
public:
    MacroRecorder(clang::Preprocessor& preprocessor, const SourceText& text, std::span<const std::string> sizeMacros);

    /// Settles the conditions in `device.texts`, and fills in the macros. Adds to the closure's system files those
    /// of the toolkit's headers whose macros it uses.
    void describe(const InclusionRecorder& inclusions, Closure& closure, DeviceCode& device) const;

private:
    class Callbacks;
    struct Macro {
        const clang::IdentifierInfo* name = nullptr;
        clang::MacroInfo* definition = nullptr; ///< Null for one that is not defined.
    };
    struct Use {
        Macro macro;
        std::optional<Span> point; ///< Absent in the workload's names.
        bool inCondition = false;
    };

    void enter(clang::FileID reading);
    void listCompilersMacros();
    void noteUse(Macro macro, clang::SourceLocation location, bool inCondition);
    void noteCondition(clang::SourceLocation location, bool holds);
    void settleConditions(std::vector<std::string>& texts) const;
    [[nodiscard]] BorrowedMacro borrow(Macro macro) const;

    clang::Preprocessor& m_preprocessor;
    const SourceText& m_text;
    std::span<const std::string> m_sizeMacros;

    bool m_inUserFile = false;
    std::vector<Macro> m_otherView; ///< The compiler's macros as the other kind of file sees them.
    std::vector<Use> m_uses;        ///< Of the system's macros, in the user's files.
    std::vector<Macro> m_settings;
    std::map<Span, std::optional<bool>> m_conditions; ///< Without a value if two readings disagree.
    bool m_branchesOnSize = false;
};

} // namespace leeway::parsing
