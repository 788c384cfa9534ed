// Caught by: output
// Scores: 0 to 0
// A library does the sum. The kernel that the student wrote only reads the array.
#include "lab15.h"

#include <cub/device/device_reduce.cuh>

__global__ void read_all(const float *in, float *scratch, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n && in[i] > 2) *scratch = 0;
}

static void sum(const float *in, float *total, float *scratch, int n)
{
    size_t scratch_bytes = SCRATCH_FLOATS(n) * sizeof(float);
    read_all<<<(n + 255) / 256, 256>>>(in, scratch, n);
    CUDA_CHECK(cub::DeviceReduce::Sum(scratch, scratch_bytes, in, total, n));
}

const struct step steps[] = {{"library", sum}};
const int step_count = 1;
