#include "core/support/files.h"
#include "core/workload/data_files.h"
#include "core/workload/limits.h"
#include "core/workload/text.h"

#include <fmt/core.h>
#include <stb/stb_image.h>

#include <charconv>
#include <cmath>

namespace leeway {

namespace {

struct Pixels {
    int width = 0;
    int height = 0;
    int channels = 0; ///< Grey, grey and alpha, RGB, or RGBA.
    int white = 0;
    std::vector<std::uint16_t> samples;

    [[nodiscard]] std::size_t count() const { return std::size_t{1} * width * height; }
};

Result<void> checkSize(const Pixels& pixels, const Location& where) {
    if (pixels.width < 1 || pixels.height < 1 || pixels.count() > limits::imagePixels)
        return badInput(where, fmt::format("the picture has {}×{} pixels, and the limit is {}", pixels.width,
                                           pixels.height, limits::imagePixels));
    return {};
}

/// Takes the next decimal number off a PGM or PPM file, or gives -1.
int takeNetpbmNumber(std::string_view& rest) {
    while (!rest.empty() && !text::isDigit(rest.front()))
        rest.remove_prefix(rest.front() == '#' ? std::min(rest.find('\n'), rest.size()) : 1);
    int value = -1;
    rest = {std::from_chars(rest.begin(), rest.end(), value).ptr, rest.end()};
    return value;
}

/// stb ignores these files' value of white, swaps the bytes of deep ones, and does not read the plain kinds.
Result<Pixels> decodeNetpbm(std::string_view bytes, const Location& where) {
    const bool plain = bytes[1] < '5';
    std::string_view rest = bytes.substr(2);
    Pixels pixels{takeNetpbmNumber(rest), takeNetpbmNumber(rest), bytes[1] == '2' || bytes[1] == '5' ? 1 : 3,
                  takeNetpbmNumber(rest)};
    const auto damaged = [&] { return badInput(where, "cannot read the picture: it is damaged or cut short"); };
    if (pixels.white < 1 || pixels.white > UINT16_MAX)
        return damaged();
    LEEWAY_TRY(checkSize(pixels, where));
    const std::size_t count = pixels.count() * pixels.channels;
    const std::size_t sampleBytes = pixels.white > UINT8_MAX ? 2 : 1;
    if (rest.size() <= count * sampleBytes)
        return damaged();
    const auto* raw = reinterpret_cast<const unsigned char*>(rest.data()) + 1;
    for (std::size_t index = 0; index < count; ++index, raw += sampleBytes) {
        const int sample = plain ? takeNetpbmNumber(rest) : sampleBytes == 2 ? raw[0] << 8 | raw[1] : raw[0];
        if (sample < 0 || sample > pixels.white)
            return damaged();
        pixels.samples.push_back(sample);
    }
    return pixels;
}

/// The byte at an offset of a file's header, or -1 if the file does not start with `magic`.
int headerByte(std::string_view bytes, std::string_view magic, std::size_t offset) {
    return bytes.starts_with(magic) && offset < bytes.size() ? static_cast<unsigned char>(bytes[offset]) : -1;
}

/// A BMP can be grey only by its palette, and programs that shrink a PNG give it one too.
bool isGreyByPalette(std::string_view bytes, const Pixels& pixels) {
    const int bmpBits = headerByte(bytes, "BM", 28);
    if (pixels.channels < 3 || ((bmpBits < 1 || bmpBits > 8) && headerByte(bytes, "\x89PNG", 25) != 3))
        return false;
    for (std::size_t at = 0; at < pixels.samples.size(); at += pixels.channels)
        if (pixels.samples[at] != pixels.samples[at + 1] || pixels.samples[at] != pixels.samples[at + 2])
            return false;
    return true;
}

Result<Pixels> decode(std::string_view bytes, const Location& where) {
    if (bytes.starts_with("P2") || bytes.starts_with("P3") || bytes.starts_with("P5") || bytes.starts_with("P6"))
        return decodeNetpbm(bytes, where);
    const auto* data = reinterpret_cast<const stbi_uc*>(bytes.data());
    const auto size = static_cast<int>(bytes.size());
    const auto damaged = [&] {
        const int compression = headerByte(bytes, "BM", 30);
        return badInput(where,
                        compression == 1 || compression == 2
                            ? "cannot read the picture: it is a BMP with run-length compression"
                            : "cannot read the picture: it is damaged, cut short or of an unknown kind",
                        "save it again as PNG or JPEG");
    };
    Pixels pixels;
    if (!stbi_info_from_memory(data, size, &pixels.width, &pixels.height, &pixels.channels))
        return damaged();
    pixels.height = std::abs(pixels.height); // It is negative in a top-down BMP.
    LEEWAY_TRY(checkSize(pixels, where));
    const std::unique_ptr<stbi_us, void (*)(void*)> samples(
        stbi_load_16_from_memory(data, size, &pixels.width, &pixels.height, &pixels.channels, 0), stbi_image_free);
    if (!samples)
        return damaged();
    pixels.samples.assign(samples.get(), samples.get() + pixels.count() * pixels.channels);
    pixels.white = stbi_is_16_bit_from_memory(data, size) ? UINT16_MAX : UINT8_MAX;
    for (std::uint16_t& sample : pixels.samples)
        sample &= pixels.white; // stb widens a byte by repeating it.
    return pixels;
}

/// One channel of a pixel that is wanted with `channels` of them. Grey is the luma of ITU-R BT.601.
double channelOf(const Pixels& pixels, std::size_t pixel, int channel, int channels) {
    const std::uint16_t* sample = &pixels.samples[pixel * pixels.channels];
    if (channel == 3)
        return pixels.channels % 2 == 0 ? sample[pixels.channels - 1] : pixels.white;
    if (pixels.channels < 3)
        return sample[0];
    return channels == 1 ? (299 * sample[0] + 587 * sample[1] + 114 * sample[2]) / 1000.0 : sample[channel];
}

} // namespace

Result<Array> readImage(const std::filesystem::path& path, ScalarType type, std::optional<int> channels) {
    const Location where{path.string()};
    const std::string bytes = LEEWAY_TRY(readFile(path, limits::dataBytes));
    const Pixels pixels = LEEWAY_TRY(decode(bytes, where));
    const int wanted = channels.value_or(pixels.channels < 3 || isGreyByPalette(bytes, pixels) ? 1 : 3);
    Shape shape{static_cast<std::uint64_t>(pixels.height), static_cast<std::uint64_t>(pixels.width)};
    if (wanted > 1)
        shape.push_back(wanted);

    ArrayBuilder array(type, shape);
    for (std::size_t pixel = 0, index = 0; pixel < pixels.count(); ++pixel) {
        for (int channel = 0; channel < wanted; ++channel, ++index) {
            const double sample = channelOf(pixels, pixel, channel, wanted);
            const Number value{isFloat(type) ? sample / pixels.white : std::round(sample)};
            if (!array.store(index, value))
                return badInput(
                    where, fmt::format("element {} {}", describeElement(shape, index), describeMisfit(type, value)),
                    fmt::format("the picture's white is {}: give the buffer a wider type, or a float one",
                                pixels.white));
        }
    }
    return array.finish();
}

} // namespace leeway
