// What to say about a file that holds a format which Leeway does not read, or not under that name.

#include "core/workload/data_files.h"

#include <fmt/core.h>

#include <fstream>

namespace leeway {

namespace {

using namespace std::string_view_literals;

constexpr std::string_view saveOneArray = "save one array with numpy.save";
constexpr std::string_view saveAsCsv = "save the sheet as CSV";
constexpr std::string_view saveAsPng = "save the picture as PNG, or its values with numpy.save";

struct Signature {
    std::size_t offset = 0;
    std::string_view bytes;
    std::string_view name;
    std::string_view remedy;
};

constexpr Signature signatures[] = {
    {0, "version https://git-lfs", "a Git LFS pointer", "fetch the data with git lfs pull"},
    {0, "PK\3\4", "a zip archive, as an .npz file or a workbook is",
     "save one array with numpy.save, or the sheet as CSV"},
    {0, "\xD0\xCF\x11\xE0", "an Excel workbook", saveAsCsv},
    {0, "\x1F\x8B\x08", "compressed with gzip", "unpack it with gunzip"},
    {0, "\x89HDF", "an HDF5 file", saveOneArray},
    {0, "II*\0"sv, "a TIFF picture", saveAsPng},
    {0, "MM\0*"sv, "a TIFF picture", saveAsPng},
    {8, "WEBP", "a WebP picture", saveAsPng},
    {4, "ftyp", "a HEIC or AVIF picture, or a video", saveAsPng},
};

} // namespace

std::string adviceOnExtension(std::string_view extension) {
    constexpr std::pair<std::string_view, std::string_view> remedies[] = {
        {".npz .mat .h5 .hdf5 .pt .pkl ", saveOneArray},
        {".xlsx .xls .ods ", saveAsCsv},
        {".tif .tiff .gif .webp .heic .avif .exr .hdr ", saveAsPng}};
    for (const auto& [extensions, remedy] : remedies)
        if (!extension.empty() && extensions.find(fmt::format("{} ", extension)) != std::string_view::npos)
            return std::string(remedy);
    return "name it .txt if it holds numbers as text, or .bin if it holds their bytes";
}

Error withRealFormat(Error error, const std::filesystem::path& path) {
    std::string start(32, '\0');
    std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
    for (const Signature& each : signatures)
        if (std::string_view(start).substr(each.offset).starts_with(each.bytes))
            return badInput({path}, fmt::format("despite its name, the file is {}", each.name),
                            std::string(each.remedy))
                .value();
    return error;
}

} // namespace leeway
