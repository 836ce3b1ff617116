#include "core/report/png.h"

#include <stb/stb_image_write.h>

namespace leeway::report {

namespace {

std::string base64Of(std::string_view bytes) {
    constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::string text;
    for (std::size_t at = 0; at < bytes.size(); at += 3) {
        const std::string_view three = bytes.substr(at, 3);
        std::uint32_t bits = 0;
        for (std::size_t index = 0; index < three.size(); ++index)
            bits |= static_cast<unsigned char>(three[index]) << (16 - 8 * index);
        for (std::size_t index = 0; index < 4; ++index)
            text += index <= three.size() ? digits[(bits >> (18 - 6 * index)) & 63] : '=';
    }
    return text;
}

} // namespace

Html pngAddressOf(Raster<const Rgb> image) {
    bool isGrey = true;
    for (std::size_t y = 0; y < image.height; ++y)
        for (const Rgb pixel : image.row(y))
            isGrey = isGrey && (pixel & 0xffff) == ((pixel >> 8) & 0xffff);
    const int channels = isGrey ? 1 : 3;
    std::vector<std::uint8_t> samples;
    for (std::size_t y = 0; y < image.height; ++y)
        for (const Rgb pixel : image.row(y))
            for (int channel = 0; channel < channels; ++channel)
                samples.push_back(pixel >> (16 - 8 * channel));
    std::string png;
    const auto append = [](void* to, void* bytes, int size) {
        static_cast<std::string*>(to)->append(static_cast<const char*>(bytes), size);
    };
    stbi_write_png_to_func(append, &png, static_cast<int>(image.width), static_cast<int>(image.height), channels,
                           samples.data(), 0);
    return {"data:image/png;base64," + base64Of(png)};
}

} // namespace leeway::report
