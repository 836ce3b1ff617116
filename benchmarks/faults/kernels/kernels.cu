// Small kernels of many kinds, on which the fault predictor is trained beside the samples.

__device__ int threadIndex()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

__global__ void axpy(float* y, const float* x, float a, int n)
{
    for (int i = threadIndex(); i < n; i += gridDim.x * blockDim.x)
        y[i] += a * x[i];
}

// A tree in shared memory for each block.
__global__ void reduce(float* sums, const float* values)
{
    __shared__ float part[128];
    part[threadIdx.x] = values[threadIndex()];
    for (int half = 64; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            part[threadIdx.x] += part[threadIdx.x + half];
    }
    if (threadIdx.x == 0)
        sums[blockIdx.x] = part[0];
}

// Running totals within each warp.
__global__ void scan(int* totals, const int* values)
{
    int total = values[threadIndex()];
    for (int distance = 1; distance < 32; distance *= 2) {
        const int before = __shfl_up_sync(~0u, total, distance);
        if (threadIdx.x % 32 >= distance)
            total += before;
    }
    totals[threadIndex()] = total;
}

// Odd-even transposition of 64 keys in each block.
__global__ void sort(int* keys)
{
    __shared__ int tile[64];
    tile[threadIdx.x] = keys[threadIndex()];
    for (int pass = 0; pass < 64; pass++) {
        __syncthreads();
        const int left = 2 * threadIdx.x + pass % 2;
        if (left + 1 < 64 && tile[left] > tile[left + 1]) {
            const int larger = tile[left];
            tile[left] = tile[left + 1];
            tile[left + 1] = larger;
        }
    }
    __syncthreads();
    keys[threadIndex()] = tile[threadIdx.x];
}

__global__ void search(int* places, const int* wanted, const int* sorted, int n)
{
    const int key = wanted[threadIndex()];
    int low = 0;
    int high = n;
    while (low < high) {
        const int middle = (low + high) / 2;
        if (sorted[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    places[threadIndex()] = low;
}

// A sparse matrix in compressed rows, times a vector.
__global__ void sparse(float* y, const int* starts, const int* columns, const float* values, const float* x)
{
    const int row = threadIndex();
    float sum = 0;
    for (int at = starts[row]; at < starts[row + 1]; at++)
        sum += values[at] * x[columns[at]];
    y[row] = sum;
}

// One round of shortest paths, in a graph with four edges from each node.
__global__ void relax(int* next, const int* now, const int* neighbours, const int* lengths)
{
    const int node = threadIndex();
    int best = now[node];
    for (int edge = 4 * node; edge < 4 * node + 4; edge++)
        best = min(best, now[neighbours[edge]] + lengths[edge]);
    next[node] = best;
}

__global__ void hash(unsigned* hashes, const unsigned* words, int rounds)
{
    unsigned state = words[threadIndex()];
    for (int round = 0; round < rounds; round++) {
        state = (state ^ state >> 15) * 2654435761u + round;
        state ^= state << 7;
    }
    hashes[threadIndex()] = state;
}

// Counts the random points that fall inside a circle.
__global__ void darts(int* hits, int throws)
{
    unsigned state = threadIndex() * 7919u + 1;
    int inside = 0;
    for (int i = 0; i < throws; i++) {
        state = state * 1664525u + 1013904223u;
        const float x = (state >> 8) / 16777216.0f;
        state = state * 1664525u + 1013904223u;
        const float y = (state >> 8) / 16777216.0f;
        inside += x * x + y * y < 1;
    }
    atomicAdd(hits, inside);
}

// Labels each point with the nearest of some centres.
__global__ void nearest(int* labels, const float2* points, const float2* centres, int count)
{
    const float2 point = points[threadIndex()];
    float least = 1e30f;
    int label = 0;
    for (int centre = 0; centre < count; centre++) {
        const float dx = point.x - centres[centre].x;
        const float dy = point.y - centres[centre].y;
        if (dx * dx + dy * dy < least) {
            least = dx * dx + dy * dy;
            label = centre;
        }
    }
    labels[threadIndex()] = label;
}

// A generation of Conway's game of life on a torus.
__global__ void life(unsigned char* next, const unsigned char* now, int n)
{
    const int x = threadIndex() % n;
    const int y = threadIndex() / n;
    int around = -now[y * n + x];
    for (int dy = n - 1; dy <= n + 1; dy++)
        for (int dx = n - 1; dx <= n + 1; dx++)
            around += now[(y + dy) % n * n + (x + dx) % n];
    next[y * n + x] = around == 3 || (around == 2 && now[y * n + x]);
}

// Cube roots by Newton's method, which mends its own errors.
__global__ void newton(double* roots, const double* values)
{
    const double value = values[threadIndex()];
    double root = value;
    while (fabs(root * root * root - value) > 1e-12 * value)
        root = (2 * root + value / (root * root)) / 3;
    roots[threadIndex()] = root;
}

// A rectifier, and the largest of each 2x2 tile.
__global__ void pool(float* out, const float* in, float bias, int width)
{
    const int x = threadIndex() % (width / 2) * 2;
    const int y = threadIndex() / (width / 2) * 2;
    const float* corner = in + y * width + x;
    const float most = fmaxf(fmaxf(corner[0], corner[1]), fmaxf(corner[width], corner[width + 1]));
    out[threadIndex()] = fmaxf(most + bias, 0.0f);
}

// Gamma correction, from floats to bytes.
__global__ void quantise(unsigned char* bytes, const float* light, float gamma)
{
    bytes[threadIndex()] = 255 * __saturatef(powf(light[threadIndex()], gamma)) + 0.5f;
}

// Lists the places of the large values.
__global__ void compact(int* places, int* count, const float* values, float least)
{
    if (values[threadIndex()] > least)
        places[atomicAdd(count, 1)] = threadIndex();
}

// Follows a chain of indices.
__global__ void chase(int* ends, const int* links, int hops)
{
    int at = threadIndex();
    for (int hop = 0; hop < hops; hop++)
        at = links[at];
    ends[threadIndex()] = at;
}

// The edit distance between a word of 12 letters and each of many others.
__global__ void edits(int* distances, const unsigned char* words, const unsigned char* wanted, int length)
{
    int row[13];
    for (int j = 0; j <= length; j++)
        row[j] = j;
    for (int i = 1; i <= length; i++) {
        const unsigned char letter = words[threadIndex() * length + i - 1];
        int diagonal = row[0]++;
        for (int j = 1; j <= length; j++) {
            const int best = min(min(row[j], row[j - 1]) + 1, diagonal + (letter != wanted[j - 1]));
            diagonal = row[j];
            row[j] = best;
        }
    }
    distances[threadIndex()] = row[length];
}

// The steps that Collatz's sequence takes to reach 1.
__global__ void collatz(int* steps)
{
    int count = 0;
    for (unsigned long long value = threadIndex() + 1; value != 1; count++)
        value = value % 2 == 0 ? value / 2 : 3 * value + 1;
    steps[threadIndex()] = count;
}

// The power at each frequency, by the definition of the Fourier transform.
__global__ void spectrum(float* power, const float* signal, int n)
{
    float real = 0;
    float imaginary = 0;
    for (int t = 0; t < n; t++) {
        const float turns = 2.0f * (threadIndex() * t % n) / n;
        real += signal[t] * cospif(turns);
        imaginary -= signal[t] * sinpif(turns);
    }
    power[threadIndex()] = real * real + imaginary * imaginary;
}
