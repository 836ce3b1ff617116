#include "core/compile/translation_unit.h"

#include <cuda_runtime_api.h>
#include <fmt/core.h>

#include <algorithm>
#include <iomanip>
#include <sstream>

namespace leeway {

namespace {

constexpr std::string_view prelude =
#include "prelude.cuh.inc"
    ;

void startAt(int line, std::string_view file, std::ostream& unit) {
    unit << "#line " << line << ' ' << std::quoted(file) << '\n';
}

void append(const Inclusion& inclusion, const SourceModel& source, const PatchedSource& patched, std::ostream& unit) {
    const EditedText& edited = patched.deviceTexts[inclusion.file];
    std::istringstream lines(edited.text);
    int expected = 0;
    std::string text;
    for (std::size_t i = 0; std::getline(lines, text); ++i) {
        const int line = edited.originalLines[i];
        const auto directive = std::ranges::find(inclusion.directives, line, &Inclusion::Directive::line);
        if (directive != inclusion.directives.end()) {
            for (const std::string& header : directive->toolkitHeaders)
                unit << "#include <" << header << ">\n";
            if (directive->inclusion)
                append(source.device.inclusions[*directive->inclusion], source, patched, unit);
            expected = 0;
        }
        if (line != expected)
            startAt(line, source.files[inclusion.file].name, unit);
        unit << text << '\n';
        expected = line + 1;
    }
}

} // namespace

std::string makeTranslationUnit(const SourceModel& source, const PatchedSource& patched) {
    std::ostringstream unit;
    unit << fmt::format("#define CUDA_VERSION {0}\n#define CUDART_VERSION {0}\n", CUDART_VERSION) << prelude;
    for (const DeviceHeader& header : patched.headers) {
        startAt(1, fmt::format("<{}>", header.name), unit);
        unit << header.text;
    }
    append(source.device.inclusions.front(), source, patched, unit);
    return unit.str();
}

} // namespace leeway
