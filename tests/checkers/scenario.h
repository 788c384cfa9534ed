// One program holds many small scenarios, so that it is compiled once. A comment "// SCENARIO KIND: words" marks each
// line where a scenario must give a finding, or a note if the kind is `note`. A scenario with no such comment
// must give no finding, and exit with 0.
#pragma once
#include "cuda_check.h"

#include <assert.h>
#include <string.h>

static struct scenario {
    const char *name;
    void (*run)(void);
} scenarios[100];
static int scenario_count;

#define SCENARIO(name) \
    static void name(void); \
    static struct scenario name##_entry = scenarios[scenario_count++] = {#name, name}; \
    static void name(void)

static void *arrays[32];
static int array_count;

// Device memory that is cleared, and freed at the end.
template <typename T = int> static T *zeros(size_t count)
{
    cudaMalloc(&arrays[array_count], count * sizeof(T));
    cudaMemset(arrays[array_count], 0, count * sizeof(T));
    cudaDeviceSynchronize();
    return (T *)arrays[array_count++];
}

template <typename T> static T fetch(const T *device)
{
    T value;
    CUDA_CHECK(cudaMemcpy(&value, device, sizeof value, cudaMemcpyDeviceToHost));
    return value;
}

int main(int argc, char **argv)
{
    for (int i = 0; i < scenario_count; i++) {
        if (argc < 2) puts(scenarios[i].name);
        else if (strcmp(argv[1], scenarios[i].name) == 0) scenarios[i].run();
    }
    while (array_count) cudaFree(arrays[--array_count]);
    return 0;
}
