// Convolutions and image filters.
#include "harness.h"

__constant__ float constant_weights[64];
enum source { IN_GLOBAL, IN_CONSTANT, IN_SHARED };

// The clamp is against doubles, as it was published.
template <int SOURCE> __global__ void convolve(const float *in, const float *weights, float *out, int n, int taps)
{
    extern __shared__ float tile[];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t, radius = taps / 2, width = blockDim.x;
    if (SOURCE == IN_SHARED) {
        if (t >= width - radius) tile[t - (width - radius)] = i < width ? 0 : in[i - width];
        tile[radius + t] = in[i];
        if (t < radius) tile[radius + width + t] = i + width >= n ? 0 : in[i + width];
        __syncthreads();
    }
    float sum = 0;
    for (int tap = 0; tap < taps; tap++) {
        int from = i - radius + tap;
        if (SOURCE == IN_SHARED)
            sum += tile[t + tap] * constant_weights[tap];
        else if (from >= 0 && from < n)
            sum += in[from] * (SOURCE == IN_GLOBAL ? weights[tap] : constant_weights[tap]);
    }
    out[i] = min(max(sum, 0.0), 1.0);
}

static double conv_1d(long n)
{
    float *in = device_array<float>(n), *out = device_array<float>(n), *weights = device_array<float>(16);
    auto kernel = is("global") ? convolve<IN_GLOBAL> : is("constant") ? convolve<IN_CONSTANT> : convolve<IN_SHARED>;
    start();
    kernel<<<n / 512, 512, is("shared") ? (512 + number(0)) * sizeof(float) : 0>>>(in, weights, out, n, number(0));
    return stop_us() / 1e3;
}

__device__ int clamp_index(int i, int n)
{
    return min(max(i, 0), n - 1);
}

__device__ unsigned char to_byte(float sum)
{
    return min(255u, (unsigned)(sum + 0.5f));
}

template <int SOURCE>
__global__ void blur(const unsigned char *__restrict__ in, const float *__restrict__ weights, unsigned char *out, int n)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= n || y >= n) return;
    int columns[3] = {max(x - 1, 0), x, min(x + 1, n - 1)}, rows[3] = {max(y - 1, 0), y, min(y + 1, n - 1)};
    float sum = 0;
    for (int tap = 0; tap < 9; tap++)
        sum += (SOURCE == IN_GLOBAL ? weights[tap] : constant_weights[tap]) * in[rows[tap / 3] * n + columns[tap % 3]];
    out[y * n + x] = to_byte(sum);
}

// A block owns 64 x 16 pixels, and a thread four that are side by side.
__global__ void blur_by_fours(const unsigned char *__restrict__ in, const float *, unsigned char *out, int n)
{
    __shared__ unsigned char tile[18][66];
    int left = blockIdx.x * 64, top = blockIdx.y * 16, x = 4 * threadIdx.x, y = threadIdx.y;
    for (int pass = 0; pass < (y < 2 ? 2 : 1); pass++) {
        int row = pass ? y * 17 : y + 1;
        const unsigned char *line = in + clamp_index(top + row - 1, n) * n;
        uchar4 four = *(const uchar4 *)&line[left + x];
        tile[row][x + 1] = four.x, tile[row][x + 2] = four.y, tile[row][x + 3] = four.z, tile[row][x + 4] = four.w;
        if (x < 8) tile[row][x / 4 * 65] = line[clamp_index(left - 1 + x / 4 * 65, n)];
    }
    __syncthreads();
    float sums[4] = {};
    for (int pixel = 0; pixel < 4; pixel++)
        for (int tap = 0; tap < 9; tap++) sums[pixel] += constant_weights[tap] * tile[y + tap / 3][x + pixel + tap % 3];
    *(uchar4 *)&out[(top + y) * n + left + x] =
        make_uchar4(to_byte(sums[0]), to_byte(sums[1]), to_byte(sums[2]), to_byte(sums[3]));
}

// Milliseconds for 10,000 launches in a row, the host's calls included.
static double blur_3x3(long n)
{
    enum { LAUNCHES = 10 };
    unsigned char *in = device_array<unsigned char>(n * n), *out = device_array<unsigned char>(n * n);
    float *weights = device_array<float>(9);
    auto kernel = is("global") ? blur<IN_GLOBAL> : is("constant") ? blur<IN_CONSTANT> : blur_by_fours;
    start_idle();
    for (int i = 0; i < LAUNCHES; i++)
        kernel<<<dim3(n / (is("shared") ? 64 : 16), n / 16), dim3(16, 16)>>>(in, weights, out, n);
    return stop_us() / LAUNCHES * 10;
}

template <typename T> __global__ void sobel(const uchar4 *in, uchar4 *out, int n)
{
    const T across[9] = {-1, 0, 1, -2, 0, 2, -1, 0, 1}, down[9] = {1, 2, 1, 0, 0, 0, -1, -2, -1};
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    T sum_x = 0, sum_y = 0;
    for (int tap = 0; tap < 9; tap++) {
        int column = x + tap % 3 - 1, row = y + tap / 3 - 1;
        T pixel = column >= 0 && column < n && row >= 0 && row < n ? in[row * n + column].x : 0;
        sum_x += pixel * across[tap];
        sum_y += pixel * down[tap];
    }
    sum_x /= 9, sum_y /= 9;
    if (sum_x > 24 || sum_y > 24) out[y * n + x] = make_uchar4(0, 255, 255, 255);
}

static double ncu_sobel(long n)
{
    uchar4 *in = device_array<uchar4>(n * n), *out = device_array<uchar4>(n * n);
    start();
    (is("double") ? sobel<double> : sobel<float>)<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(in, out, n);
    return stop_us();
}

// The channels are a loop, as they were published, though there is only one. A tile has a thread for each input.
template <int SOURCE>
__global__ void convolve_2d(float *in, float *weights, float *out, int n, int rows, int columns, int channels)
{
    extern __shared__ float tile[];
    int width = blockDim.x - (SOURCE == IN_SHARED ? columns - 1 : 0);
    int height = blockDim.y - (SOURCE == IN_SHARED ? rows - 1 : 0), tx = threadIdx.x, ty = threadIdx.y;
    int x = blockIdx.x * width + tx, y = blockIdx.y * height + ty, left = x - columns / 2, top = y - rows / 2;
    if (SOURCE != IN_SHARED && (x >= n || y >= n)) return;
    for (int channel = 0; channel < channels; channel++) {
        if (SOURCE == IN_SHARED) {
            bool is_inside = top >= 0 && top < n && left >= 0 && left < n;
            tile[ty * blockDim.x + tx] = is_inside ? in[(top * n + left) * channels + channel] : 0;
            __syncthreads();
        }
        if (SOURCE != IN_SHARED || (tx < width && ty < height && x < n && y < n)) {
            float sum = 0;
            for (int i = 0; i < rows; i++) {
                for (int j = 0; j < columns; j++) {
                    if (SOURCE == IN_SHARED)
                        sum += tile[(ty + i) * blockDim.x + tx + j] * constant_weights[i * columns + j];
                    else if (top + i >= 0 && top + i < n && left + j >= 0 && left + j < n)
                        sum += in[((top + i) * n + left + j) * channels + channel] *
                               (SOURCE == IN_GLOBAL ? weights : constant_weights)[i * columns + j];
                }
            }
            out[(y * n + x) * channels + channel] = min(max(sum, 0.0), 1.0);
        }
        if (SOURCE == IN_SHARED) __syncthreads();
    }
}

static double conv_2d(long n)
{
    float *in = device_array<float>(n * n), *out = device_array<float>(n * n), *weights = device_array<float>(64);
    auto kernel = is("global")     ? convolve_2d<IN_GLOBAL>
                  : is("constant") ? convolve_2d<IN_CONSTANT>
                                   : convolve_2d<IN_SHARED>;
    int taps = number(0), blocks = blocks_for(n, is("shared") ? 17 - taps : 16);
    start();
    kernel<<<dim3(blocks, blocks), dim3(16, 16), is("shared") ? 1024 : 0>>>(in, weights, out, n, taps, taps, 1);
    return stop_us() / 1e3;
}

// The mean of six neighbours in a cube. A thread has one point, or a whole column of them.
template <typename T, bool BY_COLUMN> __global__ void relax(const T *__restrict__ in, T *__restrict__ out, int n)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    int first = BY_COLUMN ? 1 : blockIdx.z * blockDim.z + threadIdx.z, last = BY_COLUMN ? n - 2 : first;
    if (x < 1 || y < 1 || first < 1 || x > n - 2 || y > n - 2 || first > n - 2) return;
    for (int z = first; z <= last; z++) {
        int i = (z * n + y) * n + x;
        out[i] = (in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n]) * T(1.0 / 6);
    }
}

template <typename T> static double relax_us(long n)
{
    T *in = device_array<T>(n * n * n), *out = device_array<T>(n * n * n);
    bool by_column = is("columns");
    start();
    (by_column ? relax<T, true> : relax<T, false>)<<<dim3(n / 32, n / 16, by_column ? 1 : n), dim3(32, 16)>>>(in, out,
                                                                                                              n);
    return stop_us();
}

static double stencil_3d(long n)
{
    return strstr(variant, "floats") ? relax_us<float>(n) : relax_us<double>(n);
}

int main(int count, char **words)
{
    static const struct experiment experiments[] = {{"conv_1d_5", conv_1d}, {"conv_1d_11", conv_1d},
                                                    {"blur_3x3", blur_3x3}, {"ncu_sobel", ncu_sobel},
                                                    {"conv_2d", conv_2d},   {"stencil_3d", stencil_3d}};
    return run_experiment(experiments, count, words);
}
