// Kernels that give each row of a matrix to one thread, warp or block.
#include "harness.h"

#include <math.h>

__global__ void times_vector(unsigned *out, unsigned *matrix, unsigned *vector, int n)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= n) return;
    unsigned sum = 0;
    for (int k = 0; k < n; k++) sum += matrix[row * n + k] * vector[k];
    out[row] = sum;
}

__global__ void times_staged_vector(unsigned *out, unsigned *matrix, unsigned *vector, int n)
{
    extern __shared__ unsigned piece[];
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned sum = 0;
    for (unsigned first = 0; first < n; first += blockDim.x) {
        piece[threadIdx.x] = first + threadIdx.x < n ? vector[first + threadIdx.x] : 0;
        __syncthreads();
        for (int k = 0; row < n && k < blockDim.x && first + k < n; k++) sum += matrix[row * n + first + k] * piece[k];
        __syncthreads();
    }
    out[row] = sum;
}

static double matrix_vector(long n)
{
    unsigned *matrix = device_array<unsigned>(n * n), *vector = device_array<unsigned>(n);
    unsigned *out = device_array<unsigned>(n), threads = number(0);
    start();
    if (is("plain"))
        times_vector<<<n / threads, threads>>>(out, matrix, vector, n);
    else
        times_staged_vector<<<n / threads, threads, threads * sizeof(unsigned)>>>(out, matrix, vector, n);
    return stop_us() / 1e3;
}

template <bool IS_SUM> __device__ float combine(float a, float b)
{
    return IS_SUM ? a + b : fmaxf(a, b);
}

// Gives every thread of a warp, or of the block, the sum or the maximum of their values.
template <bool BY_WARP, bool IS_SUM> __device__ float share(float value)
{
    extern __shared__ float halves[];
    if (BY_WARP) {
        for (int distance = warpSize / 2; distance; distance /= 2)
            value = combine<IS_SUM>(value, __shfl_down_sync(~0u, value, distance));
        return __shfl_sync(~0u, value, 0);
    }
    int t = threadIdx.x;
    float *values = halves + (IS_SUM ? blockDim.x : 0);
    values[t] = value;
    __syncthreads();
    for (int distance = blockDim.x / 2; distance; distance /= 2) {
        if (t < distance) values[t] = combine<IS_SUM>(values[t], values[t + distance]);
        __syncthreads();
    }
    return values[0];
}

template <bool BY_WARP> __global__ void normalise(const float *in, float *out, int n)
{
    int team = BY_WARP ? warpSize : blockDim.x, first = BY_WARP ? threadIdx.x % warpSize : threadIdx.x;
    int row = BY_WARP ? (blockIdx.x * blockDim.x + threadIdx.x) / warpSize : blockIdx.x;
    in += row * n, out += row * n;
    float largest = -INFINITY, sum = 0;
    for (int i = first; i < n; i += team) largest = fmaxf(largest, in[i]);
    largest = share<BY_WARP, false>(largest);
    for (int i = first; i < n; i += team) sum += out[i] = expf(in[i] - largest);
    sum = share<BY_WARP, true>(sum);
    for (int i = first; i < n; i += team) out[i] /= sum;
}

// "a warp to each of 256 rows", of n floats.
static double softmax(long n)
{
    int rows = number(0);
    float *in = device_array<float>(rows * n), *out = device_array<float>(rows * n);
    start();
    if (is("a warp"))
        normalise<true><<<rows / 8, 256>>>(in, out, n);
    else
        normalise<false><<<rows, 256, 2 * 256 * sizeof(float)>>>(in, out, n);
    return stop_us();
}

int main(int count, char **words)
{
    static const struct experiment experiments[] = {{"matrix_vector", matrix_vector}, {"softmax", softmax}};
    return run_experiment(experiments, count, words);
}
