extern "C" __global__ void chase(void** chain, void** end, int loads) {
    void** at = chain;
#pragma unroll 1
    for (int done = 0; done < loads; done += 32) {
#pragma unroll
        for (int i = 0; i < 32; ++i)
            at = static_cast<void**>(*at);
    }
    *end = at;
}
