// The kernel that ./grade --doctor launches. The status is 3 if there is no GPU at all.
// With --hardware it prints what tells one card from another of a similar name, for make check-gpu.
#include "cuda_check.h"

#include <dlfcn.h>
#include <string.h>
extern "C" {
#include "probe.h"
}

__global__ void answer(int *out)
{
    out[threadIdx.x] = 42 + threadIdx.x;
}

static int attribute(enum cudaDeviceAttr which)
{
    int value = 0;
    CUDA_CHECK(cudaDeviceGetAttribute(&value, which, 0));
    return value;
}

// The compute capability, the number of SMs, the memory bus in bits, and the memory clock in MHz.
static void print_hardware(void)
{
    printf("%d.%d ", attribute(cudaDevAttrComputeCapabilityMajor), attribute(cudaDevAttrComputeCapabilityMinor));
    printf("%d ", attribute(cudaDevAttrMultiProcessorCount));
    printf("%d ", attribute(cudaDevAttrGlobalMemoryBusWidth));
    printf("%d\n", attribute(cudaDevAttrMemoryClockRate) / 1000);
}

int main(int count, char **words)
{
    struct gpu gpu = find_gpu();
    if (!gpu.is_usable && !dlsym(RTLD_DEFAULT, "simgpu_open_lab_range")) {
        puts(gpu.problem);
        return gpu.is_present ? 1 : 3;
    }

    if (count == 2 && strcmp(words[1], "--hardware") == 0) {
        print_hardware();
        return 0;
    }

    int *out, value = 0;
    CUDA_CHECK(cudaMalloc(&out, sizeof value));
    answer<<<1, 1>>>(out);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaMemcpy(&value, out, sizeof value, cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(out));
    puts(value == 42 ? gpu.name : "it gave a wrong answer");
    return value != 42;
}
