// Fetches from each kind of texture, so that scripts/gpu-check can hold the emulator's to a card's.

__device__ int thread() {
    return blockIdx.x * blockDim.x + threadIdx.x;
}

__global__ void fetchLinear(int2* out, cudaTextureObject_t texture) {
    const short2 texel = tex1Dfetch<short2>(texture, thread() - 8);
    out[thread()] = make_int2(texel.x, texel.y);
}

__global__ void fetch1D(float* out, cudaTextureObject_t texture, const float3* at, float scale) {
    out[thread()] = tex1D<float>(texture, scale * at[thread()].x);
}

__global__ void fetch2D(float4* out, cudaTextureObject_t texture, const float3* at, float scale) {
    out[thread()] = tex2D<float4>(texture, scale * at[thread()].x, scale * at[thread()].y);
}

__global__ void fetch3D(float* out, cudaTextureObject_t texture, const float3* at, float scale) {
    const float3 p = at[thread()];
    out[thread()] = tex3D<float>(texture, scale * p.x, scale * p.y, scale * p.z);
}

__global__ void fetchLayer(float* out, cudaTextureObject_t texture, const float3* at, float scale) {
    out[thread()] = tex2DLayered<float>(texture, scale * at[thread()].x, scale * at[thread()].y, thread() % 4);
}

__global__ void gather(float4* out, cudaTextureObject_t texture, const float3* at, float scale) {
    out[thread()] = tex2Dgather<float4>(texture, scale * at[thread()].x, scale * at[thread()].y, 1);
}
