// Launches small kernels, or repeats a large one, as many times as it is told to.
//   launches small|repeated COUNT
#include "cuda_check.h"

#include <string.h>

enum { THREADS = 256, LARGE = 1 << 24 };

__global__ void scale(const float *in, float *out, float factor)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    out[i] = factor * in[i];
}

int main(int argc, char **argv)
{
    bool repeats = strcmp(argv[1], "repeated") == 0;
    int n = repeats ? LARGE : THREADS;

    float *in, *out;
    CUDA_CHECK(cudaMalloc(&in, n * sizeof *in));
    CUDA_CHECK(cudaMalloc(&out, n * sizeof *out));
    CUDA_CHECK(cudaMemset(in, 1, n * sizeof *in));

    for (int i = 0; i < atoi(argv[2]); i++) scale<<<n / THREADS, THREADS>>>(in, out, repeats ? 2 : i);

    CUDA_CHECK(cudaFree(in));
    CUDA_CHECK(cudaFree(out));
}
