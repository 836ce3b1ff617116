#include "core/explore/errors/widen_code.h"

#include "core/source/syntax.h"
#include "core/workload/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <sstream>

namespace leeway {

namespace {

using Kind = Syntax::Kind;
using Node = Syntax::Node;
using text::isDigit;
using text::isWordCharacter;

/// The functions whose float version has an `f` added.
constexpr std::string_view mathsNames =
    "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh cospi cyl_bessel_i0 cyl_bessel_i1 erf erfc "
    "erfcinv erfcx erfinv exp exp10 exp2 expm1 fabs fdim floor fma fmax fmin fmod frexp hypot ilogb j0 j1 jn ldexp "
    "lgamma llrint llround log log10 log1p log2 logb lrint lround modf nan nearbyint norm norm3d norm4d normcdf "
    "normcdfinv pow rcbrt remainder remquo rhypot rint rnorm rnorm3d rnorm4d round rsqrt scalbln scalbn sin sincos "
    "sincospi sinh sinpi sqrt tan tanh tgamma trunc y0 y1 yn";

/// A name that starts with `::` is a function of the library, which one of the user's variables could hide.
const std::map<std::string, std::string>& widerWords() {
    static const std::map<std::string, std::string> words = [] {
        std::map<std::string, std::string> wider{
            {"float", "double"},
            {"fdividef", "__ddiv_rn"},
            {"__fdividef", "__ddiv_rn"},
            {"__frsqrt_rn", "::rsqrt"},
            {"__saturatef", "[](double value) { return ::fmin(::fmax(value, 0.0), 1.0); }"}};
        std::istringstream names{std::string(mathsNames)};
        for (std::string name; names >> name;)
            wider[name + 'f'] = wider["__" + name + 'f'] = "::" + name;
        for (const std::string lanes : {"1", "2", "3", "4"}) {
            wider["float" + lanes] = "double" + lanes;
            wider["make_float" + lanes] = "make_double" + lanes;
        }
        for (const std::string mode : {"_rn", "_rz", "_ru", "_rd"}) {
            for (const char* operation : {"add", "sub", "mul", "div", "rcp", "sqrt"})
                wider[fmt::format("__f{}{}", operation, mode)] = fmt::format("__d{}{}", operation, mode);
            for (const char* whole : {"int", "uint", "ll", "ull"}) {
                wider[fmt::format("__float2{}{}", whole, mode)] = fmt::format("__double2{}{}", whole, mode);
                wider[fmt::format("__{}2float{}", whole, mode)] = "static_cast<double>";
            }
            wider["__fmaf" + mode] = wider["__fmaf_ieee" + mode] = "__fma" + mode;
            wider["__double2float" + mode] = "static_cast<double>";
        }
        // These keep their values, since a kernel may use them as marks or as tolerances.
        for (const std::string limit : {"FLT_MAX", "FLT_MIN", "FLT_EPSILON", "INFINITY"})
            wider[limit] = "static_cast<double>(" + limit + ')';
        return wider;
    }();
    return words;
}

std::string_view trimmedEnd(std::string_view text) {
    return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
}

/// Where the word, number, comment or quotation that starts at an offset ends. A directive counts as one, but for the
/// part of a `#define` that follows the macro's name.
std::size_t endOfToken(std::string_view text, std::size_t at) {
    const std::string_view rest = text.substr(at);
    const auto endOf = [&](std::string_view closer, std::size_t from) {
        return std::min(text.find(closer, from), text.size() - closer.size()) + closer.size();
    };
    std::size_t end = at + 1;
    if (rest.starts_with("//"))
        return endOf("\n", at);
    if (rest.starts_with("/*"))
        return endOf("*/", at + 2);
    if (rest[0] == '"' || rest[0] == '\'') {
        while (end < text.size() && text[end] != rest[0] && text[end] != '\n')
            end += text[end] == '\\' ? 2 : 1;
        return std::min(end + 1, text.size());
    }
    if (rest[0] == '#' && (at == 0 || text.find_last_not_of(" \t", at - 1) == text.rfind('\n', at))) {
        const std::size_t name = std::min(text.find_first_not_of(" \t", end), text.size());
        const std::size_t macro = text.find_first_not_of(" \t", name + 6);
        return text.substr(name).starts_with("define") && macro < text.size() ? endOfToken(text, macro)
                                                                              : endOf("\n", at);
    }
    const bool isNumber = isDigit(rest[0]) || (rest[0] == '.' && rest.size() > 1 && isDigit(rest[1]));
    const auto continuesNumber = [&] {
        return text[end] == '.' || text[end] == '\'' ||
               ((text[end] == '+' || text[end] == '-') && std::string_view("eEpP").find(text[end - 1]) != rest.npos);
    };
    while ((isNumber || isWordCharacter(rest[0])) && end < text.size() &&
           (isWordCharacter(text[end]) || (isNumber && continuesNumber())))
        ++end;
    return end;
}

bool isFloatLiteral(std::string_view word) {
    const bool isHexadecimal = word.starts_with("0x") || word.starts_with("0X");
    return (isDigit(word[0]) || word[0] == '.') && (word.ends_with('f') || word.ends_with('F')) &&
           word.find_first_of(isHexadecimal ? "pP" : ".eE") != std::string_view::npos;
}

bool holdsNumbers(const Syntax::Type& type) {
    return type.kind == Syntax::Type::Kind::Number || type.kind == Syntax::Type::Kind::Vector;
}

bool holdsFloats(const Syntax::Type& type) {
    return holdsNumbers(type) && isFloat(type.scalar);
}

bool mayHoldFloats(const Syntax::Type& type) {
    return holdsFloats(type) || type.kind == Syntax::Type::Kind::Other;
}

bool isPunning(const Node& cast, const Node& operand, const SourceModel& source) {
    const bool toReference = cast.token && source.textOf(*cast.token).find('&') != std::string_view::npos;
    if ((!cast.type.isPointer() && !toReference) || operand.kind == Kind::Literal || operand.integer == 0)
        return false;
    const bool isAlike =
        holdsNumbers(cast.type) == holdsNumbers(operand.type) &&
        (holdsNumbers(cast.type) ? cast.type.scalar == operand.type.scalar : cast.type.kind == operand.type.kind);
    return !isAlike && (mayHoldFloats(cast.type) || mayHoldFloats(operand.type));
}

std::optional<std::string> relianceOnFloats(const Node& node, const SourceModel& source) {
    const Syntax& syntax = *source.syntax;
    const auto isRisky = [&](NodeId id) { return mayHoldFloats(syntax[id].type) || syntax[id].type.isPointer(); };
    if (node.kind == Kind::Asm && std::ranges::any_of(node.children, isRisky))
        return "inline assembly works on floats or on memory here";
    if (node.kind == Kind::Cast && !node.children.empty() && isPunning(node, syntax[node.children.front()], source))
        return "memory is read as another type here, which depends on the size of a float";
    if (node.kind != Kind::Call || !node.isLibrary)
        return std::nullopt;
    if (node.text.find("float_as_") != std::string::npos || node.text.ends_with("_as_float"))
        return fmt::format("'{}' works on the bits of a float", node.text);
    if (node.text.starts_with("nextafter") && node.type.is(ScalarType::F32))
        return fmt::format("'{}' steps by the spacing of floats", node.text);
    if ((node.text.starts_with("tex") || node.text.starts_with("surf")) && holdsFloats(node.type))
        return "a texture cannot hold or filter doubles";
    return std::nullopt;
}

std::optional<Obstacle> findNode(const SourceModel& source, auto reasonFor) {
    for (const Node& node : source.syntax->nodes)
        if (!source.syntax->instances[node.instance].isOutside)
            if (std::optional<std::string> reason = reasonFor(node))
                return Obstacle{node.where, std::move(*reason)};
    return std::nullopt;
}

std::optional<Obstacle> findUnion(const SourceModel& source) {
    for (FileId file = 0; file < source.files.size(); ++file) {
        const std::string_view text = source.device.texts[file];
        for (std::size_t at = 0, end = 0; at < text.size(); at = end)
            if (end = endOfToken(text, at); text.substr(at, end - at) == "union")
                return Obstacle{
                    {source.files[file].name, 1 + static_cast<int>(std::ranges::count(text.substr(0, at), '\n'))},
                    "a union may give the bits of a float another type"};
    }
    return std::nullopt;
}

} // namespace

CodeWidener::CodeWidener(const SourceModel& source) : m_source(source) {
    for (const Syntax::Name& name : source.syntax->names)
        m_ownNames.insert(name.text);
    for (const Node& node : source.syntax->nodes)
        if (node.kind == Kind::Member)
            m_ownNames.insert(node.text);
}

std::vector<SourceFile> CodeWidener::widenFiles() const {
    std::vector<SourceFile> files = m_source.files;
    for (FileId file = 0; file < files.size(); ++file)
        files[file].text = widen(files[file].text, m_source.device.texts[file]);
    return files;
}

std::string CodeWidener::widen(std::string_view whole, std::string_view part) const {
    std::string widened;
    std::size_t copied = 0;
    for (std::size_t at = 0, end = 0; at < whole.size(); at = end) {
        end = endOfToken(whole, at);
        const std::string_view word = whole.substr(at, end - at);
        if (at >= part.size() || part.substr(at, word.size()) != word || !(isWordCharacter(word[0]) || word[0] == '.'))
            continue;
        widened += whole.substr(copied, at - copied);
        widened += widenWord(std::string(word), trimmedEnd(whole.substr(0, at)));
        copied = end;
    }
    return widened += whole.substr(copied);
}

std::string CodeWidener::widenWord(const std::string& word, std::string_view before) const {
    if (isFloatLiteral(word))
        return word.substr(0, word.size() - 1);
    const auto wider = widerWords().find(word);
    if (wider == widerWords().end() || m_ownNames.contains(word) || before.ends_with("numeric_limits<"))
        return word;
    if (!wider->second.starts_with("::"))
        return wider->second;
    const std::string plain = wider->second.substr(2);
    return m_ownNames.contains(plain) && !before.ends_with("::") ? ' ' + wider->second : plain;
}

std::optional<Obstacle> obstacleToWidening(const SourceModel& source) {
    const auto found = findNode(source, [&](const Node& node) -> std::optional<std::string> {
        if (holdsFloats(node.type) && sizeOf(node.type.scalar) < sizeof(float))
            return fmt::format("it works in {} here, and only f32 is widened", nameOf(node.type.scalar));
        return relianceOnFloats(node, source);
    });
    return found ? found : findUnion(source);
}

std::optional<Obstacle> narrowPartOf(const SourceModel& widened) {
    return findNode(widened, [](const Node& node) -> std::optional<std::string> {
        if (!holdsFloats(node.type) || node.type.scalar == ScalarType::F64 || node.number)
            return std::nullopt;
        return node.kind == Kind::Call ? fmt::format("'{}' has no version for doubles that Leeway knows", node.text)
                                       : "a value here would stay a float, since its type is not spelled in your files";
    });
}

} // namespace leeway
