#include "core/capture/recording/recording.h"

#include "core/compile/fields.h"
#include "core/support/files.h"

#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>

namespace leeway::capture {

namespace {

constexpr const char* eventsName = "events";

} // namespace

// Structs of other namespaces go field by field, since other protocols have their own functions for them.

template <typename Archive>
void serialize(Archive& archive, Launched::TextureObject& object) {
    auto& [dimensions, layered, extents, channels, filter, modes, normalized, readsNormalized] = object.texture;
    archive(object.handle, object.id, object.type, dimensions, layered, extents, channels, filter, modes, normalized,
            readsNormalized);
}

template <typename Archive>
void serialize(Archive& archive, Launched& launch) {
    auto& [number, shape, arguments, textures, symbols, written] = launch;
    auto& [kernel, grid, block, sharedBytes] = shape;
    archive(number, kernel, grid.x, grid.y, grid.z, block.x, block.y, block.z, sharedBytes, arguments, textures,
            symbols, written);
}

template <typename Archive>
void serialize(Archive& archive, Failed& failed) {
    auto& [kind, where, message, hint] = failed.error;
    archive(kind, where.file, where.line, message, hint);
}

LEEWAY_FIELDS(Allocated, id, address, sizeBytes, pitchBytes, isSharedWithHost, symbol)
LEEWAY_FIELDS(Freed, id)
LEEWAY_FIELDS(Changed, id, content, cause, followsResults)
LEEWAY_FIELDS(Copied, from, to)
LEEWAY_FIELDS(Launched::Written, id, content)
LEEWAY_FIELDS(ReadBack, id, content)
LEEWAY_FIELDS(LeftOut, kernel)
LEEWAY_FIELDS(Stopped, reason)

RecordingWriter::RecordingWriter(const std::filesystem::path& folder)
    : m_path(folder / eventsName), m_file(m_path, std::ios::binary | std::ios::app) {}

Result<void> RecordingWriter::add(const Event& event) {
    std::ostringstream bytes;
    cereal::BinaryOutputArchive{bytes}(event);
    if (!(m_file << bytes.view() << std::flush))
        return failure(ErrorKind::BackendFailure, "cannot write " + m_path.string());
    return {};
}

Result<Blob> Recording::bytesOf(const Content& content) const {
    return Blob(LEEWAY_TRY(readFile(folder / content)));
}

Recording readRecording(const std::filesystem::path& folder) {
    Recording recording{folder};
    std::ifstream file(folder / eventsName, std::ios::binary);
    try {
        while (file.peek() != EOF) {
            Event event;
            cereal::BinaryInputArchive{file}(event);
            recording.events.push_back(std::move(event));
        }
    } catch (const std::exception&) {
        // The program was killed in the middle of an event.
        return recording;
    }
    return recording;
}

} // namespace leeway::capture
