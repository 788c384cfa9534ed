// The kernels that speed.cu times. native.c has each one's work in plain C.
#pragma once
#include "native.h"
#include "stencil.h"

enum { THREADS = 256, TILE = 16 };

__global__ void stencil(const float *in, const float *weights, float *out, int n)
{
    int i = RADIUS + blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n - RADIUS) return;
    float sum = 0;
    for (int j = -RADIUS; j <= RADIUS; j++) sum += weights[j + RADIUS] * in[i + j];
    out[i] = sum / WIDTH;
}

__global__ void product(const float *a, const float *b, float *c, int n)
{
    __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y, column = blockIdx.x * TILE + x, row = blockIdx.y * TILE + y;
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        a_tile[y][x] = a[row * n + start + x];
        b_tile[y][x] = b[(start + y) * n + column];
        __syncthreads();
        for (int k = 0; k < TILE; k++) sum += a_tile[y][k] * b_tile[k][x];
        __syncthreads();
    }
    c[row * n + column] = sum;
}

// Each thread adds `per_thread` elements as it loads them; then a tree in shared memory, and one atomic per block.
template <int per_thread> __global__ void sum(const float *in, float *total)
{
    __shared__ float partial[THREADS];
    float own = 0;
    for (int i = 0; i < per_thread; i++) own += in[(blockIdx.x * per_thread + i) * THREADS + threadIdx.x];
    partial[threadIdx.x] = own;
    for (int half = THREADS / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
    }
    if (threadIdx.x == 0) atomicAdd(total, partial[0]);
}

__global__ void sum_by_shuffles(const float *in, float *total)
{
    float own = in[blockIdx.x * THREADS + threadIdx.x];
    for (int half = 16; half > 0; half /= 2) own += __shfl_down_sync(~0u, own, half);
    if (threadIdx.x % 32 == 0) atomicAdd(total, own);
}

__global__ void add(const float *a, const float *b, float *c, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) c[i] = a[i] + b[i];
}

__global__ void blur(const float *in, float *out, int side)
{
    int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
    if (x == 0 || y == 0 || x == side - 1 || y == side - 1) return;

    float sum = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) sum += in[(y + dy) * side + x + dx];
    out[y * side + x] = sum / 9;
}

__global__ void transpose(const float *in, float *out, int side)
{
    int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
    out[x * side + y] = in[y * side + x];
}

__global__ void gather(const float *in, const int *indices, float *out)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    out[i] = in[indices[i]];
}

__global__ void histogram(const int *values, float *bins)
{
    atomicAdd(&bins[values[blockIdx.x * THREADS + threadIdx.x] % BINS], 1.0f);
}
