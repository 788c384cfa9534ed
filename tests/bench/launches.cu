// Launches small kernels, or repeats a large one, as many times as it is told to.
//   launches small|repeated COUNT
#include "cuda_check.h"

#include <string.h>

enum { THREADS = 256, LARGE = 1 << 22 };

__global__ void scale(const float *in, float *out, float factor)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    out[i] = factor * in[i];
}

int main(int argc, char **argv)
{
    float *in, *out;
    CUDA_CHECK(cudaMalloc(&in, LARGE * sizeof *in));
    CUDA_CHECK(cudaMalloc(&out, LARGE * sizeof *out));
    CUDA_CHECK(cudaMemset(in, 1, LARGE * sizeof *in));

    bool repeats = strcmp(argv[1], "repeated") == 0;
    for (int i = 0; i < atoi(argv[2]); i++) scale<<<repeats ? LARGE / THREADS : 1, THREADS>>>(in, out, repeats ? 2 : i);

    CUDA_CHECK(cudaFree(in));
    CUDA_CHECK(cudaFree(out));
}
