// Microbenchmarks of one SM's pipes, and the roofline.
#include "harness.h"

enum { LONG_RUN = 1 << 20 }; // trips, so that the launch does not count

__global__ void reread(const float *data, float *out, int stride, int zero, int trips)
{
    const float *mine = data + threadIdx.x % 64 * stride;
    float sum = 0;
#pragma unroll 1
    for (int trip = 0; trip < trips; trip++, mine += zero)
        for (int i = 0; i < 32; i += 8) sum += mine[i] * mine[i + 4];
    if (sum == 7) *out = sum;
}

static double reread_us(int trips)
{
    float *data = device_array<float>(4096);
    start();
    reread<<<1, 1024>>>(data, data, number(0), 0, trips);
    return stop_us();
}

static double l1_stride(long)
{
    return 1024.0 * 8 * sizeof(float) * LONG_RUN / cycles(extrapolate_us(reread_us, 128, LONG_RUN));
}

// Each trip advances every chain by STEPS.
template <typename T, int CHAINS, int STEPS> __global__ void chains(T *out, T factor, int trips)
{
    T values[CHAINS], sum = 0;
    for (int chain = 0; chain < CHAINS; chain++) values[chain] = threadIdx.x + chain;
#pragma unroll 1
    for (int trip = 0; trip < trips; trip++) {
#pragma unroll
        for (int step = 0; step < STEPS * CHAINS; step++) values[step % CHAINS] = values[step % CHAINS] * factor + 1;
    }
    for (int chain = 0; chain < CHAINS; chain++) sum += values[chain];
    out[threadIdx.x] = sum;
}

static double unrolled_us(int trips)
{
    double *out = device_array<double>(1024);
    auto kernel = number(1) == 1   ? chains<double, 1, 128>
                  : number(1) == 2 ? chains<double, 2, 64>
                                   : chains<double, 4, 32>;
    start();
    kernel<<<1, 32 * number(0)>>>(out, 0.5, trips);
    return stop_us();
}

static double ilp_dfma(long)
{
    return cycles(extrapolate_us(unrolled_us, 64, LONG_RUN)) / (128.0 * LONG_RUN * number(0));
}

static double rolled_us(int trips)
{
    void (*kernels[])(float *, float, int) = {chains<float, 1, 1>, chains<float, 2, 1>,  chains<float, 4, 1>,
                                              chains<float, 8, 1>, chains<float, 16, 1>, chains<float, 32, 1>};
    float *out = device_array<float>(32);
    start();
    kernels[__builtin_ctz(number(0))]<<<1, 32>>>(out, 0.5f, trips);
    return stop_us();
}

static double ilp_rolled_loop(long)
{
    return cycles(extrapolate_us(rolled_us, 1024, LONG_RUN)) / ((double)LONG_RUN * number(0));
}

enum { ROOF_BLOCKS = 864, ROOF_THREADS = 256 };

template <int FMAS>
__global__ void roof(const float *__restrict__ a, const float *__restrict__ b, float *out, int pairs)
{
    int first = blockIdx.x * ROOF_THREADS * pairs + threadIdx.x;
    float sum = 0;
#pragma unroll 1
    for (int i = first; i < first + pairs * ROOF_THREADS; i += 2 * ROOF_THREADS) {
        float a0 = a[i], b0 = b[i], a1 = a[i + ROOF_THREADS], b1 = b[i + ROOF_THREADS], v0 = a0 - b0, v1 = a1 - b1;
#pragma unroll
        for (int step = 0; step < FMAS; step++) v0 = v0 * a0 - b0, v1 = v1 * a1 - b1;
        sum += v0 + v1;
    }
    out[blockIdx.x * ROOF_THREADS + threadIdx.x] = sum;
}

static double roof_us(int pairs)
{
    static const struct {
        int fmas;
        decltype(&roof<0>) kernel;
    } kernels[] = {{0, roof<0>},   {4, roof<4>},   {24, roof<24>},   {40, roof<40>},
                   {56, roof<56>}, {96, roof<96>}, {160, roof<160>}, {512, roof<512>}};
    int which = 0, threads = ROOF_BLOCKS * ROOF_THREADS;
    while (kernels[which].fmas != number(0)) which++;
    float *a = device_array<float>(threads * pairs), *b = device_array<float>(threads * pairs);
    float *out = device_array<float>(threads);
    start();
    kernels[which].kernel<<<ROOF_BLOCKS, ROOF_THREADS>>>(a, b, out, pairs);
    return stop_us();
}

static double roofline(long pairs)
{
    double flops = (2.0 + 2 * number(0)) * pairs * ROOF_BLOCKS * ROOF_THREADS;
    return flops / extrapolate_us(roof_us, number(0) > 100 ? 4 : 12, pairs) / 1e3;
}

int main(int count, char **words)
{
    static const struct experiment experiments[] = {
        {"l1_stride", l1_stride}, {"ilp_dfma", ilp_dfma}, {"ilp_rolled_loop", ilp_rolled_loop}, {"roofline", roofline}};
    return run_experiment(experiments, count, words);
}
