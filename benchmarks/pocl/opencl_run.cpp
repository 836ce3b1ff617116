#include "benchmarks/pocl/opencl_run.h"

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>

#include <algorithm>
#include <cstdlib>
#include <cstring>

namespace leeway::pocl {
namespace {

cl::Device poclDevice() {
    std::vector<cl::Platform> platforms;
    cl::Platform::get(&platforms);
    std::vector<cl::Device> devices;
    for (const cl::Platform& platform : platforms)
        if (platform.getInfo<CL_PLATFORM_NAME>() == "Portable Computing Language")
            platform.getDevices(CL_DEVICE_TYPE_CPU, &devices);
    if (devices.empty())
        throw cl::Error(CL_DEVICE_NOT_FOUND, "PoCL is not installed");
    return devices.front();
}

class OpenClTarget final : public StepTarget {
public:
    OpenClTarget(const Job& job, const cl::Context& context, const cl::Program& program)
        : m_job(job), m_program(program), m_queue(context) {
        for (const JobBuffer& buffer : job.buffers) {
            const std::size_t size = sizeInBytes(buffer);
            const cl::Buffer& made = m_buffers.emplace_back(context, CL_MEM_READ_WRITE, size);
            auto* bytes = static_cast<std::byte*>(m_queue.enqueueMapBuffer(made, true, CL_MAP_WRITE, 0, size));
            if (buffer.initial)
                writeInitialData(buffer, {bytes, size});
            else
                std::memset(bytes, 0, size);
            m_queue.enqueueUnmapMemObject(made, bytes);
        }
    }

    [[nodiscard]] std::uint64_t address(BufferIndex storage) const override { return storage; }

    Result<void> launch(const Launch& launch) override {
        const auto& [name, grid, block, sharedBytes] = launch.shape;
        cl::Kernel kernel(m_program, name.substr(0, name.find('<')).c_str());
        cl_uint next = 0;
        for (const std::vector<std::uint8_t>& bytes : launch.arguments) {
            if (kernel.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(next) == CL_KERNEL_ARG_ADDRESS_GLOBAL)
                kernel.setArg(next++, m_buffers.at(bytes.front()));
            else
                kernel.setArg(next++, bytes.size(), bytes.data());
        }
        for (std::size_t buffer = 0; buffer < m_buffers.size(); ++buffer)
            if (!m_job.buffers[buffer].symbol.empty())
                kernel.setArg(next++, m_buffers[buffer]);
        m_queue.enqueueNDRangeKernel(kernel, cl::NullRange, {grid.x * block.x, grid.y * block.y, grid.z * block.z},
                                     {block.x, block.y, block.z});
        return {};
    }

    Result<void> copy(BufferIndex from, BufferIndex to) override {
        m_queue.enqueueCopyBuffer(m_buffers[from], m_buffers[to], 0, 0, sizeInBytes(m_job.buffers[to]));
        return {};
    }

    Result<void> fill(BufferIndex /*storage*/, std::span<const std::byte> /*element*/) override {
        return failure(ErrorKind::BackendFailure, "no sample with a twin has a fill step");
    }

    Result<void> read(BufferIndex storage, std::uint64_t offsetBytes, std::span<std::byte> into) override {
        m_queue.enqueueReadBuffer(m_buffers[storage], true, offsetBytes, into.size(), into.data());
        return {};
    }

private:
    const Job& m_job;
    const cl::Program& m_program;
    cl::CommandQueue m_queue;
    std::vector<cl::Buffer> m_buffers;
};

} // namespace

struct Twin::Parts {
    cl::Device device = poclDevice();
    cl::Context context{device};
    cl::Program program;
};

Twin::Twin(const std::string& source, int threads) {
    // The name of this setting changed in PoCL 4.
    for (const char* name : {"POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT"})
        setenv(name, std::to_string(threads).c_str(), 1);
    m_parts = std::make_unique<Parts>();
    m_parts->program = cl::Program(m_parts->context, source);
    m_parts->program.build("-cl-kernel-arg-info");
}

Twin::~Twin() = default;

std::string Twin::deviceName() const {
    return m_parts->device.getInfo<CL_DEVICE_NAME>() + ", PoCL " + m_parts->device.getInfo<CL_DRIVER_VERSION>();
}

Result<std::map<std::string, Array>> Twin::run(const Job& job) const {
    OpenClTarget target(job, m_parts->context, m_parts->program);
    const std::vector<BufferIndex> storages = LEEWAY_TRY(walkSteps(job, target));
    std::map<std::string, Array> outputs;
    for (std::size_t i = 0; i < job.buffers.size(); ++i) {
        if (const JobBuffer& buffer = job.buffers[i]; buffer.output) {
            std::string bytes(sizeInBytes(buffer), '\0');
            LEEWAY_TRY(target.read(storages[i], 0, std::as_writable_bytes(std::span(bytes))));
            outputs.merge(outputsOf(buffer, Blob(std::move(bytes))));
        }
    }
    return outputs;
}

} // namespace leeway::pocl
