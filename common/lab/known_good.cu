// A kernel that is known to be right. The grader builds it as it builds an answer, and runs it before it marks anyone
// on a real GPU. If this fails, the fault is the machine's.
#include "cuda_check.h"

enum { THREADS = 64 };

static __global__ void square(int *values)
{
    values[threadIdx.x] = threadIdx.x * threadIdx.x;
}

int main(void)
{
    int values[THREADS];
    int *device_values;
    CUDA_CHECK(cudaMalloc(&device_values, sizeof values));

    square<<<1, THREADS>>>(device_values);
    CUDA_CHECK(cudaGetLastError());

    CUDA_CHECK(cudaMemcpy(values, device_values, sizeof values, cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(device_values));

    for (int i = 0; i < THREADS; i++) {
        if (values[i] == i * i) continue;

        fprintf(stderr, "it gave %d for the square of %d\n", values[i], i);
        return 1;
    }
    return 0;
}
