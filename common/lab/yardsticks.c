// The limits that answers are held against, timed on the device in use.
#include "lab.h"

void lab_time_link(const char *region, size_t bytes_in, size_t bytes_out, bool both_at_once)
{
    char *host, *device = lab_device_poisoned(bytes_in + bytes_out);
    cudaStream_t in, out;
    CUDA_CHECK(cudaMallocHost((void **)&host, bytes_in + bytes_out));
    CUDA_CHECK(cudaStreamCreate(&in));
    CUDA_CHECK(cudaStreamCreate(&out));
    while (lab_repeat(region)) {
        lab_start();
        CUDA_CHECK(cudaMemcpyAsync(device, host, bytes_in, cudaMemcpyHostToDevice, in));
        CUDA_CHECK(cudaMemcpyAsync(host + bytes_in, device + bytes_in, bytes_out, cudaMemcpyDeviceToHost,
                                   both_at_once ? out : in));
        lab_stop();
    }
    CUDA_CHECK(cudaStreamDestroy(in));
    CUDA_CHECK(cudaStreamDestroy(out));
    CUDA_CHECK(cudaFreeHost(host));
}

void lab_time_pageable_link(const char *region, size_t bytes)
{
    void *device = lab_device_poisoned(bytes);
    void *host = malloc(bytes);
    lab_poison(host, bytes);

    while (lab_repeat(region)) {
        lab_start();
        CUDA_CHECK(cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice));
        CUDA_CHECK(cudaMemcpy(host, device, bytes, cudaMemcpyDeviceToHost));
        lab_stop();
    }
    free(host);
}

void lab_time_device_copy(const char *region, size_t bytes_moved)
{
    void *from = lab_device_poisoned(bytes_moved / 2), *to = lab_device_poisoned(bytes_moved / 2);
    while (lab_repeat(region)) {
        lab_start();
        CUDA_CHECK(cudaMemcpyAsync(to, from, bytes_moved / 2, cudaMemcpyDeviceToDevice, NULL));
        lab_stop();
    }
}
