// A population of pairs of coupled Morris-Lecar neurons, each pair with its own constants.
//
// A thread reads its pair's constants into scalars, and takes Euler steps. Voltages are in mV and
// times in ms. It gives each pair's mean voltage.

__device__ float gate(float voltage, float half, float slope)
{
    return __fdividef(1.0f, 1.0f + __expf((half - voltage) * slope));
}

// `factors` is laid out as [24][pair]. Each scales the typical value of one constant.
__global__ void simulate(float* __restrict__ means, const float* __restrict__ factors, int count, int steps, float dt)
{
    const int pair = blockIdx.x * blockDim.x + threadIdx.x;
    if (pair >= count)
        return;
    const float* own = factors + pair;

    const float driveA = 60.0f * own[0 * count], driveB = 50.0f * own[1 * count];
    const float leakA = 2.0f * own[2 * count], leakB = 2.0f * own[3 * count];
    const float calciumA = 4.4f * own[4 * count], calciumB = 4.4f * own[5 * count];
    const float potassiumA = 8.0f * own[6 * count], potassiumB = 8.0f * own[7 * count];
    const float restA = -60.0f * own[8 * count], restB = -60.0f * own[9 * count];
    const float topA = 120.0f * own[10 * count], topB = 120.0f * own[11 * count];
    const float bottomA = -84.0f * own[12 * count], bottomB = -84.0f * own[13 * count];
    const float fastHalfA = -1.2f * own[14 * count], fastHalfB = -1.2f * own[15 * count];
    const float fastSlopeA = 0.11f * own[16 * count], fastSlopeB = 0.11f * own[17 * count];
    const float slowHalfA = 2.0f * own[18 * count], slowHalfB = 2.0f * own[19 * count];
    const float slowSlopeA = 0.067f * own[20 * count], slowSlopeB = 0.067f * own[21 * count];
    const float rate = 0.04f * own[22 * count];
    const float coupling = 0.3f * own[23 * count];

    float voltageA = -10.0f, voltageB = -50.0f;
    float openA = 0.0f, openB = 0.0f;
    float sum = 0.0f;
    for (int step = 0; step < steps; step++) {
        const float across = coupling * (voltageB - voltageA);
        const float currentA = driveA + across + leakA * (restA - voltageA) +
                               calciumA * gate(voltageA, fastHalfA, fastSlopeA) * (topA - voltageA) +
                               potassiumA * openA * (bottomA - voltageA);
        const float currentB = driveB - across + leakB * (restB - voltageB) +
                               calciumB * gate(voltageB, fastHalfB, fastSlopeB) * (topB - voltageB) +
                               potassiumB * openB * (bottomB - voltageB);
        openA += dt * rate * (gate(voltageA, slowHalfA, slowSlopeA) - openA);
        openB += dt * rate * (gate(voltageB, slowHalfB, slowSlopeB) - openB);
        voltageA += dt * 0.05f * currentA;
        voltageB += dt * 0.05f * currentB;
        sum += voltageA + voltageB;
    }
    means[pair] = sum / (2 * max(steps, 1));
}
