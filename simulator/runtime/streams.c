// Streams and events. The device keeps their state; the program holds only their handles, which are numbers.
#include "runtime.h"

// cudaStreamPerThread stands for a stream of the calling thread's own, which is created at its first use.
uint64_t stream_handle(cudaStream_t stream)
{
    static _Thread_local cudaStream_t own;
    if (stream != cudaStreamPerThread)
        return as_number(stream); // NOLINT(performance-no-int-to-ptr): NVIDIA's macro

    if (!own)
        cudaStreamCreate(&own);
    return as_number(own);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags)
{
    NEED(stream);
    uint64_t handle;
    cudaError_t error = ASK(&handle, DO_CREATE_STREAM, .value = flags);
    *stream = as_pointer(handle);
    return error;
}

cudaError_t cudaStreamCreate(cudaStream_t *stream)
{
    return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority)
{
    return cudaStreamCreateWithFlags(stream, flags);
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest)
{
    if (least)
        *least = 0;
    if (greatest)
        *greatest = 0;
    return cudaSuccess;
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int *priority)
{
    NEED(priority);
    *priority = 0;
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
    return SEND(DO_DESTROY_STREAM, .stream = as_number(stream));
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    return SEND(DO_WAIT_FOR_STREAM, .stream = stream_handle(stream));
}

cudaError_t cudaStreamQuery(cudaStream_t stream)
{
    return SEND(DO_WAIT_FOR_STREAM, .stream = stream_handle(stream), .value = true);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags)
{
    return SEND(DO_STREAM_WAIT_EVENT, .stream = stream_handle(stream), .handle = as_number(event));
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *status)
{
    NEED(status);
    *status = cudaStreamCaptureStatusNone;
    return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags)
{
    NEED(event);
    uint64_t handle;
    cudaError_t error = ASK(&handle, DO_CREATE_EVENT, .value = flags);
    *event = as_pointer(handle);
    return error;
}

cudaError_t cudaEventCreate(cudaEvent_t *event)
{
    return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    return SEND(DO_DESTROY_EVENT, .handle = as_number(event));
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
    return SEND(DO_RECORD_EVENT, .handle = as_number(event), .stream = stream_handle(stream));
}

cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
    return SEND(DO_WAIT_FOR_EVENT, .handle = as_number(event));
}

cudaError_t cudaEventQuery(cudaEvent_t event)
{
    return SEND(DO_WAIT_FOR_EVENT, .handle = as_number(event), .value = true);
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t stop)
{
    NEED(milliseconds);
    uint64_t nanoseconds;
    cudaError_t error = ASK(&nanoseconds, DO_GET_ELAPSED, .handle = as_number(start), .address = as_number(stop));
    if (!error)
        *milliseconds = (float)((double)(int64_t)nanoseconds / 1e6);
    return error;
}
