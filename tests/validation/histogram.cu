// Histograms, with atomics in global and in shared memory.
#include "harness.h"

enum { BYTE_BINS = 256, WORD_BINS = 512, THREADS = 512, BLOCKS_PER_SM = 32 };
#define EACH_INDEX(i, n)                                                                                               \
    for (size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x; i < (n); i += (size_t)gridDim.x * blockDim.x)

__device__ unsigned scramble(unsigned x)
{
    x = (x ^ x >> 16) * 0x7feb352d;
    x = (x ^ x >> 15) * 0x846ca68b;
    return x ^ x >> 16;
}

// On the same grid as the histogram, so that the blocks that are sampled fill what they will read.
__global__ void fill(unsigned char *bytes, size_t n, bool is_wide)
{
    EACH_INDEX(i, n)
    {
        if (is_wide)
            ((uint4 *)bytes)[i] =
                make_uint4(scramble(4 * i), scramble(4 * i + 1), scramble(4 * i + 2), scramble(4 * i + 3));
        else
            bytes[i] = scramble(i);
    }
}

__global__ void bytes_in_global(const unsigned char *bytes, size_t n, int *bins)
{
    EACH_INDEX(i, n) atomicAdd(&bins[bytes[i]], 1);
}

template <bool IS_WIDE> __global__ void bytes_in_shared(const unsigned char *bytes, size_t n, int *bins)
{
    __shared__ int own[BYTE_BINS];
    for (int bin = threadIdx.x; bin < BYTE_BINS; bin += blockDim.x) own[bin] = 0;
    __syncthreads();
    EACH_INDEX(i, n)
    {
        if (IS_WIDE) {
            uint4 wide = ((const uint4 *)bytes)[i];
            unsigned words[4] = {wide.x, wide.y, wide.z, wide.w};
            for (int byte = 0; byte < 16; byte++) atomicAdd(&own[words[byte / 4] >> byte % 4 * 8 & 255], 1);
        } else {
            atomicAdd(&own[bytes[i]], 1);
        }
    }
    __syncthreads();
    for (int bin = threadIdx.x; bin < BYTE_BINS; bin += blockDim.x)
        if (own[bin]) atomicAdd(&bins[bin], own[bin]);
}

static int uniform_blocks(void)
{
    return BLOCKS_PER_SM * attribute(cudaDevAttrMultiProcessorCount);
}

static double uniform_us(int trips)
{
    size_t loads = (size_t)trips * uniform_blocks() * THREADS;
    unsigned char *bytes = device_array<unsigned char>(loads * 16);
    int *bins = device_array<int>(BYTE_BINS);
    auto kernel = is("global") ? bytes_in_global : is("wide") ? bytes_in_shared<true> : bytes_in_shared<false>;
    fill<<<uniform_blocks(), THREADS>>>(bytes, loads, is("wide"));
    start();
    kernel<<<uniform_blocks(), THREADS>>>(bytes, loads, bins);
    return stop_us();
}

static double histogram_uniform(long n)
{
    double trips = (double)n / (is("wide") ? 16 : 1) / uniform_blocks() / THREADS;
    if (is("wide")) return uniform_us((int)trips) / 1e3; // 31 trips, 0.1% short
    return extrapolate_us(uniform_us, is("global") ? 4 : 48, trips) / 1e3;
}

__global__ void words_in_global(const unsigned *words, unsigned n, unsigned *bins)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) atomicAdd(&bins[words[i]], 1);
}

__global__ void words_in_shared(const unsigned *words, unsigned n, unsigned *bins)
{
    __shared__ unsigned own[WORD_BINS];
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    for (unsigned bin = threadIdx.x; bin < WORD_BINS; bin += blockDim.x) own[bin] = 0;
    __syncthreads();
    if (i < n) atomicAdd(&own[words[i]], 1);
    __syncthreads();
    for (unsigned bin = threadIdx.x; bin < WORD_BINS; bin += blockDim.x) atomicAdd(&bins[bin], own[bin]);
}

static double histogram_one_bin(long n)
{
    unsigned *words = device_array<unsigned>(n), *bins = device_array<unsigned>(WORD_BINS);
    start();
    (is("global") ? words_in_global : words_in_shared)<<<n / number(0), number(0)>>>(words, n, bins);
    return stop_us() / 1e3;
}

int main(int count, char **words)
{
    static const struct experiment experiments[] = {{"histogram_uniform", histogram_uniform},
                                                    {"histogram_one_bin", histogram_one_bin}};
    return run_experiment(experiments, count, words);
}
