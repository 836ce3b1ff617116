#include "core/technique/launch/launcher.h"

#include "core/technique/launch/size_writer.h"
#include "core/technique/statement_edits.h"

#include <fmt/format.h>

#include <algorithm>
#include <regex>

namespace leeway {

namespace {

/// The launcher's own parameters.
struct Settings {
    std::string grid;
    std::string block;
    std::string sharedBytes;
    std::string stream;

    explicit Settings(const SourceModel& source)
        : grid(freshName(source, "old_grid")), block(freshName(source, "old_block")),
          sharedBytes(freshName(source, "launch_shared")), stream(freshName(source, "launch_stream")) {}
};

constexpr std::array<std::string_view, scalarTypeNames.size()> numberSpellings{
    "double", "float",          "",    "",         "signed char", "unsigned char",
    "short",  "unsigned short", "int", "unsigned", "long long",   "unsigned long long"};

/// The text of a kernel's parameters, where some have their stored types.
std::string parametersOf(const HolderFormats& holders, Span list, const SourceModel& source) {
    std::map<Span, std::string, std::greater<>> types;
    for (const auto& [id, format] : holders)
        for (const Span type : source.host->holders[id].types)
            if (list.contains(type))
                types[type] = storedTypeOf(format, source.textOf(type));
    std::string text(source.textOf(list));
    for (const auto& [type, stored] : types)
        text.replace(type.begin - list.begin, type.end - type.begin, stored);
    // An edit supplies the file's own line ends, and only a kernel's parameter can be a grid constant.
    return std::regex_replace(text, std::regex("\r|__grid_constant__ *"), "");
}

std::string argumentsOf(const Launcher& launcher, const SourceModel& source) {
    std::vector<std::string> arguments = launcher.kernel.parameters;
    for (const auto& [id, reason] : launcher.plan.converted) {
        const HostHolder& holder = source.host->holders[id];
        if (holder.function != launcher.kernel.function)
            continue;
        const std::string_view number = numberSpellings[static_cast<std::size_t>(holder.number)];
        std::string& argument = arguments[*holder.parameter];
        argument =
            fmt::format("leeway::as_stored<{}>({})", storedTypeOf(launcher.deviceHolders.at(id), number), argument);
    }
    return fmt::to_string(fmt::join(arguments, ", "));
}

std::string bodyOf(const Launcher& launcher, const std::string& indent, const SourceModel& source) {
    const Settings settings(source);
    const HostKernel& kernel = launcher.kernel;
    std::string body = " {\n";
    LaunchSizeWriter writer(launcher.shape ? *launcher.shape : ShapeChange(), settings.grid, settings.block, kernel,
                            source);
    const auto addStatement = [&](const std::string& statement) {
        for (const std::string& declaration : writer.takeDeclarations())
            body += fmt::format("{}    {}\n", indent, declaration);
        body += fmt::format("{}    {}\n", indent, statement);
    };
    const auto declare = [&](const std::string& old, std::array<Extent, 3> ShapeChange::* extents, const char* wanted) {
        if (!launcher.shape || launcher.shape->*extents == ShapeChange().*extents)
            return old;
        std::vector<std::string> sizes;
        for (const Extent& extent : launcher.shape->*extents)
            sizes.push_back(writer.sizeOf(extent));
        const std::string name = freshName(source, wanted);
        addStatement(fmt::format("const dim3 {}({});", name, fmt::join(sizes, ", ")));
        return name;
    };
    const std::string grid = declare(settings.grid, &ShapeChange::grid, "new_grid");
    const std::string block = declare(settings.block, &ShapeChange::block, "new_block");
    const std::string instance =
        kernel.templateParameters.empty() ? "" : fmt::format("<{}>", fmt::join(kernel.templateParameters, ", "));
    std::string arguments;
    for (const AddedParameter& added : launcher.shape ? launcher.shape->parameters : std::vector<AddedParameter>()) {
        addStatement(fmt::format("const int {} = {};", added.name, writer.sizeOf(added.value)));
        arguments += added.name + ", ";
    }
    arguments += argumentsOf(launcher, source);
    const auto launch = [&](const std::string& name, const std::string& shape) {
        addStatement(fmt::format("{}{}<<<{}, {}>>>({});", name, instance, shape, settings.stream, arguments));
    };
    launch(kernel.name, fmt::format("{}, {}, {}", grid, block, settings.sharedBytes));
    if (launcher.shape && launcher.shape->follower)
        launch(launcher.shape->follower->name, fmt::format("{}, {}, 0", settings.grid, settings.block));
    return body + indent + '}';
}

} // namespace

void addKernelChanges(const LaunchChange& change, const SourceModel& source, std::vector<Edit>& edits) {
    for (const ShapeChange& shape : change.shapes) {
        std::string added;
        for (const AddedParameter& parameter : shape.parameters)
            added += "int " + parameter.name + ", ";
        const HostKernel& kernel = *std::ranges::find(source.host->kernels, shape.kernel, &HostKernel::function);
        for (const HostKernel::Head& head : kernel.heads) {
            if (!added.empty())
                edits.push_back({.span = head.parameters.start(), .before = added});
            if (!shape.follower || !head.isDefinition)
                continue;
            const std::string line = "\n" + indentAt(source, head.whole);
            std::string text = fmt::format("\n{0}// {1}{0}", line, shape.follower->purpose);
            if (head.templateParameters)
                text += fmt::format("template <{}>{}", source.textOf(*head.templateParameters), line);
            text += fmt::format("{}__global__ void {}({}{}){}{}", kernel.isStatic ? "static " : "",
                                shape.follower->name, added, parametersOf(holdersOf(change), head.parameters, source),
                                line, shape.follower->body);
            // This phase puts it before the launcher.
            edits.push_back({.span = head.whole, .phase = Edit::Phase::Body, .after = text});
        }
    }
}

std::string Launcher::name(const SourceModel& source) const {
    return freshName(source, "launch_" + kernel.name);
}

void Launcher::addDeclarations(const SourceModel& source, std::vector<Edit>& edits) const {
    const Settings settings(source);
    HolderFormats passedOn = deviceHolders;
    std::erase_if(passedOn, [&](const auto& entry) { return plan.converted.contains(entry.first); });
    for (const HostKernel::Head& head : kernel.heads) {
        const std::string indent = indentAt(source, head.whole);
        std::string text = "\n" + indent;
        if (head.isDefinition)
            text = fmt::format(
                "\n{0}// Launches {1}, given the grid, the block and the arguments that it used to take.{0}", text,
                kernel.name);
        if (head.templateParameters)
            text += fmt::format("template <{}>\n{}", source.textOf(*head.templateParameters), indent);
        text += fmt::format("{}void {}(dim3 {}, dim3 {}, size_t {}, cudaStream_t {}",
                            kernel.isStatic ? "static inline " : "", name(source), settings.grid, settings.block,
                            settings.sharedBytes, settings.stream);
        if (!kernel.parameters.empty())
            text += fmt::format(",\n{}        {}", indent, parametersOf(passedOn, head.parameters, source));
        text += ')' + (head.isDefinition ? bodyOf(*this, indent, source) : ";");
        edits.push_back({.span = head.whole, .phase = Edit::Phase::AroundBody, .after = text});
    }
}

void Launcher::addCall(const HostLaunch& launch, const SourceModel& source, std::vector<Edit>& edits) const {
    const HostLaunch::Spelling& spelling = *launch.spelling;
    std::string rest;
    for (std::uint32_t given = spelling.settings; given < 4; ++given)
        rest += ", 0";
    const bool hasArguments =
        source.files[spelling.parenthesis.file].text.find_first_not_of(" \t\r\n", spelling.parenthesis.end) !=
        source.files[spelling.parenthesis.file].text.find(')', spelling.parenthesis.end);
    for (const auto& [span, text] : {std::pair(spelling.name, name(source)),
                                     {spelling.open, "("},
                                     {spelling.close, rest},
                                     {spelling.parenthesis, hasArguments ? ", " : ""}})
        addOnce({span, Edit::Phase::Expression, {}, text}, edits);
}

} // namespace leeway
