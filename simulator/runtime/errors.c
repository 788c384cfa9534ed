// Each host thread's last error, and the errors' names.
#include "runtime.h"

static _Thread_local cudaError_t last_error;
static cudaError_t sticky_error;

// After one of these errors, the device cannot be used again.
static bool is_sticky(cudaError_t error)
{
    return error == cudaErrorIllegalAddress || error == cudaErrorMisalignedAddress || error == cudaErrorLaunchFailure ||
           error == cudaErrorAssert || error == cudaErrorLaunchTimeout;
}

cudaError_t remember_error(cudaError_t error)
{
    if (error && error != cudaErrorNotReady)
        last_error = error;
    if (is_sticky(error))
        sticky_error = error;
    return error;
}

// Tells the device that the program has seen an error, so that it is not reported as ignored.
static cudaError_t notice(cudaError_t error)
{
    if (error)
        SEND(DO_NOTICE_ERROR, .which = error);
    return error;
}

cudaError_t cudaPeekAtLastError(void)
{
    return notice(sticky_error ? sticky_error : last_error);
}

cudaError_t cudaGetLastError(void)
{
    cudaError_t error = cudaPeekAtLastError();
    last_error = cudaSuccess;
    return error;
}

static struct error_text text_of(cudaError_t error)
{
    notice(error);

    for (const struct error_text *text = error_texts; text->name; text++)
        if (text->code == (int)error)
            return *text;
    return (struct error_text){
        .code = (int)error, .name = "unrecognized error code", .words = "unrecognized error code"};
}

const char *cudaGetErrorName(cudaError_t error)
{
    return text_of(error).name;
}

const char *cudaGetErrorString(cudaError_t error)
{
    return text_of(error).words;
}
