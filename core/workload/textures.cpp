#include "core/workload/textures.h"

#include <fmt/core.h>

#include <algorithm>

namespace leeway {

namespace {

/// One mode serves every axis, and so does the last of a list for those that are left.
Result<void> readAddressModes(const TomlNode& node, Texture& texture) {
    const auto modes = node.kind == TomlNode::Kind::List ? std::span(node.children) : std::span(&node, 1);
    if (modes.empty() || modes.size() > texture.addressModes.size())
        return badInput(node.where, "'address' takes one mode, or a list of those for x, y and z");
    for (std::size_t axis = 0; axis < texture.addressModes.size(); ++axis)
        texture.addressModes[axis] = static_cast<Texture::AddressMode>(
            LEEWAY_TRY(modes[std::min(axis, modes.size() - 1)].asChoice(addressModeNames)));
    return {};
}

/// The buffer's shape in texels.
Result<Shape> texelsOf(const JobBuffer& buffer, std::uint32_t channels, const Location& where) {
    Shape shape = buffer.shape;
    if (shape.size() > 1 && channels > 1 && shape.back() == channels)
        shape.pop_back();
    else if (channels == 1 || (shape.size() == 1 && shape.back() % channels == 0))
        shape.back() /= channels;
    else
        return badInput(where,
                        fmt::format("a texture of {0} channels needs a shape that ends in {0}, but '{1}' has {2}",
                                    channels, buffer.name, describeShape(shape)));
    return shape;
}

} // namespace

Result<TextureSpec> readTexture(const TomlNode& table) {
    LEEWAY_TRY(table.allowOnly({"$texture", "memory", "channels", "layered", "filter", "address", "normalized", "read"},
                               "a texture"));
    TextureSpec spec;
    Texture& texture = spec.settings;
    if (const TomlNode* channels = table.find("channels")) {
        LEEWAY_TRY(channels->expect(TomlNode::Kind::Number));
        const double count = channels->number.real;
        if (count != 1 && count != 2 && count != 4)
            return badInput(channels->where,
                            fmt::format("a texture has 1, 2 or 4 channels, not {}", toString(channels->number)),
                            count == 3 ? "a picture loads as RGBA into a shape that ends in 4" : "");
        texture.channels = static_cast<std::uint32_t>(count);
    }
    if (const TomlNode* layered = table.find("layered"))
        texture.layered = LEEWAY_TRY(layered->asBoolean());
    if (const TomlNode* filter = table.find("filter"))
        texture.filter = static_cast<Texture::Filter>(LEEWAY_TRY(filter->asChoice(filterNames)));
    if (const TomlNode* address = table.find("address"))
        LEEWAY_TRY(readAddressModes(*address, texture));
    if (const TomlNode* normalized = table.find("normalized"))
        texture.normalizedCoordinates = LEEWAY_TRY(normalized->asBoolean());
    if (const TomlNode* read = table.find("read")) {
        constexpr std::string_view modes[] = {"element", "normalized_float"};
        texture.readsNormalized = LEEWAY_TRY(read->asChoice(modes)) == 1;
    }
    if (const TomlNode* memory = table.find("memory")) {
        constexpr std::string_view kinds[] = {"linear", "array"};
        spec.isArray = LEEWAY_TRY(memory->asChoice(kinds)) == 1;
    } else if (table.find("filter") || table.find("address") || texture.normalizedCoordinates || texture.layered) {
        spec.isArray = true;
    }
    return spec;
}

Result<Texture> bindTexture(const TextureSpec& spec, const JobBuffer& buffer, const Location& where) {
    if (buffer.structs)
        return badInput(where, fmt::format("a texture cannot hold the structs of '{}'", buffer.name),
                        "declare the type of one channel, and end the shape in their number");
    Texture texture = spec.settings;
    Shape texels = LEEWAY_TRY(texelsOf(buffer, texture.channels, where));
    const bool isArray = spec.isArray.value_or(texels.size() > 1);
    if (!isArray)
        texels = {elementCount(texels)};
    if (texels.size() > 3 || (texture.layered && texels.size() == 1))
        return badInput(where,
                        fmt::format("'{}' has the shape {}, but {}", buffer.name, describeShape(buffer.shape),
                                    texture.layered ? "a layered texture is an array of 2 or 3 axes, the layers first"
                                                    : "a texture has at most 3 axes"),
                        "an axis for the channels comes last, and 'channels' gives its extent");
    texture.dimensions = isArray ? texels.size() - texture.layered : 0;
    std::transform(texels.rbegin(), texels.rend(), texture.extents.begin(),
                   [](std::uint64_t extent) { return std::min<std::uint64_t>(extent, UINT32_MAX); });
    if (const Result<void> checked = checkTexture(texture, buffer.type, buffer.shape); !checked)
        return badInput(where, checked.error().message, checked.error().hint);
    return texture;
}

} // namespace leeway
