#include "core/technique/mirrors.h"

#include <fmt/core.h>

#include <algorithm>

namespace leeway {

Mirror mirrorOf(const Variable& variable, std::span<const Retype> retypes, const Conversions& conversions,
                const SourceModel& source) {
    Mirror mirror{freshName(source, variable.name + "_approx")};
    std::string inward;
    std::string outward;
    std::vector<Code>& lines = mirror.definition;
    lines = {fmt::format("struct {} {{", mirror.name),
             fmt::format("    typedef {} leeway_wide;", variable.spelledType)};
    for (const Variable::Field& field : variable.fields) {
        const auto retype = std::ranges::find(retypes, field.member, &Retype::variable);
        lines.emplace_back(
            fmt::format("    {} {};", retype == retypes.end() ? field.spelledType : retype->type, field.name));
        inward += fmt::format(" {0}(this->{1}, from.{1});", conversions.copy, field.name);
        outward += fmt::format(" {0}(to.{1}, this->{1});", conversions.copy, field.name);
    }
    lines.insert(lines.end(),
                 {fmt::format("    {}() = default;", mirror.name),
                  fmt::format("    __host__ __device__ {}(const leeway_wide& from) {{{} }}", mirror.name, inward),
                  fmt::format("    __host__ __device__ operator leeway_wide() const {{ leeway_wide to;{} return to; }}",
                              outward),
                  "};"});
    return mirror;
}

} // namespace leeway
