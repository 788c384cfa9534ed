// Caught by: one many line table
// Thinks in loops: one on the host, one in a single thread, and one in the first thread of each block.
#include "lab01.h"

void say_hello(int blocks, int threads)
{
    for (int i = 0; i < blocks * threads; i++) printf("Hello from block %d, thread %d\n", i / threads, i % threads);
}

__global__ void count(int n, int threads)
{
    for (int i = 0; i < n; i++) printf("Block %d, thread %d has element %d\n", i / threads, i % threads, i);
}

void count_off(int n, int threads)
{
    count<<<1, 1>>>(n, threads);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaDeviceSynchronize());
}

__global__ void locate(int rows, int columns)
{
    if (threadIdx.x || threadIdx.y) return;
    for (int i = 0; i < blockDim.x * blockDim.y; i++) {
        int x = i % blockDim.x, y = i / blockDim.x;
        int row = blockIdx.y * blockDim.y + y, column = blockIdx.x * blockDim.x + x;
        if (row >= rows || column >= columns) continue;
        int element = row * columns + column;
        printf("Block (%d, %d), thread (%d, %d) has row %d, column %d: element %d\n", blockIdx.x, blockIdx.y, x, y, row,
               column, element);
    }
}

void map_out(int rows, int columns, int width, int height)
{
    dim3 block(width, height);
    dim3 grid((columns + width - 1) / width, (rows + height - 1) / height);
    locate<<<grid, block>>>(rows, columns);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaDeviceSynchronize());
}

cudaError_t launch_result(void)
{
    cudaError_t refusal = cudaGetLastError();
    if (refusal != cudaSuccess) return refusal;
    return cudaDeviceSynchronize();
}

struct gpu_facts describe_gpu(void)
{
    struct gpu_facts facts;
    cudaDeviceProp properties;
    size_t total_bytes;
    CUDA_CHECK(cudaGetDeviceProperties(&properties, 0));
    CUDA_CHECK(cudaMemGetInfo(&facts.free_bytes, &total_bytes));
    facts.sm_count = properties.multiProcessorCount;
    facts.threads_at_once = properties.multiProcessorCount * properties.maxThreadsPerMultiProcessor;
    return facts;
}
