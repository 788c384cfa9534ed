// The classic ladder of reductions. Each block of 256 threads writes one partial sum.
#include "harness.h"

enum { THREADS = 256 };

// The last six steps, as they were published: the lanes of one warp race, which only a timing run can excuse.
template <typename T> __device__ void finish_in_warp(volatile T *sums, unsigned t)
{
#pragma unroll
    for (int distance = 32; distance; distance /= 2) sums[t] += sums[t + distance];
}

template <typename T, int STEP> __global__ void reduce(const T *in, T *out, unsigned n)
{
    __shared__ T sums[THREADS];
    unsigned t = threadIdx.x, width = STEP >= 6 ? THREADS : blockDim.x;
    if (STEP <= 3) {
        sums[t] = in[blockIdx.x * width + t];
    } else if (STEP <= 6) {
        sums[t] = in[blockIdx.x * 2 * width + t] + in[blockIdx.x * 2 * width + t + width];
    } else {
        sums[t] = 0;
        for (unsigned i = blockIdx.x * 2 * width + t; i < n; i += 2 * width * gridDim.x)
            sums[t] += in[i] + in[i + width];
    }
    __syncthreads();
    if (STEP <= 2) {
        for (unsigned distance = 1; distance < width; distance *= 2) {
            unsigned slot = STEP == 1 ? t : 2 * distance * t;
            if (STEP == 1 ? t % (2 * distance) == 0 : slot < width) sums[slot] += sums[slot + distance];
            __syncthreads();
        }
    } else {
        for (unsigned distance = width / 2; distance > (STEP >= 5 ? 32 : 0); distance /= 2) {
            if (t < distance) sums[t] += sums[t + distance];
            __syncthreads();
        }
        if (STEP >= 5 && t < 32) finish_in_warp(sums, t);
    }
    if (t == 0) out[blockIdx.x] = sums[0];
}

template <typename T> __device__ T warp_sum(T sum)
{
    for (int distance = 16; distance; distance /= 2) sum += __shfl_down_sync(~0u, sum, distance);
    return sum;
}

template <typename T> __global__ void reduce_by_shuffles(const T *in, T *out, unsigned n)
{
    __shared__ T sums[THREADS / 32];
    unsigned t = threadIdx.x;
    T sum = 0;
    for (unsigned i = blockIdx.x * 2 * THREADS + t; i < n; i += 2 * THREADS * gridDim.x) sum += in[i] + in[i + THREADS];
    sum = warp_sum(sum);
    if (t % 32 == 0) sums[t / 32] = sum;
    __syncthreads();
    if (t < 32) sum = warp_sum(t < THREADS / 32 ? sums[t] : 0);
    if (t == 0) out[blockIdx.x] = sum;
}

// "k7 1024 blocks" is step 7 on that grid.
template <typename T> static double reduce_us(long n)
{
    void (*kernels[])(const T *, T *, unsigned) = {reduce<T, 1>, reduce<T, 2>, reduce<T, 3>, reduce<T, 4>,
                                                   reduce<T, 5>, reduce<T, 6>, reduce<T, 7>, reduce_by_shuffles<T>};
    int step = number(0), blocks = step >= 7 ? number(1) : n / THREADS / (step >= 4 ? 2 : 1);
    T *in = device_array<T>(n), *out = device_array<T>(blocks);
    start();
    kernels[step - 1]<<<blocks, THREADS>>>(in, out, n);
    return stop_us();
}

static double reduce_gbs(long n)
{
    return 4.0 * n / reduce_us<float>(n) / 1e3;
}

__global__ void reduce_to_atomic(const float *in, float *out, int n)
{
    extern __shared__ float partial_sums[];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    partial_sums[t] = i < n ? in[i] : 0;
    __syncthreads();
    for (int distance = blockDim.x / 2; distance; distance /= 2) {
        if (t < distance) partial_sums[t] += partial_sums[t + distance];
        __syncthreads();
    }
    if (t == 0) atomicAdd(out, partial_sums[0]);
}

// The published loop starts from warpSize, which nvcc cannot unroll.
__device__ float rolled_warp_sum(float sum)
{
    for (int distance = warpSize / 2; distance > 0; distance /= 2) sum += __shfl_down_sync(~0u, sum, distance);
    return sum;
}

template <int FLOATS> __global__ void reduce_one_load(const float *in, float *out, int n)
{
    __shared__ float sums[32];
    int i = (blockIdx.x * blockDim.x + threadIdx.x) * FLOATS, warp = threadIdx.x / warpSize,
        lane = threadIdx.x % warpSize;
    float sum = 0;
    if (i < n && FLOATS == 1) sum = in[i];
    if (i < n && FLOATS == 4) {
        float4 four = *(const float4 *)&in[i];
        sum = four.x + four.y + four.z + four.w;
    }
    sum = rolled_warp_sum(sum);
    if (lane == 0) sums[warp] = sum;
    __syncthreads();
    if (warp > 0) return;
    sum = rolled_warp_sum(lane < blockDim.x / warpSize ? sums[lane] : 0);
    if (lane == 0) out[blockIdx.x] = sum;
}

static double reduction_shuffles(long n)
{
    float *in = device_array<float>(n), *out = device_array<float>(n / THREADS);
    start();
    if (is("tree"))
        reduce_to_atomic<<<n / THREADS, THREADS, THREADS * sizeof(float)>>>(in, out, n);
    else
        (number(0) == 1 ? reduce_one_load<1> : reduce_one_load<4>)<<<n / THREADS / number(0), THREADS>>>(in, out, n);
    return stop_us() / 1e3;
}

int main(int count, char **words)
{
    static const struct experiment experiments[] = {{"reduction_t4", reduce_us<int>},
                                                    {"reduction_v100_chart", reduce_gbs},
                                                    {"reduction_bank", reduce_us<float>},
                                                    {"reduction_shuffles", reduction_shuffles}};
    return run_experiment(experiments, count, words);
}
