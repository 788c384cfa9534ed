// Launches that repeat. The first loop would take many minutes if each were run; the others must all be run.
#include <assert.h>
#include <stdio.h>

enum { COUNT = 1 << 22, THREADS = 256 };

__global__ void twice(const int *in, int *out)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    out[i] = 2 * in[i];
}

__global__ void increment(int *cell)
{
    *cell += 1;
}

__global__ void copy(const int *from, int *to)
{
    *to = *from;
}

static int first_of(const int *device)
{
    int value;
    cudaMemcpy(&value, device, sizeof value, cudaMemcpyDeviceToHost);
    return value;
}

int main(void)
{
    int *in, *out, *managed;
    cudaMalloc(&in, COUNT * sizeof *in);
    cudaMalloc(&out, COUNT * sizeof *out);
    cudaMallocManaged(&managed, sizeof *managed);
    cudaMemset(in, 0, COUNT * sizeof *in);

    for (int i = 0; i < 20000; i++) twice<<<COUNT / THREADS, THREADS>>>(in, out);
    assert(first_of(out) == 0);

    // The input is changed by another kernel, by a copy, and by the host.
    for (int round = 1; round <= 4; round++) {
        increment<<<1, 1>>>(in);
        for (int i = 0; i < 4; i++) copy<<<1, 1>>>(in, out);
        assert(first_of(out) == round);
    }
    for (int round = 1; round <= 4; round++) {
        cudaMemcpy(in, &round, sizeof round, cudaMemcpyHostToDevice);
        for (int i = 0; i < 4; i++) copy<<<1, 1>>>(in, out);
        assert(first_of(out) == round);
    }
    for (int round = 1; round <= 4; round++) {
        *managed = round;
        for (int i = 0; i < 4; i++) copy<<<1, 1>>>(managed, out);
        assert(first_of(out) == round);
    }

    cudaFree(in);
    cudaFree(out);
    cudaFree(managed);
    puts("ok");
}
