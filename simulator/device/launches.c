// What a driver does with a kernel before it runs: checks a launch, and answers questions about it.
#include "internal.h"

#define LAUNCH_CALL_US 4.0
enum { REGISTERS_PER_BLOCK = 65536 };

struct occupancy occupancy_for(const struct device *device, const struct kernel *kernel, uint64_t threads,
                               uint64_t dynamic_bytes)
{
    const struct function *function = kernel->function;
    return occupancy_of(
        &device->model.card,
        (struct block_needs){(int)MIN(threads, INT16_MAX), function->machine.registers, function->shared_bytes,
                             MIN(dynamic_bytes, INT32_MAX),
                             kernel->carveout_percent < 0 ? device->carveout_percent : kernel->carveout_percent});
}

uint64_t resident_blocks(const struct device *device, const struct kernel *kernel, const struct request *launch)
{
    return (uint64_t)occupancy_for(device, kernel, volume(launch->block), launch->bytes).blocks_per_sm *
           device->model.card.sm_count;
}

static uint32_t thread_limit(const struct function *function)
{
    uint32_t warps = REGISTERS_PER_BLOCK / 4 / round_up((uint64_t)MAX(function->machine.registers, 1) * LANES, 256) * 4;
    return MIN(function->max_threads ? function->max_threads : THREAD_LIMIT, MIN(warps * LANES, THREAD_LIMIT));
}

static cudaError_t check_configuration(struct device *device, const struct request *request,
                                       const struct kernel *kernel)
{
    const uint32_t *grid = request->grid, *block = request->block;
    const struct function *function = kernel->function;
    if (!grid[0] || !grid[1] || !grid[2] || grid[0] > INT32_MAX || grid[1] > 65535 || grid[2] > 65535)
        return fail(device, cudaErrorInvalidConfiguration,
                    "a grid of %u x %u x %u blocks is not allowed. Each side needs at least 1 "
                    "block (round a division up), and y and z at most 65535.",
                    grid[0], grid[1], grid[2]);
    if (block[0] > THREAD_LIMIT || block[1] > THREAD_LIMIT || block[2] > 64 || volume(block) - 1 >= THREAD_LIMIT)
        return fail(device, cudaErrorInvalidConfiguration,
                    "a block of %u x %u x %u threads is not allowed. A block has 1 to 1024 "
                    "threads in all, at most 64 of them along z; the order is <<<blocks, threads>>>.",
                    block[0], block[1], block[2]);
    if (function->max_threads && volume(block) > function->max_threads)
        return fail(device, cudaErrorInvalidValue,
                    "the block has %lu threads, and the kernel's __launch_bounds__ allow %u.", volume(block),
                    function->max_threads);
    if (request->bytes > kernel->dynamic_shared_limit_bytes)
        return fail(device, cudaErrorInvalidValue,
                    "it asks for %lu bytes of dynamic shared memory, and this kernel may have %lu. "
                    "cudaFuncSetAttribute can raise the limit.",
                    request->bytes, kernel->dynamic_shared_limit_bytes);
    if (!occupancy_for(device, kernel, volume(block), request->bytes).blocks_per_sm)
        return fail(device, cudaErrorLaunchOutOfResources,
                    "a block of %lu threads with %d registers each does not fit on an SM. Use at most %u threads.",
                    volume(block), function->machine.registers, thread_limit(function));

    uint64_t resident = resident_blocks(device, kernel, request);
    if (request->value && volume(grid) > resident)
        return fail(device, cudaErrorCooperativeLaunchTooLarge,
                    "all the blocks of a cooperative launch must fit on the card at once. It has %lu, and %lu fit. "
                    "cudaOccupancyMaxActiveBlocksPerMultiprocessor says how many fit on each SM.",
                    volume(grid), resident);

    return request->payload_bytes == function->parameter_bytes ? cudaSuccess : cudaErrorInvalidValue;
}

// Whether a kernel's loads or stores, by their `origins`, may reach an allocation.
bool may_reach(const struct device *device, const struct pending *pending, uint64_t origins,
               const struct region *region)
{
    if (origins & THROUGH_ANYTHING || (origins & THROUGH_VARIABLE && region->variable))
        return true;

    for (size_t word = 0; word < MIN(pending->request.payload_bytes / 8, 62); word++) {
        if (!(origins >> word & 1))
            continue;

        uint64_t pointer;
        memcpy(&pointer, pending->payload + 8 * word, sizeof pointer);
        bool is_near = pointer - region->address + PAGE_BYTES <= region->bytes + 2ul * PAGE_BYTES;
        if (is_near || (!region->is_hosts && allocation_near(device, pointer) == (const struct allocation *)region))
            return true;
    }
    return false;
}

cudaError_t do_launch(struct device *device, const struct request *request)
{
    const struct kernel *kernel = find_kernel(device, request->handle);
    struct stream *stream = kernel ? find_stream(device, request->stream) : NULL;
    if (!stream)
        return kernel ? cudaErrorInvalidResourceHandle : cudaErrorInvalidDeviceFunction;
    cudaError_t error = check_configuration(device, request, kernel);
    if (error)
        return error;
    struct operation *operation = enqueue(device, stream, KERNEL, LAUNCH_CALL_US);
    struct pending *pending = operation->pending;
    operation->task.engine = COMPUTE;
    operation->task.is_known = false;
    pending->kernel = *kernel;
    pending->payload = duplicate(device->payload, request->payload_bytes);
    remark_on_launch(device, operation, stream);

    EACH (allocation, &device->on_host) {
        const struct region *region = &(*allocation)->region;
        bool may_store = may_reach(device, pending, kernel->function->stored_through, region);
        if (!(*allocation)->is_freed &&
            (may_store || may_reach(device, pending, kernel->function->loaded_through, region)))
            guard_range(device, operation, *allocation,
                        (struct range){region->address, region->address + region->bytes}, !may_store);
    }
    return cudaSuccess;
}

cudaError_t do_get_kernel_attributes(struct device *device, const struct request *request)
{
    static _Thread_local struct cudaFuncAttributes attributes;
    const struct kernel *kernel = find_kernel(device, request->handle);
    if (!kernel)
        return cudaErrorInvalidDeviceFunction;
    const struct function *function = kernel->function;
    attributes = (struct cudaFuncAttributes){.sharedSizeBytes = function->shared_bytes,
                                             .localSizeBytes = function->machine.stack_bytes,
                                             .maxThreadsPerBlock = (int)thread_limit(function),
                                             .numRegs = function->machine.registers,
                                             .ptxVersion = function->module->architecture,
                                             .binaryVersion = device->model.card.major * 10 + device->model.card.minor,
                                             .maxDynamicSharedSizeBytes = (int)kernel->dynamic_shared_limit_bytes,
                                             .preferredShmemCarveout = kernel->carveout_percent};
    device->reply.payload_bytes = sizeof attributes;
    device->reply_payload = &attributes;
    return cudaSuccess;
}

cudaError_t do_set_kernel_attribute(struct device *device, const struct request *request)
{
    const struct card *card = &device->model.card;
    struct kernel *kernel = request->handle ? find_kernel(device, request->handle) : NULL;
    if (request->handle && !kernel)
        return cudaErrorInvalidDeviceFunction;
    if (request->which == cudaFuncAttributePreferredSharedMemoryCarveout) {
        if (request->value < -1 || request->value > 100)
            return fail(device, cudaErrorInvalidValue, "a carve-out is a percentage, or -1.");
        *(kernel ? &kernel->carveout_percent : &device->carveout_percent) = (int)request->value;
    } else if (request->which == cudaFuncAttributeMaxDynamicSharedMemorySize && kernel) {
        int64_t most = (card->shared_kib << 10) - reserved_shared_bytes(card) - (int64_t)kernel->function->shared_bytes;
        if (request->value < 0 || request->value > most)
            return fail(device, cudaErrorInvalidValue,
                        "on the %s this kernel may have at most %ld bytes of dynamic shared memory.", card->name, most);
        kernel->dynamic_shared_limit_bytes = request->value;
    } else {
        refuse(device, "the function attribute %ld", request->which);
    }
    return cudaSuccess;
}

cudaError_t do_get_occupancy(struct device *device, const struct request *request)
{
    const struct kernel *kernel = find_kernel(device, request->handle);
    if (!kernel)
        return cudaErrorInvalidDeviceFunction;
    if (request->value <= 0)
        return fail(device, cudaErrorInvalidValue, "a block needs at least one thread.");
    if (request->value <= thread_limit(kernel->function) && request->bytes <= kernel->dynamic_shared_limit_bytes)
        device->reply.values[0] = occupancy_for(device, kernel, request->value, request->bytes).blocks_per_sm;
    return cudaSuccess;
}

cudaError_t do_set_stack(struct device *device, const struct request *request)
{
    enum { LARGEST_STACK_BYTES = 512 << 10 };
    if (request->bytes > LARGEST_STACK_BYTES)
        return fail(device, cudaErrorInvalidValue, "a thread's stack is at most 512 KiB.");

    // The kernels that are already queued have the old limit.
    wait_for_device(device);
    device->stack_limit = request->bytes;
    device->memory_version++;
    return cudaSuccess;
}
