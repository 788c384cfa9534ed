// Caught by: output
// Each block takes 4,096 elements, and there are always two passes. That is enough only up to 2^24 elements.
#include "lab15.h"

enum { THREADS = 128, PER_THREAD = 32, PER_BLOCK = THREADS * PER_THREAD };

__global__ void block_sums(const float *in, float *sums, int n)
{
    __shared__ float warp_sums[THREADS / 32];
    float sum = 0;
    for (int j = 0; j < PER_THREAD; j++) {
        int i = blockIdx.x * PER_BLOCK + j * THREADS + threadIdx.x;
        if (i < n) sum += in[i];
    }

    for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(0xffffffff, sum, distance);
    if (threadIdx.x % 32 == 0) warp_sums[threadIdx.x / 32] = sum;
    __syncthreads();

    if (threadIdx.x == 0) sums[blockIdx.x] = warp_sums[0] + warp_sums[1] + warp_sums[2] + warp_sums[3];
}

static void sum(const float *in, float *total, float *scratch, int n)
{
    int blocks = (n + PER_BLOCK - 1) / PER_BLOCK;
    block_sums<<<blocks, THREADS>>>(in, scratch, n);
    block_sums<<<1, THREADS>>>(scratch, total, blocks);
}

const struct step steps[] = {{"two-passes", sum}};
const int step_count = 1;
