// Long divergent paths: each is a chain of 1,000 FMAs with constants of its own.
#include "harness.h"

template <int PATH> __device__ float follow(float value)
{
    for (int step = 0; step < 1000; step++) value = value * (1.1f + PATH) + (0.5f + PATH);
    return value;
}

// clang-format off
#define ONE(path) case path: value = follow<path>(value); break;
#define FOUR(path) ONE(path) ONE(path + 1) ONE(path + 2) ONE(path + 3)
#define SIXTEEN(path) FOUR(path) FOUR(path + 4) FOUR(path + 8) FOUR(path + 12)
// clang-format on

template <int PATHS> __global__ void branch(float *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float value = i;
    switch (threadIdx.x % PATHS) {
        SIXTEEN(0)
        SIXTEEN(16)
    }
    out[i] = value;
}

static double divergence_long(long n)
{
    float *out = device_array<float>(n);
    start();
    (number(0) == 1 ? branch<1> : branch<32>)<<<n / 256, 256>>>(out, n);
    return stop_us();
}

int main(int count, char **words)
{
    static const struct experiment experiments[] = {{"divergence_long", divergence_long}};
    return run_experiment(experiments, count, words);
}
