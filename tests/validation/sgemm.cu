// The SGEMM ladder: C = alpha A B + beta C. Rows are n floats long, and the sum stops at `depth`.
#include "harness.h"

#define ARGUMENTS const float *a, const float *b, float *c, int n, int depth, float alpha, float beta

template <bool IS_COALESCED> __global__ void plain(ARGUMENTS)
{
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    int row = blockIdx.x * 32 + (IS_COALESCED ? warp : lane), column = blockIdx.y * 32 + (IS_COALESCED ? lane : warp);
    if (row >= n || column >= n) return;
    float sum = 0;
    for (int k = 0; k < depth; k++) sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = alpha * sum + beta * c[row * n + column];
}

// A block owns SIDE x SIDE outputs and a thread ROWS x COLUMNS of them; the tiles are STEP deep.
template <int SIDE, int STEP, int ROWS, int COLUMNS> __global__ void tiled(ARGUMENTS)
{
    const int THREADS = SIDE * SIDE / (ROWS * COLUMNS);
    __shared__ float tile_a[SIDE * STEP], tile_b[STEP * SIDE];
    unsigned t = threadIdx.x, row = t / (SIDE / COLUMNS) * ROWS, column = t % (SIDE / COLUMNS) * COLUMNS;
    a += blockIdx.y * SIDE * n, b += blockIdx.x * SIDE, c += blockIdx.y * SIDE * n + blockIdx.x * SIDE;
    float sums[ROWS][COLUMNS] = {};
    for (int start = 0; start < depth; start += STEP, a += STEP, b += STEP * n) {
        for (int i = 0; i < SIDE * STEP; i += THREADS) tile_a[i + t] = a[(i / STEP + t / STEP) * n + t % STEP];
        for (int i = 0; i < SIDE * STEP; i += THREADS) tile_b[i + t] = b[(i / SIDE + t / SIDE) * n + t % SIDE];
        __syncthreads();
        for (int k = 0; k < STEP; k++)
            for (int i = 0; i < ROWS; i++)
                for (int j = 0; j < COLUMNS; j++)
                    sums[i][j] += tile_a[(row + i) * STEP + k] * tile_b[k * SIDE + column + j];
        __syncthreads();
    }
    for (int i = 0; i < ROWS; i++) {
        for (int j = 0; j < COLUMNS; j++) {
            float *out = &c[(row + i) * n + column + j];
            *out = alpha * sums[i][j] + beta * *out;
        }
    }
}

// 128 x 128 outputs a block, with 16-byte loads and A's tile transposed. A thread owns 8 rows of PIECES runs of four
// columns: side by side, or with warp tiles 16 columns apart in its warp's 64 x 64.
template <int STEP, int PIECES, bool HAS_WARP_TILES> __global__ void __launch_bounds__(512 / PIECES) wide(ARGUMENTS)
{
    const int SIDE = 128, THREADS = 512 / PIECES, GAP = HAS_WARP_TILES ? 16 : 4;
    __shared__ __align__(16) float tile_a[STEP * SIDE], tile_b[STEP * SIDE];
    unsigned t = threadIdx.x, row = HAS_WARP_TILES ? t / 64 * 64 + t % 32 / 4 * 8 : t / 16 * 8;
    unsigned column = HAS_WARP_TILES ? t / 32 % 2 * 64 + t % 4 * 4 : t % 16 * 8;
    a += blockIdx.y * SIDE * n, b += blockIdx.x * SIDE, c += blockIdx.y * SIDE * n + blockIdx.x * SIDE;
    float sums[8][PIECES * 4] = {};
    for (int start = 0; start < depth; start += STEP, a += STEP, b += STEP * n) {
        for (int i = 0; i < SIDE * STEP; i += 4 * THREADS) {
            unsigned from = i / STEP + 4 * t / STEP, k = 4 * t % STEP;
            float4 four = *(const float4 *)&a[from * n + k];
            float *to = &tile_a[k * SIDE + from];
            to[0] = four.x, to[SIDE] = four.y, to[2 * SIDE] = four.z, to[3 * SIDE] = four.w;
        }
        for (int i = 0; i < SIDE * STEP; i += 4 * THREADS)
            *(float4 *)&tile_b[i + 4 * t] = *(const float4 *)&b[(i / SIDE + 4 * t / SIDE) * n + 4 * t % SIDE];
        __syncthreads();
#pragma unroll
        for (int k = 0; k < STEP; k++)
            for (int i = 0; i < 8; i++)
                for (int j = 0; j < PIECES * 4; j++)
                    sums[i][j] += tile_a[k * SIDE + row + i] * tile_b[k * SIDE + column + j / 4 * GAP + j % 4];
        __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < 8; i++) {
        for (int piece = 0; piece < PIECES; piece++) {
            float4 *out = (float4 *)&c[(row + i) * n + column + piece * GAP], old = *out;
            const float *sum = &sums[i][piece * 4];
            *out = make_float4(alpha * sum[0] + beta * old.x, alpha * sum[1] + beta * old.y,
                               alpha * sum[2] + beta * old.z, alpha * sum[3] + beta * old.w);
        }
    }
}

static int side;

static double sgemm_us(int depth)
{
    static const struct {
        const char *name;
        void (*kernel)(ARGUMENTS);
        int side, threads;
    } kernels[] = {{"uncoalesced", plain<false>, 32, 1024},        {"coalesced", plain<true>, 32, 1024},
                   {"tiled", tiled<32, 32, 1, 1>, 32, 1024},       {"8 outputs", tiled<64, 8, 8, 1>, 64, 512},
                   {"8x8 outputs", tiled<128, 8, 8, 8>, 128, 256}, {"8x8 vectorised", wide<8, 2, false>, 128, 256},
                   {"warp tiled", wide<16, 4, true>, 128, 128}};
    int which = 0;
    while (!is(kernels[which].name)) which++;
    float *a = device_array<float>(side * side), *b = device_array<float>(side * side);
    float *c = device_array<float>(side * side);
    dim3 grid(side / kernels[which].side, side / kernels[which].side);
    start();
    kernels[which].kernel<<<grid, kernels[which].threads>>>(a, b, c, side, depth, 0.5f, 3);
    return stop_us();
}

static double sgemm(long n)
{
    side = n;
    return 2.0 * n * n * n / extrapolate_us(sgemm_us, 128, n) / 1e3;
}

// The ladder's first three steps again, with square blocks, 64-bit indices and checks at the edges.
template <int STEP> __global__ void square(const float *a, const float *b, float *c, size_t n, size_t depth)
{
    __shared__ float tile_a[32][32], tile_b[32][32];
    size_t x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    size_t row = STEP == 0 ? x : y, column = STEP == 0 ? y : x;
    float sum = 0;
    if (STEP < 2 && row < n && column < n)
        for (size_t k = 0; k < depth; k++) sum += a[row * n + k] * b[k * n + column];
    for (size_t start = 0; STEP == 2 && start < depth; start += 32) {
        size_t across = start + threadIdx.x, down = start + threadIdx.y;
        tile_a[threadIdx.y][threadIdx.x] = row < n && across < depth ? a[row * n + across] : 0;
        tile_b[threadIdx.y][threadIdx.x] = down < depth && column < n ? b[down * n + column] : 0;
        __syncthreads();
        for (int k = 0; k < 32; k++) sum += tile_a[threadIdx.y][k] * tile_b[k][threadIdx.x];
        __syncthreads();
    }
    if (row < n && column < n) c[row * n + column] = 0.5f * sum + 3 * c[row * n + column];
}

static double square_us(int depth)
{
    float *a = device_array<float>(side * side), *b = device_array<float>(side * side);
    float *c = device_array<float>(side * side);
    auto kernel = is("uncoalesced") ? square<0> : is("coalesced") ? square<1> : square<2>;
    start();
    kernel<<<dim3(side / 32, side / 32), dim3(32, 32)>>>(a, b, c, side, depth);
    return stop_us();
}

static double sgemm_mao(long n)
{
    side = n;
    return 2.0 * n * n * n / extrapolate_us(square_us, 128, n) / 1e3;
}

int main(int count, char **words)
{
    static const struct experiment experiments[] = {{"sgemm_boehm", sgemm}, {"sgemm_mao", sgemm_mao}};
    return run_experiment(experiments, count, words);
}
