// Caught by: errors
// Leaves a refusal to be blamed on the next launch.
#include "lab01.h"

__global__ void hello()
{
    printf("Hello from block %d, thread %d\n", blockIdx.x, threadIdx.x);
}

void say_hello(int blocks, int threads)
{
    hello<<<blocks, threads>>>();
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaDeviceSynchronize());
}

__global__ void count(int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    printf("Block %d, thread %d has element %d\n", blockIdx.x, threadIdx.x, i);
}

void count_off(int n, int threads)
{
    count<<<(n + threads - 1) / threads, threads>>>(n);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaDeviceSynchronize());
}

__global__ void locate(int rows, int columns)
{
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows || column >= columns) return;
    int element = row * columns + column;
    printf("Block (%d, %d), thread (%d, %d) has row %d, column %d: element %d\n", blockIdx.x, blockIdx.y, threadIdx.x,
           threadIdx.y, row, column, element);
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
    cudaError_t refusal = cudaPeekAtLastError();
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
