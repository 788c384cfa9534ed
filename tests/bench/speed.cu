// Times the simulator, with all its checkers and the model, beside the same work in scalar C. Each time is the best of
// several rounds, by the host's clock. Every round has a fresh output, so no launch repeats an earlier one.
#include "cuda_check.h"
#include "kernels.cuh"
#include "native.h"

#include <math.h>
#include <string.h>
#include <time.h>

enum { ROUNDS = 5, MOST = 1 << 24 };

static float *in, *out, *device_in, *device_out;
static int *indices, *device_indices;
static const char *only;
static int misses;

static double now_s(void)
{
    timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
}

// `probe` is an element that both must agree on. `target` is the most that the ratio of the times may be.
template <typename Native, typename Launch>
static void compare(const char *name, int n, int probe, double target, Native native, Launch launch)
{
    if (only && !strstr(name, only)) return;

    double native_s = INFINITY, simulated_s = INFINITY;
    float result;
    for (int round = 0; round < ROUNDS; round++) {
        CUDA_CHECK(cudaMalloc(&device_out, MOST * sizeof(float)));
        CUDA_CHECK(cudaMemset(device_out, 0, BINS * sizeof(float)));
        CUDA_CHECK(cudaDeviceSynchronize());

        double start_s = now_s();
        native();
        double middle_s = now_s();
        launch();
        CUDA_CHECK(cudaDeviceSynchronize());
        native_s = fmin(native_s, middle_s - start_s);
        simulated_s = fmin(simulated_s, now_s() - middle_s);

        CUDA_CHECK(cudaMemcpy(&result, device_out + probe, sizeof result, cudaMemcpyDeviceToHost));
        CUDA_CHECK(cudaFree(device_out));
    }

    bool is_right = fabsf(result - out[probe]) <= 1e-4f * out[probe];
    bool is_fast = simulated_s <= target * native_s;
    const char *verdict = is_fast ? "ok" : "MISSED";
    printf("%-28s %9d %9.1f %9.1f %7.1fx  %s (at most %gx)\n", name, n, native_s * 1e3, simulated_s * 1e3,
           simulated_s / native_s, is_right ? verdict : "WRONG", target);
    misses += !is_right || !is_fast;
}

static void time_course_kernels(void)
{
    for (int n = MOST / 16; n <= MOST; n *= 16)
        compare(
            "stencil, radius 15", n, n / 2, 2, [=] { native_stencil(in, in, out, n); },
            [=] { stencil<<<n / THREADS, THREADS>>>(device_in, device_in, device_out, n); });

    int side = 512;
    dim3 tiles(side / TILE, side / TILE), tile(TILE, TILE);
    compare(
        "product, 16x16 tiles", side, side + 1, 5, [=] { native_product(in, in + side * side, out, side); },
        [=] { product<<<tiles, tile>>>(device_in, device_in + side * side, device_out, side); });
    compare(
        "reduction, 8 per thread", MOST, 0, 3.4, [=] { native_sum(in, out, MOST); },
        [=] { sum<8><<<MOST / THREADS / 8, THREADS>>>(device_in, device_out); });
    compare(
        "reduction, 1 per thread", MOST, 0, 20, [=] { native_sum(in, out, MOST); },
        [=] { sum<1><<<MOST / THREADS, THREADS>>>(device_in, device_out); });
}

// Each of these targets, and that of the reduction with 8 per thread, is 2.5 times the speed of the release at 83e2c3b.
static void time_other_kernels(void)
{
    int n = MOST / 4, side = 2048;
    dim3 tiles(side / TILE, side / TILE), tile(TILE, TILE);
    compare(
        "sum by shuffles", n, 0, 35, [=] { native_sum(in, out, n); },
        [=] { sum_by_shuffles<<<n / THREADS, THREADS>>>(device_in, device_out); });
    compare(
        "addition, blocks of 16", n, n / 2, 32, [=] { native_add(in, in + n, out, n); },
        [=] { add<<<n / 16, 16>>>(device_in, device_in + n, device_out, n); });
    compare(
        "blur, 16x16 blocks", side, side + 1, 5.6, [=] { native_blur(in, out, side); },
        [=] { blur<<<tiles, tile>>>(device_in, device_out, side); });
    compare(
        "transpose, 16x16 blocks", side, side + 2, 1.5, [=] { native_transpose(in, out, side); },
        [=] { transpose<<<tiles, tile>>>(device_in, device_out, side); });
    compare(
        "gather", n, n / 2, 8.8, [=] { native_gather(in, indices, out, n); },
        [=] { gather<<<n / THREADS, THREADS>>>(device_in, device_indices, device_out); });
    compare(
        "histogram, global atomics", n, 7, 60, [=] { native_histogram(indices, out, n); },
        [=] { histogram<<<n / THREADS, THREADS>>>(device_indices, device_out); });
}

int main(int argc, char **argv)
{
    only = argc > 1 ? argv[1] : NULL;
    in = (float *)malloc(MOST * sizeof *in);
    out = (float *)calloc(MOST, sizeof *out);
    indices = (int *)malloc(MOST / 4 * sizeof *indices);
    for (int i = 0; i < MOST; i++) in[i] = rand() % 2;
    for (int i = 0; i < MOST / 4; i++) indices[i] = rand() % (MOST / 4);

    CUDA_CHECK(cudaMalloc(&device_in, MOST * sizeof *in));
    CUDA_CHECK(cudaMalloc(&device_indices, MOST / 4 * sizeof *indices));
    CUDA_CHECK(cudaMemcpy(device_in, in, MOST * sizeof *in, cudaMemcpyHostToDevice));
    CUDA_CHECK(cudaMemcpy(device_indices, indices, MOST / 4 * sizeof *indices, cudaMemcpyHostToDevice));

    printf("%-28s %9s %9s %9s %8s\n", "workload", "n", "native ms", "sim ms", "ratio");
    time_course_kernels();
    time_other_kernels();

    CUDA_CHECK(cudaFree(device_in));
    CUDA_CHECK(cudaFree(device_indices));
    return misses != 0;
}
