// How wide an access is, and how far apart those of neighbouring threads lie.
#include "harness.h"

template <typename T, int COUNT, int ALIGNMENT = sizeof(T)> struct __align__(ALIGNMENT) record
{
    T fields[COUNT];
};

template <typename T> __global__ void copy_records(T *out, T *in, int n)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) out[i] = in[i];
}

template <typename T> static double copy_records_ms(long bytes)
{
    T *in = device_array<T>(bytes / sizeof(T)), *out = device_array<T>(bytes / sizeof(T));
    start();
    copy_records<<<64, 256>>>(out, in, bytes / sizeof(T));
    return stop_us() / 1e3;
}

// "3x4 bytes" is a record of three fields, each of which needs a load of its own.
static double aligned_types(long bytes)
{
    return (is("1x1 ")   ? copy_records_ms<unsigned char>
            : is("1x2 ") ? copy_records_ms<unsigned short>
            : is("4x1 ") ? copy_records_ms<record<unsigned char, 4>>
            : is("1x4 ") ? copy_records_ms<unsigned>
            : is("3x4 ") ? copy_records_ms<record<unsigned, 3>>
            : is("1x16") ? copy_records_ms<record<unsigned, 4, 16>>
                         : copy_records_ms<record<unsigned, 8, 16>>)(bytes);
}

template <typename T> __global__ void copy_elements(T *__restrict__ out, const T *__restrict__ in, size_t n)
{
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) out[i] = in[i];
}

template <typename T> static double copy_elements_ms(long n)
{
    T *in = device_array<T>(n), *out = device_array<T>(n);
    start();
    copy_elements<<<n / 1024, 1024>>>(out, in, n);
    return stop_us() / 1e3;
}

static double copy_width(long n)
{
    double (*copies[])(long) = {copy_elements_ms<char>, copy_elements_ms<short>, copy_elements_ms<int>,
                                copy_elements_ms<long>};
    return copies[__builtin_ctz(number(0))](n);
}

enum order { IN_TURN, STRIDED, LISTED };

template <int ORDER> __global__ void double_up(float *out, float *in, int *places, size_t n, int stride)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    size_t place = ORDER == IN_TURN ? i : ORDER == STRIDED ? (size_t)i * stride % n : places[i];
    out[place] = 2 * in[place];
}

// The start of a shuffle of 2^26 places, which is as much as a sample reads. Each step can be undone, so none repeats.
static int *shuffled_places(long n)
{
    enum { COUNT = 1 << 21 };
    static int host[COUNT];
    for (unsigned i = 0; i < COUNT; i++) {
        unsigned place = i;
        for (int round = 0; round < 3; round++) place = (place ^ place >> 13) * 0x9e3779b1u % n;
        host[i] = place;
    }
    int *places = device_array<int>(n);
    CUDA_CHECK(cudaMemcpy(places, host, sizeof host, cudaMemcpyHostToDevice));
    return places;
}

static double stride_sweep(long n)
{
    float *in = device_array<float>(n), *out = device_array<float>(n);
    int *places = is("random") ? shuffled_places(n) : NULL;
    auto kernel = places ? double_up<LISTED> : number(0) > 1 ? double_up<STRIDED> : double_up<IN_TURN>;
    start();
    kernel<<<n / 256, 256>>>(out, in, places, n, number(0));
    return stop_us();
}

template <bool IS_COALESCED> __global__ void add_matrices(float *a, float *b, float *sum, int n)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    int i = IS_COALESCED ? y * n + x : x * n + y;
    if (x < n && y < n) sum[i] = a[i] + b[i];
}

static double matrix_add(long n)
{
    float *a = device_array<float>(n * n), *b = device_array<float>(n * n), *sum = device_array<float>(n * n);
    start();
    (is("rows") ? add_matrices<true> : add_matrices<false>)<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(a, b, sum, n);
    return stop_us() / 1e3;
}

__global__ void to_grey(unsigned char *colours, unsigned char *greys, int n)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, i = y * n + x;
    if (x < n && y < n) greys[i] = 0.21f * colours[3 * i] + 0.71f * colours[3 * i + 1] + 0.07f * colours[3 * i + 2];
}

static double greyscale(long n)
{
    unsigned char *colours = device_array<unsigned char>(3 * n * n), *greys = device_array<unsigned char>(n * n);
    start();
    to_grey<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(colours, greys, n);
    return stop_us() / 1e3;
}

int main(int count, char **words)
{
    static const struct experiment experiments[] = {{"aligned_types", aligned_types},
                                                    {"copy_width", copy_width},
                                                    {"stride_sweep", stride_sweep},
                                                    {"matrix_add", matrix_add},
                                                    {"greyscale", greyscale}};
    return run_experiment(experiments, count, words);
}
