#include "core/job/step_walker.h"
#include "core/workload/binding.h"
#include "core/workload/initial_data.h"
#include "core/workload/limits.h"
#include "core/workload/struct_fields.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace leeway {

namespace {

/// That of the job's buffer, so for structs it ends in their size. Empty if the buffer declares none.
Result<Shape> declaredShape(const BufferSpec& spec, const Parameter* structType, const ParamValues& params) {
    Shape shape;
    for (const Formula& extent : spec.shape)
        shape.push_back(
            *LEEWAY_TRY(countOf(extent, params, fmt::format("an extent of '{}'", spec.name), {.least = 1})));
    const std::string subject = fmt::format("buffer '{}' of shape {}", spec.name, describeShape(shape));
    if (structType && !shape.empty())
        shape.push_back(structType->sizeBytes);
    LEEWAY_TRY(checkBytes(bytesOf(spec.type, shape), limits::bufferBytes, subject, spec.where));
    return shape;
}

struct FieldValues {
    StructLayout::Field field;
    Array values;
    bool isRandom = false;
};

/// The least shape of structs that can be tiled without a seam in any field. Random data has none to keep.
Shape tileOfStructs(std::span<const FieldValues> fields, Shape shape) {
    for (std::size_t axis = 0; axis + 1 < shape.size(); ++axis) {
        std::uint64_t period = 1;
        std::uint64_t least = 1;
        for (const FieldValues& data : fields) {
            least = std::max(least, data.values.shape[axis]);
            if (!data.isRandom)
                period = std::min(std::lcm(period, data.values.shape[axis]), shape[axis]);
        }
        shape[axis] = std::min(shape[axis], (least + period - 1) / period * period);
    }
    return shape;
}

class BufferMaker {
public:
    BufferMaker(const Workload& workload, Size size, const BufferSpec& spec, const Parameter* structType)
        : m_workload(workload), m_size(size), m_spec(spec), m_structType(structType) {}

    [[nodiscard]] Result<JobBuffer> declare() const {
        const bool isOutput = m_spec.output || std::ranges::any_of(m_spec.fields, [](const BufferSpec& field) {
                                  return field.output.has_value();
                              });
        JobBuffer buffer{m_spec.name, m_spec.type, LEEWAY_TRY(shapeAt(m_size)), std::nullopt, m_spec.symbol,
                         isOutput,    m_spec.where};
        if (m_structType)
            buffer.structs = layoutOf(*m_structType);
        return buffer;
    }

    [[nodiscard]] Result<void> initialise(JobBuffer& buffer) const {
        const Shape quality = LEEWAY_TRY(shapeAt(Size::Quality));
        if (!m_structType)
            buffer.initial =
                LEEWAY_TRY(makeInitialData(m_workload, m_size, {m_spec, m_spec.type, buffer.shape, quality}));
        else if (std::holds_alternative<FileData>(m_spec.initialiser))
            buffer.initial = LEEWAY_TRY(readStructs(quality));
        if (buffer.shape.empty())
            buffer.shape = buffer.initial->shape;
        const std::vector<FieldValues> fields = LEEWAY_TRY(makeFields(buffer.shape, quality));
        if (!fields.empty())
            buffer.initial = LEEWAY_TRY(interleave(fields, buffer.shape));
        return {};
    }

private:
    [[nodiscard]] Result<Shape> shapeAt(Size size) const {
        return declaredShape(m_spec, m_structType, m_workload.document->params.at(size));
    }

    [[nodiscard]] Result<Array> readStructs(const Shape& declared) const {
        Array bytes = *LEEWAY_TRY(makeInitialData(m_workload, m_size, {m_spec, ScalarType::U8}));
        const std::uint64_t each = m_structType->sizeBytes;
        if (declared.empty() ? bytes.size() % each != 0 : bytes.size() != elementCount(declared))
            return badInput(
                m_spec.initialiserWhere,
                fmt::format("the file has {} bytes, which is not {} structs of {} bytes", bytes.size(),
                            declared.empty() ? "a whole number of" : std::to_string(elementCount(declared) / each),
                            each),
                "a struct's size includes its padding");
        bytes.shape = declared.empty() ? Shape{bytes.size() / each, each} : declared;
        return bytes;
    }

    [[nodiscard]] Result<std::vector<FieldValues>> makeFields(const Shape& shape, const Shape& quality) const {
        std::vector<FieldValues> fields;
        for (const BufferSpec& spec : m_spec.fields) {
            StructLayout::Field field = LEEWAY_TRY(fieldAt(*m_structType, spec.fieldPath(), spec.where));
            if (std::holds_alternative<std::monostate>(spec.initialiser))
                continue;
            const DataRequest request{spec, field.type, shapeOfField(field, shape), shapeOfField(field, quality)};
            if (request.shape.size() > limits::rank)
                return badInput(spec.where, fmt::format("'{}' has {} axes, and the limit is {}", spec.name,
                                                        request.shape.size(), limits::rank));
            fields.push_back({std::move(field), *LEEWAY_TRY(makeInitialData(m_workload, m_size, request)),
                              std::holds_alternative<RandomData>(spec.initialiser)});
        }
        // A vector's component goes over the whole vector.
        std::ranges::stable_sort(fields, {}, [](const FieldValues& data) { return data.field.name; });
        return fields;
    }

    [[nodiscard]] Result<Array> interleave(std::span<const FieldValues> fields, const Shape& shape) const {
        const Shape tile = tileOfStructs(fields, shape);
        LEEWAY_TRY(checkBytes(bytesOf(ScalarType::U8, tile), limits::dataBytes,
                              fmt::format("the data of '{}'", m_spec.name), m_spec.where));
        ArrayBuilder structs(ScalarType::U8, tile);
        for (const FieldValues& data : fields) {
            const JobBuffer column{
                .type = data.field.type, .shape = shapeOfField(data.field, tile), .initial = data.values};
            std::vector<std::byte> values(sizeInBytes(column));
            writeInitialData(column, values);
            scatterField(data.field, tile, values, {structs.element(0), structs.size()});
        }
        return structs.finish();
    }

    const Workload& m_workload;
    Size m_size;
    const BufferSpec& m_spec;
    const Parameter* m_structType;
};

Result<void> checkTotal(std::span<const JobBuffer> buffers) {
    double bytes = 0;
    for (const JobBuffer& buffer : buffers) {
        bytes += bytesOf(buffer.type, buffer.shape);
        LEEWAY_TRY(checkBytes(bytes, limits::jobBytes, "the buffers together", buffer.where));
    }
    return {};
}

Result<BufferMaker> makerOf(const BufferRequest& request, std::size_t index) {
    const BufferSpec& spec = request.workload.document->buffers[index];
    const Parameter* structType = nullptr;
    if (spec.structType)
        structType =
            LEEWAY_TRY(findStruct(spec.structType->name, spec.structType->where, request.kernels, request.symbols));
    return BufferMaker(request.workload, request.size, spec, structType);
}

} // namespace

Result<std::vector<JobBuffer>> shapeBuffers(const BufferRequest& request) {
    std::vector<JobBuffer> buffers(request.workload.document->buffers.size());
    for (std::size_t index = 0; index < buffers.size(); ++index)
        buffers[index] = LEEWAY_TRY(LEEWAY_TRY(makerOf(request, index)).declare());
    LEEWAY_TRY(checkTotal(buffers));
    for (std::size_t index = 0; index < buffers.size(); ++index) {
        if (buffers[index].shape.empty()) {
            LEEWAY_TRY(LEEWAY_TRY(makerOf(request, index)).initialise(buffers[index]));
            LEEWAY_TRY(checkTotal(buffers));
        }
    }
    return buffers;
}

Result<void> initialiseBuffers(const BufferRequest& request, std::span<JobBuffer> buffers) {
    for (std::size_t index = 0; index < buffers.size(); ++index)
        if (!buffers[index].initial)
            LEEWAY_TRY(LEEWAY_TRY(makerOf(request, index)).initialise(buffers[index]));
    return {};
}

Result<std::vector<JobBuffer>> makeBuffers(const Workload& workload, Size size,
                                           std::span<const KernelSignature> kernels,
                                           std::span<const Parameter> symbols) {
    const BufferRequest request{workload, size, kernels, symbols};
    std::vector<JobBuffer> buffers = LEEWAY_TRY(shapeBuffers(request));
    LEEWAY_TRY(initialiseBuffers(request, buffers));
    return buffers;
}

} // namespace leeway
