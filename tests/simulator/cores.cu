// A grid that is large enough to be shared among cores, with whatever makes a block wait for its turn.
#include <stdio.h>
#include <string.h>

enum { BLOCKS = 4096, THREADS = 256, COUNT = BLOCKS * THREADS };
enum mode { CLEAN, RACES, FAULT };

__global__ void work(const float *in, float *out, float *total, mode mode)
{
    __shared__ float tile[THREADS], unwritten[THREADS];
    int i = blockIdx.x * THREADS + threadIdx.x;
    tile[threadIdx.x] = in[i] + 1;
    if (mode != RACES || blockIdx.x % 700 != 699) __syncthreads();

    float value = tile[THREADS - 1 - threadIdx.x];
    if (mode == RACES && blockIdx.x == 3000) value += unwritten[threadIdx.x];
    if (mode == CLEAN && blockIdx.x == 3000) unwritten[threadIdx.x] = value;

    int target = i;
    if (mode == RACES && blockIdx.x == 2500) target -= 40 * THREADS;
    if (mode == FAULT && blockIdx.x >= 2000 && blockIdx.x % 3 == 0) target += COUNT;
    out[target] = value + (mode == RACES ? i : 0);

    atomicAdd(total, value);
    if (blockIdx.x % 1000 == 0 && threadIdx.x == 0) printf("block %d\n", blockIdx.x);
}

int main(int argc, char **argv)
{
    mode mode = CLEAN;
    if (strcmp(argv[1], "races") == 0) mode = RACES;
    if (strcmp(argv[1], "fault") == 0) mode = FAULT;

    float *in, *out, *total, sum = 0;
    cudaMalloc(&in, COUNT * sizeof *in);
    cudaMalloc(&out, COUNT * sizeof *out);
    cudaMalloc(&total, sizeof sum);
    cudaMemset(in, 0, COUNT * sizeof *in);
    cudaMemset(total, 0, sizeof sum);

    work<<<BLOCKS, THREADS>>>(in, out, total, mode);
    cudaMemcpy(&sum, total, sizeof sum, cudaMemcpyDeviceToHost);
    printf("total %.0f\n", sum);

    cudaFree(in);
    cudaFree(out);
    cudaFree(total);
}
