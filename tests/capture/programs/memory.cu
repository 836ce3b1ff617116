// The kinds of memory and of arguments. Each part checks itself, and the program prints how many failed.
#include <cstdio>
#include <numeric>
#include <vector>

struct View {
    float* data;
    int count;
    float2 gain;
};

struct Particle {
    double mass;
    char tag;
    int hits;
};

struct Table {
    int count;
    int* values;
};

__device__ int calls = 5;
__managed__ int total;
__constant__ Table fixed;

void launchOther(int* values);

namespace {
__global__ void scale(View view, const float* missing, bool negate) {
    if (threadIdx.x < view.count && !missing)
        view.data[threadIdx.x] = (view.data[threadIdx.x] * view.gain.x + view.gain.y) * (negate ? -1 : 1);
}
} // namespace

template <typename T, int Step>
__global__ void addRows(T* rows, size_t pitch) {
    reinterpret_cast<T*>(reinterpret_cast<char*>(rows) + blockIdx.x * pitch)[threadIdx.x] += Step * blockIdx.x;
}

enum class Mode { Once, Twice };

template <Mode M>
__global__ void hit(Particle* particles, const int* pinned) {
    particles[threadIdx.x].hits += pinned[threadIdx.x] * (M == Mode::Twice ? 2 : 1);
    atomicAdd(&total, particles[threadIdx.x].tag);
    if (threadIdx.x == 0)
        ++calls;
}

__global__ void gather(const Table* table, float** rows) {
    rows[threadIdx.x][1] = table->values[threadIdx.x] + fixed.values[threadIdx.x];
}

__global__ void sample(float* samples, cudaTextureObject_t picture, cudaTextureObject_t line) {
    samples[threadIdx.x] = tex2D<float>(picture, threadIdx.x + 1.0f, 1.5f) + tex1Dfetch<int>(line, threadIdx.x);
}

int failures = 0;
#define EXPECT(condition) (failures += (condition) ? 0 : std::printf("line %d failed\n", __LINE__) > 0)

template <typename T>
T* counting(int count) {
    std::vector<T> values(count);
    std::iota(values.begin(), values.end(), 0);
    T* copy;
    cudaMalloc(&copy, count * sizeof(T));
    cudaMemcpy(copy, values.data(), count * sizeof(T), cudaMemcpyHostToDevice);
    return copy;
}

template <typename T>
T element(const T* device) {
    T value;
    cudaMemcpy(&value, device, sizeof value, cudaMemcpyDefault);
    return value;
}

void slices() {
    cudaStream_t stream;
    cudaEvent_t start, end;
    cudaStreamCreate(&stream);
    cudaEventCreate(&start);
    cudaEventCreate(&end);
    float* data = counting<float>(64);
    cudaEventRecord(start, stream);
    for (int part = 1; part < 4; ++part)
        scale<<<1, 32, 0, stream>>>({data + 16 * part, 16, {2, 0.5f}}, nullptr, true);
    cudaEventRecord(end, stream);
    float ms = -1;
    EXPECT(cudaEventElapsedTime(&ms, start, end) == cudaSuccess && ms >= 0);
    EXPECT(element(data + 15) == 15 && element(data + 63) == -126.5f);
    scale<<<1, 2000>>>({}, nullptr, true);
    EXPECT(cudaGetLastError() == cudaErrorInvalidConfiguration && cudaGetLastError() == cudaSuccess);
    EXPECT(cudaMemset(data + 1, 0, 64 * sizeof(float)) == cudaErrorInvalidValue);
    cudaGetLastError();
}

void pitched() {
    short host[3][5] = {{1, 2, 3, 4, 5}};
    short* rows;
    size_t pitch;
    cudaMallocPitch(&rows, &pitch, sizeof host[0], 3);
    cudaMemcpy2D(rows, pitch, host, sizeof host[0], sizeof host[0], 3, cudaMemcpyHostToDevice);
    addRows<short, 7><<<3, 5>>>(rows, pitch);
    cudaMemcpy2D(host, sizeof host[0], rows, pitch, sizeof host[0], 3, cudaMemcpyDeviceToHost);
    EXPECT(host[0][4] == 5 && host[2][4] == 14);
}

void shared() {
    Particle* particles;
    int* pinned;
    cudaMallocManaged(&particles, 20 * sizeof(Particle));
    cudaMallocHost(&pinned, 20 * sizeof(int));
    for (int i = 0; i < 20; ++i) {
        particles[i] = {1.5 * i, 3, 1};
        pinned[i] = i;
    }
    total = 100;
    hit<Mode::Twice><<<1, 20>>>(particles, pinned);
    cudaDeviceSynchronize();
    int made = 0;
    cudaMemcpyFromSymbol(&made, calls, sizeof made);
    EXPECT(particles[19].hits == 39 && total == 160 && made == 6);
}

void pointers() {
    const Table table{4, counting<int>(4)};
    launchOther(table.values);
    float* cells = counting<float>(12);
    float* const rows[] = {cells, cells + 3, cells + 6, cells + 9};
    Table* deviceTable;
    float** deviceRows;
    cudaMalloc(&deviceTable, sizeof table);
    cudaMalloc(&deviceRows, sizeof rows);
    cudaMemcpy(deviceTable, &table, sizeof table, cudaMemcpyHostToDevice);
    cudaMemcpy(deviceRows, rows, sizeof rows, cudaMemcpyHostToDevice);
    cudaMemcpyToSymbol(fixed, &table, sizeof table);
    gather<<<1, 4>>>(deviceTable, deviceRows);
    EXPECT(element(cells + 10) == 18);
}

void textures() {
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaResourceDesc array{cudaResourceTypeArray}, linear{cudaResourceTypeLinear};
    cudaMallocArray(&array.res.array.array, &format, 8, 4);
    cudaMemcpy2DToArray(array.res.array.array, 0, 0, counting<float>(32), 32, 32, 4, cudaMemcpyDeviceToDevice);
    linear.res.linear = {counting<int>(6), cudaCreateChannelDesc<int>(), 6 * sizeof(int)};
    cudaTextureDesc filtered{}, plain{};
    filtered.filterMode = cudaFilterModeLinear;
    cudaTextureObject_t picture, line;
    cudaCreateTextureObject(&picture, &array, &filtered, nullptr);
    cudaCreateTextureObject(&line, &linear, &plain, nullptr);
    float* samples = counting<float>(6);
    sample<<<1, 6>>>(samples, picture, line);
    EXPECT(element(samples + 5) == 8 + 5.5f + 5);
}

/// More than have addresses of their own.
void manyAllocations() {
    std::vector<int*> all(300);
    for (int*& each : all)
        EXPECT(cudaMallocManaged(&each, 4 * sizeof(int)) == cudaSuccess);
    all.back()[3] = 5;
    launchOther(all.back());
    cudaDeviceSynchronize();
    EXPECT(all.back()[3] == 25);
}

int main() {
    slices();
    pitched();
    shared();
    pointers();
    textures();
    manyAllocations();
    EXPECT(cudaGetLastError() == cudaSuccess);
    std::printf("%d failures\n", failures);
    return failures;
}
