// The host's side of buffers that are stored in a narrower type. Written by Leeway; follows leeway_storage.cuh.
#if !defined(LEEWAY_STORAGE_HOST_CUH) && defined(__CUDACC__) && !defined(__CUDACC_RTC__)
#define LEEWAY_STORAGE_HOST_CUH

// These two come with every file that nvcc compiles.
#include <stdio.h>
#include <stdlib.h>

namespace leeway {
namespace storage {

// With `before`, only the elements that differ from it are taken.
template <class To, class From, class Number>
__global__ void convert_kernel(To* to, const From* from, const From* before, size_t count) {
    for (size_t at = size_t(blockIdx.x) * blockDim.x + threadIdx.x; at < count; at += size_t(gridDim.x) * blockDim.x) {
        bool differs = !before;
        for (unsigned byte = 0; before && byte < sizeof(From); ++byte)
            differs |= reinterpret_cast<const char*>(from + at)[byte] != reinterpret_cast<const char*>(before + at)[byte];
        if (differs)
            to[at] = Number(from[at]);
    }
}

template <class Stored>
__global__ void fill_kernel(Stored* to, Stored input, size_t count) {
    for (size_t at = size_t(blockIdx.x) * blockDim.x + threadIdx.x; at < count; at += size_t(gridDim.x) * blockDim.x)
        to[at] = input;
}

inline unsigned blocks_for(size_t count) { return count < (1u << 28) ? unsigned(count / 256 + 1) : 1u << 20; }

template <class Number, class To, class From>
cudaError_t convert(To* to, const From* from, size_t count, const From* before = nullptr) {
    convert_kernel<To, From, Number><<<blocks_for(count), 256>>>(to, from, before, count);
    return cudaStreamSynchronize(0);
}

// Device memory that is freed at the end of its scope.
template <class Element> struct scratch {
    Element* start = nullptr;
    cudaError_t allocate(size_t count) { return ::cudaMalloc(reinterpret_cast<void**>(&start), count * sizeof(Element)); }
    scratch() = default;
    scratch(const scratch&) = delete;
    ~scratch() { ::cudaFree(start); }
};

#define LEEWAY_STEP(call) do { const cudaError_t failed = call; if (failed != cudaSuccess) return failed; } while (0)

// A buffer of vectors is handled as one of numbers. Counts of bytes are those of the declared type.
template <class Format, class Wide> struct memory {
    typedef typename parts<Wide>::number number;
    typedef stored<Format, number> narrow;

    static size_t stored_bytes(size_t bytes) { return (bytes + sizeof(number) - 1) / sizeof(number) * sizeof(narrow); }
    static cudaError_t check(size_t bytes) { return bytes % sizeof(number) ? cudaErrorInvalidValue : cudaSuccess; }

    static cudaError_t write(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
        scratch<number> wide;
        LEEWAY_STEP(check(bytes));
        LEEWAY_STEP(wide.allocate(bytes / sizeof(number)));
        LEEWAY_STEP(::cudaMemcpy(wide.start, from, bytes, kind));
        return convert<number>(static_cast<narrow*>(to), wide.start, bytes / sizeof(number));
    }
    static cudaError_t read(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
        scratch<number> wide;
        LEEWAY_STEP(check(bytes));
        LEEWAY_STEP(wide.allocate(bytes / sizeof(number)));
        LEEWAY_STEP(convert<number>(wide.start, static_cast<const narrow*>(from), bytes / sizeof(number)));
        LEEWAY_STEP(::cudaMemcpy(to, wide.start, bytes, kind));
        return cudaStreamSynchronize(0);
    }
    static cudaError_t set(void* to, int byte, size_t bytes, cudaStream_t stream) {
        union { number all; unsigned char each[sizeof(number)]; } pattern;
        for (unsigned char& one : pattern.each)
            one = static_cast<unsigned char>(byte);
        narrow input;
        input = pattern.all;
        LEEWAY_STEP(check(bytes));
        const size_t count = bytes / sizeof(number);
        fill_kernel<<<blocks_for(count), 256, 0, stream>>>(static_cast<narrow*>(to), input, count);
        return cudaSuccess;
    }
};

inline void require(bool holds, const char* task) {
    if (holds)
        return;
    fprintf(stderr, "leeway: cannot %s: %s\n", task, cudaGetErrorString(cudaGetLastError()));
    abort();
}

inline void find_allocation(const void* inside, unsigned long long& start, size_t& bytes) {
    void* found = nullptr;
#if CUDART_VERSION >= 12050
    cudaGetDriverEntryPointByVersion("cuMemGetAddressRange", &found, 12000, cudaEnableDefault, nullptr);
#else
    cudaGetDriverEntryPoint("cuMemGetAddressRange", &found, cudaEnableDefault);
#endif
    const auto range_of = reinterpret_cast<int (*)(unsigned long long*, size_t*, unsigned long long)>(found);
    require(range_of && range_of(&start, &bytes, reinterpret_cast<unsigned long long>(inside)) == 0,
            "find the allocation that a kernel's argument points into");
}

// A copy of a whole allocation in another type, for the length of one launch. Only what the kernel changes is written
// back, so whatever else lies in the allocation keeps its bits. Arguments that point into one allocation share a copy.
template <class To, class From, class Number> class stand_in {
public:
    explicit stand_in(const void* argument) {
        if (!argument)
            return;
        unsigned long long start = 0;
        size_t bytes = 0;
        find_allocation(argument, start, bytes);
        for (m_copy = live(); m_copy && m_copy->original != reinterpret_cast<From*>(start);)
            m_copy = m_copy->next;
        if (!m_copy)
            m_copy = live() = new copy(reinterpret_cast<From*>(start), bytes / sizeof(From), live());
        ++m_copy->users;
        m_pointer = m_copy->now.start + (static_cast<const From*>(argument) - m_copy->original);
    }
    stand_in(stand_in&& other) : m_copy(other.m_copy), m_pointer(other.m_pointer) { other.m_copy = nullptr; }
    ~stand_in() {
        if (!m_copy || --m_copy->users > 0)
            return;
        copy** link = &live();
        while (*link != m_copy)
            link = &(*link)->next;
        *link = m_copy->next;
        delete m_copy;
    }
    template <class Element> operator Element*() const { return reinterpret_cast<Element*>(m_pointer); }

private:
    struct copy {
        copy(From* from, size_t elements, copy* older) : original(from), count(elements), next(older) {
            cudaDeviceSynchronize();
            require(now.allocate(count) == cudaSuccess && before.allocate(count) == cudaSuccess &&
                    convert<Number>(now.start, original, count) == cudaSuccess &&
                    convert<Number>(before.start, original, count) == cudaSuccess, "convert a kernel's argument");
        }
        ~copy() {
            if (cudaDeviceSynchronize() == cudaSuccess)
                convert<Number>(original, now.start, count, before.start);
        }
        From* original;
        size_t count;
        copy* next;
        scratch<To> now, before;
        int users = 0;
    };
    static copy*& live() { static thread_local copy* newest = nullptr; return newest; }

    copy* m_copy = nullptr;
    To* m_pointer = nullptr;
};

template <class Format, class Wide> struct declared_copy {
    typedef typename parts<Wide>::number number;
    stand_in<number, stored<Format, number>, number> held;
    Wide* get() const { return held; }
};

} // namespace storage

// For an argument of a launch: memory in the declared type, to a kernel that takes `Stored`; and the other way round.
template <class Stored, class Number = typename Stored::leeway_wide>
storage::stand_in<Stored, Number, Number> as_stored(const void* argument) { return storage::stand_in<Stored, Number, Number>(argument); }
template <class Format, class Wide>
storage::declared_copy<Format, Wide> as_declared(const storage::stored<Format, Wide>* argument) {
    return {decltype(storage::declared_copy<Format, Wide>::held)(argument)};
}

// The runtime's functions, for stored buffers. They count bytes, and take and give data, in the declared type.

template <class Format, class Wide>
cudaError_t cudaMalloc(storage::stored<Format, Wide>** to, size_t bytes) {
    return ::cudaMalloc(reinterpret_cast<void**>(to), storage::memory<Format, Wide>::stored_bytes(bytes));
}
template <class Format, class Wide>
cudaError_t cudaMallocManaged(storage::stored<Format, Wide>** to, size_t bytes, unsigned flags = cudaMemAttachGlobal) {
    return ::cudaMallocManaged(reinterpret_cast<void**>(to), storage::memory<Format, Wide>::stored_bytes(bytes), flags);
}

template <class Format, class Wide>
cudaError_t cudaMemcpy(storage::stored<Format, Wide>* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
    return storage::memory<Format, Wide>::write(to, from, bytes, kind);
}
template <class Format, class Wide>
cudaError_t cudaMemcpy(void* to, const storage::stored<Format, Wide>* from, size_t bytes, cudaMemcpyKind kind) {
    return storage::memory<Format, Wide>::read(to, from, bytes, kind);
}
template <class Format, class Wide>
cudaError_t cudaMemcpy(storage::stored<Format, Wide>* to, const storage::stored<Format, Wide>* from, size_t bytes, cudaMemcpyKind kind) {
    return ::cudaMemcpy(to, from, storage::memory<Format, Wide>::stored_bytes(bytes), kind);
}
template <class Format, class Wide, class OtherFormat, class OtherWide>
cudaError_t cudaMemcpy(storage::stored<Format, Wide>* to, const storage::stored<OtherFormat, OtherWide>* from, size_t bytes, cudaMemcpyKind) {
    storage::scratch<char> wide;
    LEEWAY_STEP(wide.allocate(bytes));
    LEEWAY_STEP(leeway::cudaMemcpy(wide.start, from, bytes, cudaMemcpyDefault));
    return leeway::cudaMemcpy(to, wide.start, bytes, cudaMemcpyDefault);
}
// It waits for the stream, and then for the copy.
template <class To, class From>
cudaError_t cudaMemcpyAsync(To* to, const From* from, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream = 0) {
    LEEWAY_STEP(cudaStreamSynchronize(stream));
    LEEWAY_STEP(leeway::cudaMemcpy(to, from, bytes, kind));
    return cudaStreamSynchronize(0);
}

template <class Format, class Wide>
cudaError_t cudaMemsetAsync(storage::stored<Format, Wide>* to, int byte, size_t bytes, cudaStream_t stream = 0) {
    return storage::memory<Format, Wide>::set(to, byte, bytes, stream);
}
template <class Format, class Wide>
cudaError_t cudaMemset(storage::stored<Format, Wide>* to, int byte, size_t bytes) {
    LEEWAY_STEP(leeway::cudaMemsetAsync(to, byte, bytes));
    return cudaStreamSynchronize(0);
}

#undef LEEWAY_STEP

} // namespace leeway

#endif
