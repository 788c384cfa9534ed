// The frame round the phases that tests/programs/random_kernels.c writes.
#pragma once
#include <stdio.h>
#include <string.h>

#pragma nv_diag_suppress 111, 128, 177, 186, 514, 550

enum { BLOCKS = 96, MOST_THREADS = 128 };
enum swap { SHUFFLE, SHARE, VOTE };
struct thread_state {
    unsigned v[4], table[8];
};
__device__ thread_state results[BLOCKS * MOST_THREADS];
static thread_state expected[BLOCKS * MOST_THREADS], computed[BLOCKS * MOST_THREADS];

__host__ __device__ __noinline__ unsigned helper(unsigned a, unsigned b)
{
    return a % 3 ? a + b : b % 7 ? helper(a + 1, b) * 3 : a;
}

__host__ __device__ inline thread_state start(unsigned t)
{
    return {{t, t * 2654435761u, ~t, 7}, {1, 2, 3, 4, t, 6, 7, 8}};
}

__device__ inline void swap_on_device(unsigned *v, swap how, int which)
{
    __shared__ unsigned cells[MOST_THREADS];
    if (how == SHUFFLE) v[which] += __shfl_sync(~0u, v[3 - which], v[which] % 32);
    if (how == VOTE) v[which] ^= __ballot_sync(~0u, v[3 - which] & 1);
    if (how != SHARE) return;
    cells[threadIdx.x] = v[3 - which];
    __syncthreads();
    v[which] += cells[v[which] % blockDim.x];
    __syncthreads();
}

static void swap_on_host(thread_state *block, unsigned threads, swap how, int which)
{
    for (unsigned t = 0; t < threads; t++) {
        unsigned &own = block[t].v[which], warp = t / 32 * 32;
        if (how != VOTE) own += block[how == SHARE ? own % threads : warp + own % 32].v[3 - which];
        for (unsigned lane = 0; how == VOTE && lane < 32; lane++) own ^= (block[warp + lane].v[3 - which] & 1) << lane;
    }
}

#define PHASE(name) __host__ __device__ inline void name(unsigned t, unsigned *v, unsigned *table)
#define ON_DEVICE(phase, how, which) phase(t, own.v, own.table), swap_on_device(own.v, how, which);
#define ON_HOST(phase, how, which)                                                                                     \
    for (unsigned t = 0; t < all; t++) phase(t, expected[t].v, expected[t].table);                                     \
    for (unsigned block = 0; block < BLOCKS; block++)                                                                  \
        swap_on_host(expected + block * all / BLOCKS, all / BLOCKS, how, which);
#define KERNEL(number, threads, rounds)                                                                                \
    __global__ void kernel_##number(int count)                                                                         \
    {                                                                                                                  \
        unsigned t = blockIdx.x * blockDim.x + threadIdx.x;                                                            \
        thread_state own = start(t);                                                                                   \
        while (count--) {                                                                                              \
            STEPS_##number(ON_DEVICE)                                                                                  \
        }                                                                                                              \
        results[t] = own;                                                                                              \
    }                                                                                                                  \
    static bool is_right_##number(void)                                                                                \
    {                                                                                                                  \
        const unsigned all = BLOCKS * threads;                                                                         \
        for (unsigned t = 0; t < all; t++) expected[t] = start(t);                                                     \
        for (int round = 0; round < rounds; round++) {                                                                 \
            STEPS_##number(ON_HOST)                                                                                    \
        }                                                                                                              \
        kernel_##number<<<BLOCKS, threads>>>(rounds);                                                                  \
        return cudaMemcpyFromSymbol(computed, results, all * sizeof *computed) == cudaSuccess &&                       \
               memcmp(computed, expected, all * sizeof *computed) == 0;                                                \
    }
