// The stand-in for NVIDIA's libcublas, which ships no PTX for the simulator to run. docs/cublas.md says what it covers.
#pragma once
#include "kernels.h"

#include <cublas_v2.h>

struct cublasContext {
    struct cublasContext *next; // of those that are alive
    cudaStream_t stream;
    cublasPointerMode_t pointer_mode;
    cublasMath_t math_mode;
    void *workspace; // where a reduction leaves a result that is bound for the host
};

// handles.c. Each of the first two notes the reason for its status, with the caller's line.
cublasStatus_t reject(const char *call, cublasStatus_t status, const char *form, ...)
    __attribute__((format(printf, 3, 4)));
cublasStatus_t check_handle(const char *call, cublasHandle_t handle);
bool is_device_only(const void *pointer);
_Noreturn void refuse_cublas(const char *what);

// Returns at once if a step fails.
#define TRY(step)                                                                                                      \
    do {                                                                                                               \
        cublasStatus_t status_ = (step);                                                                               \
        if (status_ != CUBLAS_STATUS_SUCCESS)                                                                          \
            return status_;                                                                                            \
    } while (0)
