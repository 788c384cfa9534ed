// Transposes of floats.
#include "harness.h"

enum { TILE = 32 };

__global__ void naive(float *out, const float *in, int n)
{
    int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
    if (x < n && y < n) out[x * n + y] = in[y * n + x];
}

// A block has ROWS rows of threads. Only the version with one element a thread checks its bounds.
template <int ROWS, int PADDING> __global__ void tiled(float *out, const float *in, int n)
{
    __shared__ float tile[TILE][TILE + PADDING];
    int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
    for (int row = 0; row < TILE; row += ROWS)
        if (ROWS < TILE || (x < n && y < n)) tile[threadIdx.y + row][threadIdx.x] = in[(y + row) * n + x];
    __syncthreads();
    x = blockIdx.y * TILE + threadIdx.x, y = blockIdx.x * TILE + threadIdx.y;
    for (int row = 0; row < TILE; row += ROWS)
        if (ROWS < TILE || (x < n && y < n)) out[(y + row) * n + x] = tile[threadIdx.x][threadIdx.y + row];
}

static double transpose_us(long n)
{
    int rows = number(1);
    auto kernel = is("naive")   ? naive
                  : is("tiled") ? (rows == 32 ? tiled<32, 0> : tiled<8, 0>)
                  : rows == 32  ? tiled<32, 1>
                  : rows == 16  ? tiled<16, 1>
                  : rows == 8   ? tiled<8, 1>
                                : tiled<4, 1>;
    float *in = device_array<float>(n * n), *out = device_array<float>(n * n);
    start();
    kernel<<<dim3(n / TILE, n / TILE), dim3(TILE, rows)>>>(out, in, n);
    return stop_us();
}

// The published matrix is 4 GiB, just too large for one allocation on the simulator. A quarter of it stands in.
static double transpose_h100(long n)
{
    return 4 * transpose_us(n / 2) / 1e3;
}

// One element a thread. Reading or writing across the rows is strided; doing neither is a copy.
template <bool READS_ACROSS, bool WRITES_ACROSS> __global__ void direct(float *out, const float *in, int n)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < n && y < n) out[WRITES_ACROSS ? x * n + y : y * n + x] = in[READS_ACROSS ? x * n + y : y * n + x];
}

template <int PADDING> __global__ void small_tiles(float *out, const float *in, int n)
{
    __shared__ float tile[16][16 + PADDING];
    int x = threadIdx.x, y = threadIdx.y, left = blockIdx.x * 16, top = blockIdx.y * 16;
    tile[y][x] = in[(top + y) * n + left + x];
    __syncthreads();
    out[(left + y) * n + top + x] = tile[x][y];
}

static double square_blocks_us(long n)
{
    int side = number(0);
    auto kernel = is("copy")             ? direct<false, false>
                  : is("strided reads")  ? direct<true, false>
                  : is("strided writes") ? direct<false, true>
                  : is("tiled")          ? (side == 16 ? small_tiles<0> : tiled<32, 0>)
                  : side == 16           ? small_tiles<1>
                                         : tiled<32, 1>;
    float *in = device_array<float>(n * n), *out = device_array<float>(n * n);
    start();
    kernel<<<dim3(n / side, n / side), dim3(side, side)>>>(out, in, n);
    return stop_us();
}

int main(int count, char **words)
{
    static const struct experiment experiments[] = {{"transpose_h100", transpose_h100},
                                                    {"ncu_transpose", transpose_us},
                                                    {"transpose_sample", square_blocks_us},
                                                    {"transpose_t4", square_blocks_us},
                                                    {"transpose_a100", square_blocks_us}};
    return run_experiment(experiments, count, words);
}
