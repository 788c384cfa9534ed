// Kernels that pass once over large arrays.
#include "harness.h"

template <typename T> __global__ void add(const T *x, const T *y, T *z, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) z[i] = x[i] + y[i];
}

template <typename T> static double add_ms(long n)
{
    T *x = device_array<T>(n), *y = device_array<T>(n), *z = device_array<T>(n);
    start();
    add<<<blocks_for(n, 128), 128>>>(x, y, z, n);
    return stop_us() / 1e3;
}

static double vector_add(long n)
{
    return is("float") ? add_ms<float>(n) : add_ms<double>(n);
}

__global__ void axpy_single(const double *x, double *y, int n, double a, int offset)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x + offset;
    if (i < n) y[i] += a * x[i];
}

__global__ void axpy_grid_stride(const double *x, double *y, int n, double a)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) y[i] += a * x[i];
}

__global__ void axpy_chunks(const double *x, double *y, int n, double a)
{
    int each = n / (gridDim.x * blockDim.x), first = (blockIdx.x * blockDim.x + threadIdx.x) * each;
    for (int i = first; i < first + each; i++)
        if (i < n) y[i] += a * x[i];
}

static double axpy(long n)
{
    double *x = device_array<double>(n), *y = device_array<double>(n);
    start();
    if (is("grid stride"))
        axpy_grid_stride<<<1024, 256>>>(x, y, n, 2);
    else if (is("chunk"))
        axpy_chunks<<<1024, 256>>>(x, y, n, 2);
    else
        axpy_single<<<blocks_for(n, 256), 256>>>(x, y, n, 2, number(0));
    return stop_us();
}

__global__ void copy_shifted(float *out, const float *in, int offset)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x + offset;
    out[i] = in[i];
}

static double offset_copy(long n)
{
    float *in = device_array<float>(n + 32), *out = device_array<float>(n + 32);
    start();
    copy_shifted<<<n / 256, 256>>>(out, in, number(0));
    return 8.0 * n / stop_us() / 1e3;
}

__global__ void add_to_structures(const double3 *in, double3 *out, int n, double constant)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    double3 value = in[i];
    out[i] = make_double3(value.x + constant, value.y + constant, value.z + constant);
}

__global__ void add_to_doubles(const double *in, double *out, int n, double constant)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = in[i] + constant;
}

static double struct_access(long n)
{
    double *in = device_array<double>(n), *out = device_array<double>(n);
    start();
    if (is("double3"))
        add_to_structures<<<n / 3 / 256, 256>>>((double3 *)in, (double3 *)out, n / 3, 10);
    else
        add_to_doubles<<<n / 256, 256>>>(in, out, n, 10);
    return stop_us();
}

__global__ void weigh_by_branch(const float *x, const float *y, float *z)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i % 2 == 0)
        z[i] = 2 * x[i] + 3 * y[i];
    else
        z[i] = 3 * x[i] + 2 * y[i];
}

__global__ void weigh_by_arithmetic(const float *x, const float *y, float *z)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x, odd = i % 2;
    z[i] = (2 + odd) * x[i] + (3 - odd) * y[i];
}

static double divergence_small(long n)
{
    float *x = device_array<float>(n), *y = device_array<float>(n), *z = device_array<float>(n);
    start();
    (is("branch free") ? weigh_by_arithmetic : weigh_by_branch)<<<n / 256, 256>>>(x, y, z);
    return stop_us();
}

enum stream_kind { INIT, READ, SCALE, TRIAD, THREE_POINT, FIVE_POINT };

template <int KIND>
__global__ void stream(double *a, const double *__restrict__ b, const double *__restrict__ c,
                       const double *__restrict__ d, size_t n)
{
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x, halo = KIND > TRIAD ? KIND - TRIAD : 0;
    if (i + halo >= n || i + 1 <= halo) return;
    if (KIND == INIT) a[i] = 0.5;
    if (KIND == READ && b[i] == 7) a[i] = 1;
    if (KIND == SCALE) a[i] = 1.5 * b[i];
    if (KIND == TRIAD) a[i] = b[i] * c[i] + d[i];
    if (KIND == THREE_POINT) a[i] = 0.5 * b[i - 1] - b[i] + 0.5 * b[i + 1];
    if (KIND == FIVE_POINT) a[i] = 0.25 * b[i - 2] + 0.25 * b[i - 1] - b[i] + 0.25 * b[i + 1] + 0.25 * b[i + 2];
}

// "scale 2x256" is two blocks of 256 threads on each SM; unused shared memory keeps a third out.
static double occupancy_stream(long n)
{
    static const struct {
        const char *name;
        decltype(&stream<INIT>) kernel;
        int bytes;
    } kinds[] = {{"init", stream<INIT>, 8},    {"read", stream<READ>, 8},          {"scale", stream<SCALE>, 16},
                 {"triad", stream<TRIAD>, 32}, {"three", stream<THREE_POINT>, 16}, {"five", stream<FIVE_POINT>, 16}};
    int kind = 0, threads = number(1);
    while (!is(kinds[kind].name)) kind++;
    int shared_bytes = attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor) / (number(0) + 1) + 1024;
    CUDA_CHECK(cudaFuncSetAttribute(kinds[kind].kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes));
    double *arrays[4];
    for (int i = 0; i < 4; i++) arrays[i] = device_array<double>(n);
    start();
    kinds[kind].kernel<<<blocks_for(n, threads), threads, shared_bytes>>>(arrays[0], arrays[1], arrays[2], arrays[3],
                                                                          n);
    return (double)kinds[kind].bytes * n / stop_us() / 1e3;
}

int main(int count, char **words)
{
    static const struct experiment experiments[] = {{"vector_add", vector_add},
                                                    {"axpy_offset", axpy},
                                                    {"axpy_layout", axpy},
                                                    {"offset_copy", offset_copy},
                                                    {"ncu_struct_access", struct_access},
                                                    {"divergence_small", divergence_small},
                                                    {"occupancy_stream", occupancy_stream}};
    return run_experiment(experiments, count, words);
}
