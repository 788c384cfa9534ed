// Threads that greet in turn, last first; a block to spare; lines of its own from host and device; a stream's wait.
#include "lab01.h"

__global__ void hello()
{
    for (int turn = blockDim.x - 1; turn >= 0; turn--) {
        if (turn == threadIdx.x) printf("Hello from block %d, thread %d\n", blockIdx.x, turn);
        __syncthreads();
    }
}

void say_hello(int blocks, int threads)
{
    printf("Hello from the host\n");
    hello<<<blocks, threads>>>();
    CUDA_CHECK(cudaStreamSynchronize(0));
}

__global__ void count(int n)
{
    int first = blockIdx.x * blockDim.x, mine = threadIdx.x;
    if (mine < n - first)
        printf("Block %d, thread %d has element %d\n", blockIdx.x, mine, first + mine);
    else
        printf("nothing to do\n");
}

void count_off(int n, int threads)
{
    count<<<n / threads + 1, threads>>>(n);
    CUDA_CHECK(cudaStreamSynchronize(0));
}

__global__ void locate(int rows, int columns)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    int element = y * columns + x;
    if (x < columns && element < rows * columns)
        printf("Block (%d, %d), thread (%d, %d) has row %d, column %d: element %d\n", blockIdx.x, blockIdx.y,
               threadIdx.x, threadIdx.y, y, x, element);
}

void map_out(int rows, int columns, int width, int height)
{
    locate<<<dim3(columns / width + 1, rows / height + 1), dim3(width, height)>>>(rows, columns);
    CUDA_CHECK(cudaStreamSynchronize(0));
}

cudaError_t launch_result(void)
{
    cudaError_t before = cudaGetLastError(), after = cudaStreamSynchronize(0);
    return before ? before : after;
}

struct gpu_facts describe_gpu(void)
{
    cudaDeviceProp gpu;
    size_t available, total;
    CUDA_CHECK(cudaGetDeviceProperties(&gpu, 0));
    CUDA_CHECK(cudaMemGetInfo(&available, &total));
    printf("This is a %s.\n", gpu.name);
    return {gpu.multiProcessorCount, gpu.maxThreadsPerMultiProcessor * gpu.multiProcessorCount, available};
}
