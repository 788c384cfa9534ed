// The one device and its one context, which the runtime shares and which is always current.
#include "driver.h"

static char context;

cudaError_t send_for_driver(const char *call, struct request request, uint64_t *value)
{
    struct exchange details = {.call = call, .is_for_driver = true};
    cudaError_t error = exchange(request, &details);
    if (value)
        *value = details.values[0];
    return error;
}

// A program that merely finds this library on its path, such as one that a simulated program starts, has no GPU.
cudaError_t cuInit(unsigned flags)
{
    return is_connected() ? cudaSuccess : cudaErrorNoDevice;
}

cudaError_t cuDriverGetVersion(int *version)
{
    return cudaDriverGetVersion(version);
}

cudaError_t cuGetErrorString(cudaError_t error, const char **words)
{
    *words = cudaGetErrorString(error);
    return cudaSuccess;
}

cudaError_t cuDeviceGetCount(int *count)
{
    *count = is_connected();
    return cuInit(0);
}

cudaError_t cuDeviceGet(int *device, int number)
{
    *device = 0;
    return number ? cudaErrorInvalidDevice : cuInit(0);
}

cudaError_t cuDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device)
{
    uint64_t answer = 0;
    cudaError_t error = cudaErrorInvalidDevice;
    if (device == 0)
        error = DRIVE(&answer, DO_GET_ATTRIBUTE, .which = attribute);

    *value = (int)answer;
    return error;
}

cudaError_t cuDeviceGetName(char *name, int bytes, int device)
{
    if (device)
        return cudaErrorInvalidDevice;

    struct cudaDeviceProp properties;
    cudaError_t error = cudaGetDeviceProperties(&properties, 0);
    if (!error)
        snprintf(name, MAX(bytes, 0), "%s", properties.name);
    return error;
}

cudaError_t cuDeviceTotalMem_v2(size_t *bytes, int device)
{
    return device ? cudaErrorInvalidDevice : cudaMemGetInfo(NULL, bytes);
}

cudaError_t cuCtxGetCurrent(void **current)
{
    *current = &context;
    return cudaSuccess;
}

// libgomp knows by this error that it is inside a callback.
cudaError_t cuCtxGetDevice(int *device)
{
    *device = 0;
    return is_in_call() ? cudaErrorNotPermitted : cudaSuccess;
}

cudaError_t cuCtxSynchronize(void)
{
    return DRIVE(NULL, DO_WAIT_FOR_DEVICE);
}
