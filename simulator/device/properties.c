// What the simulated card says about itself, through cudaGetDeviceProperties and cudaDeviceGetAttribute.
#include "internal.h"

#include <cuda_runtime_api.h>

static struct cudaDeviceProp properties_of(const struct device *device)
{
    const struct card *card = &device->model.card;
    size_t shared_bytes = (size_t)card->shared_kib << 10;
    struct cudaDeviceProp properties = {
        .totalGlobalMem = device->options.memory_limit_bytes,
        .sharedMemPerBlock = DEFAULT_SHARED_LIMIT_BYTES,
        .regsPerBlock = 65536,
        .warpSize = LANES,
        .memPitch = INT32_MAX,
        .maxThreadsPerBlock = THREAD_LIMIT,
        .maxThreadsDim = {1024, 1024, 64},
        .maxGridSize = {INT32_MAX, 65535, 65535},
        .totalConstMem = 65536,
        .major = card->major,
        .minor = card->minor,
        .textureAlignment = 512,
        .texturePitchAlignment = 32,
        .multiProcessorCount = card->sm_count,
        .canMapHostMemory = 1,
        .concurrentKernels = 1,
        .cooperativeLaunch = 1,
        .asyncEngineCount = card->copy_engines,
        .unifiedAddressing = 1,
        .memoryBusWidth = card->bus_bits,
        .l2CacheSize = (int)(card->l2_mib * (1 << 20)),
        .maxThreadsPerMultiProcessor = card->threads_per_sm,
        .streamPrioritiesSupported = 1,
        .globalL1CacheSupported = 1,
        .localL1CacheSupported = 1,
        .sharedMemPerMultiprocessor = shared_bytes,
        .regsPerMultiprocessor = 65536,
        .managedMemory = 1,
        .concurrentManagedAccess = 1,
        .computePreemptionSupported = 1,
        .canUseHostPointerForRegisteredMem = 1,
        .sharedMemPerBlockOptin = shared_bytes - reserved_shared_bytes(card),
        .maxBlocksPerMultiProcessor = card->blocks_per_sm,
        .reservedSharedMemPerBlock = reserved_shared_bytes(card),
        .hostRegisterSupported = 1,
#if CUDART_VERSION < 13000
        .clockRate = card->clock_mhz * 1000,
        .memoryClockRate = card->memory_mhz * 1000,
        .deviceOverlap = 1,
#endif
    };
    snprintf(properties.name, sizeof properties.name, "Simulated %s", card->name);
    return properties;
}

cudaError_t do_get_properties(struct device *device, const struct request *request)
{
    static _Thread_local struct cudaDeviceProp properties;
    properties = properties_of(device);

    device->reply = (struct reply){.kind = DONE, .payload_bytes = sizeof properties, .values = {free_bytes(device)}};

    device->reply_payload = &properties;
    return cudaSuccess;
}

cudaError_t do_get_attribute(struct device *device, const struct request *request)
{
    const struct card *card = &device->model.card;
    struct cudaDeviceProp properties = properties_of(device);

    // Every feature that is not listed is absent, and so reads as 0.
    const size_t values[cudaDevAttrMax] = {
        [cudaDevAttrMaxThreadsPerBlock] = properties.maxThreadsPerBlock,
        [cudaDevAttrMaxBlockDimX] = properties.maxThreadsDim[0],
        [cudaDevAttrMaxBlockDimY] = properties.maxThreadsDim[1],
        [cudaDevAttrMaxBlockDimZ] = properties.maxThreadsDim[2],
        [cudaDevAttrMaxGridDimX] = properties.maxGridSize[0],
        [cudaDevAttrMaxGridDimY] = properties.maxGridSize[1],
        [cudaDevAttrMaxGridDimZ] = properties.maxGridSize[2],
        [cudaDevAttrMaxSharedMemoryPerBlock] = properties.sharedMemPerBlock,
        [cudaDevAttrTotalConstantMemory] = properties.totalConstMem,
        [cudaDevAttrWarpSize] = LANES,
        [cudaDevAttrMaxPitch] = properties.memPitch,
        [cudaDevAttrMaxRegistersPerBlock] = properties.regsPerBlock,
        [cudaDevAttrClockRate] = card->clock_mhz * 1000L,
        [cudaDevAttrTextureAlignment] = properties.textureAlignment,
        [cudaDevAttrTexturePitchAlignment] = properties.texturePitchAlignment,
        [cudaDevAttrGpuOverlap] = 1,
        [cudaDevAttrMultiProcessorCount] = card->sm_count,
        [cudaDevAttrCanMapHostMemory] = 1,
        [cudaDevAttrConcurrentKernels] = 1,
        [cudaDevAttrCooperativeLaunch] = 1,
        [cudaDevAttrMemoryClockRate] = card->memory_mhz * 1000L,
        [cudaDevAttrGlobalMemoryBusWidth] = card->bus_bits,
        [cudaDevAttrL2CacheSize] = properties.l2CacheSize,
        [cudaDevAttrMaxThreadsPerMultiProcessor] = card->threads_per_sm,
        [cudaDevAttrAsyncEngineCount] = card->copy_engines,
        [cudaDevAttrUnifiedAddressing] = 1,
        [cudaDevAttrComputeCapabilityMajor] = card->major,
        [cudaDevAttrComputeCapabilityMinor] = card->minor,
        [cudaDevAttrStreamPrioritiesSupported] = 1,
        [cudaDevAttrGlobalL1CacheSupported] = 1,
        [cudaDevAttrLocalL1CacheSupported] = 1,
        [cudaDevAttrMaxSharedMemoryPerMultiprocessor] = properties.sharedMemPerMultiprocessor,
        [cudaDevAttrMaxRegistersPerMultiprocessor] = properties.regsPerMultiprocessor,
        [cudaDevAttrManagedMemory] = 1,
        [cudaDevAttrSingleToDoublePrecisionPerfRatio] = card->fp32_lanes / card->fp64_lanes,
        [cudaDevAttrConcurrentManagedAccess] = 1,
        [cudaDevAttrComputePreemptionSupported] = 1,
        [cudaDevAttrCanUseHostPointerForRegisteredMem] = 1,
        [cudaDevAttrHostRegisterSupported] = 1,
        [cudaDevAttrMaxSharedMemoryPerBlockOptin] = properties.sharedMemPerBlockOptin,
        [cudaDevAttrMaxBlocksPerMultiprocessor] = card->blocks_per_sm,
        [cudaDevAttrReservedSharedMemoryPerBlock] = properties.reservedSharedMemPerBlock,
    };

    if (request->which <= 0 || request->which >= cudaDevAttrMax)
        return fail(device, cudaErrorInvalidValue, "there is no attribute %ld.", request->which);

    device->reply.values[0] = values[request->which];
    return cudaSuccess;
}
