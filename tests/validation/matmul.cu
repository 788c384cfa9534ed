// Simple matrix products, one output a thread.
#include "harness.h"

enum { TILE = 32 };

// A is n x 32 and B is 32 x n; the first TILES of them go through shared memory.
template <int TILES> __global__ void thin_ab(const float *a, const float *b, float *c, int n)
{
    __shared__ float tile_a[TILE][TILE], tile_b[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;
    if (TILES >= 1) tile_a[y][x] = a[row * TILE + x];
    if (TILES == 2) tile_b[y][x] = b[y * n + column];
    if (TILES == 1) __syncwarp();
    if (TILES == 2) __syncthreads();
    float sum = 0;
    for (int k = 0; k < TILE; k++)
        sum += (TILES >= 1 ? tile_a[y][k] : a[row * TILE + k]) * (TILES == 2 ? tile_b[k][x] : b[k * n + column]);
    c[row * n + column] = sum;
}

__global__ void thin_aat(const float *a, const float *, float *c, int n)
{
    int row = blockIdx.y * TILE + threadIdx.y, column = blockIdx.x * TILE + threadIdx.x;
    float sum = 0;
    for (int k = 0; k < TILE; k++) sum += a[row * TILE + k] * a[column * TILE + k];
    c[row * n + column] = sum;
}

template <int PADDING> __global__ void thin_aat_tiled(const float *a, const float *, float *c, int n)
{
    __shared__ float tile[TILE][TILE], turned[TILE][TILE + PADDING];
    int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;
    tile[y][x] = a[row * TILE + x];
    turned[x][y] = a[(blockIdx.x * TILE + y) * TILE + x];
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < TILE; k++) sum += tile[y][k] * turned[k][x];
    c[row * n + column] = sum;
}

static double thin_matmul(long n)
{
    auto kernel = is("AB global")    ? thin_ab<0>
                  : is("AB one")     ? thin_ab<1>
                  : is("AB two")     ? thin_ab<2>
                  : is("AAt global") ? thin_aat
                  : is("AAt tiled")  ? thin_aat_tiled<0>
                                     : thin_aat_tiled<1>;
    float *a = device_array<float>(n * TILE), *b = device_array<float>(n * TILE), *c = device_array<float>(n * n);
    start();
    kernel<<<dim3(n / TILE, n / TILE), dim3(TILE, TILE)>>>(a, b, c, n);
    return 4.0 * (n * n + 2 * n * TILE) / stop_us() / 1e3;
}

// The pointers may alias, so the output is stored on every step.
__global__ void accumulate_in_global(float *a, float *b, float *c, int n, int depth)
{
    int row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= n || column >= n) return;
    c[row * n + column] = 0;
    for (int k = 0; k < depth; k++) c[row * n + column] += a[row * n + k] * b[k * n + column];
}

__global__ void tiled(float *a, float *b, float *c, int n, int depth)
{
    __shared__ float tile_a[TILE][TILE], tile_b[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;
    float sum = 0;
    for (int start = 0; start < depth; start += TILE) {
        tile_a[y][x] = a[row * n + start + x];
        tile_b[y][x] = b[(start + y) * n + column];
        __syncthreads();
        for (int k = 0; k < TILE; k++) sum += tile_a[y][k] * tile_b[k][x];
        __syncthreads();
    }
    c[row * n + column] = sum;
}

static int side;

static double float_us(int depth)
{
    float *a = device_array<float>(side * side), *b = device_array<float>(side * side);
    float *c = device_array<float>(side * side);
    dim3 block(number(0), number(1)), grid(side / block.x, side / block.y);
    start();
    (is("tiled") ? tiled : accumulate_in_global)<<<grid, block>>>(a, b, c, side, depth);
    return stop_us();
}

static double matmul_1024(long n)
{
    side = n;
    return extrapolate_us(float_us, 128, n) / 1e3;
}

__global__ void plain_uint(const unsigned *a, const unsigned *b, unsigned *c, int n, int depth, int)
{
    int row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= n || column >= n) return;
    unsigned sum = 0;
    for (int k = 0; k < depth; k++) sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}

__global__ void tiled_uint(const unsigned *a, const unsigned *b, unsigned *c, int n, int depth, int width)
{
    extern __shared__ unsigned tiles[];
    unsigned *tile_a = tiles, *tile_b = tiles + width * width, sum = 0;
    int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * width + y, column = blockIdx.x * width + x;
    for (int start = 0; start < depth; start += width) {
        tile_a[y * width + x] = row < n && start + x < depth ? a[row * n + start + x] : 0;
        tile_b[y * width + x] = column < n && start + y < depth ? b[(start + y) * n + column] : 0;
        __syncthreads();
        for (int k = 0; k < width; k++) sum += tile_a[y * width + k] * tile_b[k * width + x];
        __syncthreads();
    }
    if (row < n && column < n) c[row * n + column] = sum;
}

static double uint_us(int depth)
{
    unsigned *a = device_array<unsigned>(side * side), *b = device_array<unsigned>(side * side);
    unsigned *c = device_array<unsigned>(side * side);
    dim3 block(16, 16), grid(side / 16, side / 16);
    start();
    (is("tiled") ? tiled_uint : plain_uint)<<<grid, block, is("tiled") ? 2048 : 0>>>(a, b, c, side, depth, 16);
    return stop_us();
}

static double matmul_uint(long n)
{
    side = n;
    return extrapolate_us(uint_us, 128, n) / 1e3;
}

int main(int count, char **words)
{
    static const struct experiment experiments[] = {{"thin_matmul_ab", thin_matmul},
                                                    {"thin_matmul_aat", thin_matmul},
                                                    {"matmul_1024", matmul_1024},
                                                    {"matmul_uint", matmul_uint}};
    return run_experiment(experiments, count, words);
}
