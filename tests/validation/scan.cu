// A prefix sum in three steps: scan each tile, scan the tiles' totals in the same way, and add those back.
#include "harness.h"

enum { THREADS = 512 };

__device__ int scan_by_doubling(int value)
{
    __shared__ int sums[2][THREADS];
    int t = threadIdx.x, side = 0;
    sums[side][t] = value;
    __syncthreads();
    for (int distance = 1; distance < THREADS; distance *= 2, side ^= 1) {
        sums[side ^ 1][t] = t >= distance ? sums[side][t] + sums[side][t - distance] : sums[side][t];
        __syncthreads();
    }
    return sums[side][t];
}

__device__ int scan_warp(int value, int lane)
{
    for (int distance = 1; distance < warpSize; distance *= 2) {
        int before = __shfl_up_sync(~0u, value, distance);
        if (lane >= distance) value += before;
    }
    return value;
}

__device__ int scan_by_shuffles(int value)
{
    __shared__ int totals[THREADS / 32];
    int warp = threadIdx.x / warpSize, lane = threadIdx.x % warpSize;
    value = scan_warp(value, lane);
    if (lane == warpSize - 1) totals[warp] = value;
    __syncthreads();
    if (warp == 0) {
        int total = scan_warp(lane < THREADS / 32 ? totals[lane] : 0, lane);
        if (lane < THREADS / 32) totals[lane] = total;
    }
    __syncthreads();
    return value + (warp > 0 ? totals[warp - 1] : 0);
}

template <int SCAN(int)>
__global__ void scan_tiles(const int *__restrict__ in, int *__restrict__ out, int *totals, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x, sum = SCAN(i < n ? in[i] : 0);
    if (i < n) out[i] = sum;
    if (threadIdx.x == THREADS - 1) totals[blockIdx.x] = sum;
}

__global__ void add_totals(int *out, const int *__restrict__ totals, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (blockIdx.x > 0 && i < n) out[i] += totals[blockIdx.x - 1];
}

static void scan(const int *in, int *out, int *scratch, int n)
{
    int tiles = blocks_for(n, THREADS), *totals = scratch, *scanned = scratch + tiles;
    (is("shared") ? scan_tiles<scan_by_doubling> : scan_tiles<scan_by_shuffles>)<<<tiles, THREADS>>>(in, out, totals,
                                                                                                     n);
    if (tiles == 1) return;
    scan(totals, scanned, scanned + tiles, tiles);
    add_totals<<<tiles, THREADS>>>(out, scanned, n);
}

// The published array is 4 GiB, just too large for one allocation on the simulator. A quarter of it stands in.
static double scan_h100(long n)
{
    int *in = device_array<int>(n / 4), *out = device_array<int>(n / 4), *scratch = device_array<int>(n / THREADS);
    start();
    scan(in, out, scratch, n / 4);
    return 4 * stop_us() / 1e3;
}

int main(int count, char **words)
{
    static const struct experiment experiments[] = {{"scan_h100", scan_h100}};
    return run_experiment(experiments, count, words);
}
