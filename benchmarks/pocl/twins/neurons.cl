// The twin of sample-kernels/neurons/neurons.cu.

float gate(float voltage, float middle, float slope)
{
    return native_divide(1.0f, 1.0f + native_exp((middle - voltage) * slope));
}
kernel void simulate(global float* restrict means, global const float* restrict factors, int count, int steps, float dt)
{
    const int pair = (uint)get_group_id(0) * (uint)get_local_size(0) + (uint)get_local_id(0);
    if (pair >= count)
        return;
    global const float* own = factors + pair;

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
