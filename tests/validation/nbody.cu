// Gravity between all pairs of bodies. A block stages 256 of them at a time in shared memory.
#include "harness.h"

enum { THREADS = 256 };

template <typename T> struct __align__(16) body
{
    T x, y, z, mass;
};

// The published program is compiled with -ftz=true.
__device__ float inverse_root(float square)
{
    asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(square));
    return square;
}

__device__ double inverse_root(double square)
{
    return rsqrt(square);
}

template <typename T>
__global__ void attract(const body<T> *__restrict__ bodies, body<T> *__restrict__ pulls, T softening, int tiles)
{
    __shared__ body<T> tile[THREADS];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    body<T> mine = bodies[i], pull = {};
    for (int first = 0; first < tiles * blockDim.x; first += blockDim.x) {
        tile[threadIdx.x] = bodies[first + threadIdx.x];
        __syncthreads();
#pragma unroll 128
        for (unsigned j = 0; j < blockDim.x; j++) {
            body<T> other = tile[j];
            T x = other.x - mine.x, y = other.y - mine.y, z = other.z - mine.z;
            T nearness = inverse_root(x * x + y * y + z * z + softening);
            T strength = other.mass * (nearness * nearness * nearness);
            pull.x += x * strength, pull.y += y * strength, pull.z += z * strength;
        }
        __syncthreads();
    }
    pulls[i] = pull;
}

static int body_count;

template <typename T> static double step_us(int tiles)
{
    body<T> *bodies = device_array<body<T>>(body_count), *pulls = device_array<body<T>>(body_count);
    start();
    attract<T><<<body_count / THREADS, THREADS>>>(bodies, pulls, 0.01, tiles);
    return stop_us();
}

// Milliseconds for ten steps.
static double nbody(long n)
{
    body_count = n;
    return 10 * extrapolate_us(is("float") ? step_us<float> : step_us<double>, 1, n / THREADS) / 1e3;
}

int main(int count, char **words)
{
    static const struct experiment experiments[] = {{"nbody", nbody}};
    return run_experiment(experiments, count, words);
}
