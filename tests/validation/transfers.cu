// Copies over the host link, alone and overlapped with kernels.
#include "harness.h"

static char *host_array(size_t bytes, bool is_pinned)
{
    char *array = is_pinned ? NULL : (char *)calloc(bytes, 1);
    if (is_pinned) CUDA_CHECK(cudaMallocHost(&array, bytes));
    return array;
}

static double blocking_copy(long bytes)
{
    char *host = host_array(bytes, is("pinned")), *device = device_array<char>(bytes);
    bool goes_in = strstr(variant, " in");
    CUDA_CHECK(cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice));
    start_idle();
    int repeats = bytes > 1 << 20 ? 1 : 10;
    for (int i = 0; i < repeats; i++)
        CUDA_CHECK(cudaMemcpy(goes_in ? device : host, goes_in ? host : device, bytes, cudaMemcpyDefault));
    return (double)repeats * bytes / stop_us() / 1e3;
}

static double waited_copy_us(int bytes)
{
    char *host = host_array(bytes, true), *device = device_array<char>(bytes);
    start_idle();
    CUDA_CHECK(cudaMemcpyAsync(device, host, bytes, cudaMemcpyHostToDevice));
    CUDA_CHECK(cudaDeviceSynchronize());
    return stop_us();
}

static double copy_size_sweep(long bytes)
{
    return bytes / extrapolate_us(waited_copy_us, bytes < 1 << 22 ? bytes : 1 << 22, bytes) / 1e3;
}

__global__ void add_one_slowly(float *data, int first, int)
{
    int i = first + blockIdx.x * blockDim.x + threadIdx.x;
    float sine = sinf(i), cosine = cosf(i);
    data[i] += sqrtf(sine * sine + cosine * cosine);
}

__global__ void sum_roots(float *data, int first, int count)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
        float value = data[first + i], sum = 0;
        for (int step = 0; step < 60; step++) sum += sqrtf(value * value + (float)(threadIdx.x % 32) + (float)step);
        data[first + i] = sum;
    }
}

// Copies n floats in, runs a kernel and copies them out, with one stream for each chunk.
static double pipeline_us(int n, void (*kernel)(float *, int, int), int blocks)
{
    enum { STAGES = 3, STREAM_LIMIT = 8 };
    int chunks = number(0), each = n / chunks;
    bool is_by_stage = strstr(variant, "breadth");
    float *host = (float *)host_array(n * sizeof(float), true), *device = device_array<float>(n);
    cudaStream_t streams[STREAM_LIMIT];
    for (int i = 0; i < chunks; i++) CUDA_CHECK(cudaStreamCreate(&streams[i]));
    start_idle();
    for (int call = 0; call < STAGES * chunks; call++) {
        int stage = is_by_stage ? call / chunks : call % STAGES, chunk = is_by_stage ? call % chunks : call / STAGES;
        float *from = (stage ? device : host) + chunk * each, *to = (stage ? host : device) + chunk * each;
        if (stage == 1)
            kernel<<<blocks, 256, 0, streams[chunk]>>>(device, chunk * each, each);
        else
            CUDA_CHECK(cudaMemcpyAsync(to, from, each * sizeof(float), cudaMemcpyDefault, streams[chunk]));
    }
    return stop_us();
}

// The published one-stream version also launches only a quarter of the blocks.
static double streams_classic(long n)
{
    return pipeline_us(n, add_one_slowly, n / 4 / 256) / 1e3;
}

static double roots_us(int n)
{
    return pipeline_us(n, sum_roots, 256);
}

static double streams_pipeline(long n)
{
    return extrapolate_us(roots_us, 1 << 20, n) / 1e3;
}

int main(int count, char **words)
{
    static const struct experiment experiments[] = {{"pinned_vs_pageable", blocking_copy},
                                                    {"copy_size_sweep", copy_size_sweep},
                                                    {"streams_classic", streams_classic},
                                                    {"streams_pipeline", streams_pipeline}};
    return run_experiment(experiments, count, words);
}
