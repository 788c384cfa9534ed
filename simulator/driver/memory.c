// Device memory and copies. libgomp looks up the allocation behind a pointer before each copy and each free.
#include "driver.h"

struct range {
    uint64_t address;
    uint64_t bytes;
};

static LIST(struct range) ranges;

void remember_range(uint64_t address, uint64_t bytes)
{
    lock_link();
    PUSH(&ranges, {.address = address, .bytes = bytes});
    unlock_link();
}

// The allocation that holds an address, or an empty range. With `forgets`, it is also taken off the list.
static struct range find_range(uint64_t address, bool forgets)
{
    struct range found = {0};
    lock_link();
    EACH (range, &ranges) {
        if (address - range->address >= range->bytes)
            continue;

        found = *range;
        if (forgets) {
            *range = *LAST(&ranges);
            ranges.count--;
        }
        break;
    }
    unlock_link();
    return found;
}

cudaError_t cuMemGetAddressRange_v2(uint64_t *start, size_t *bytes, uint64_t address)
{
    if (is_in_call())
        return cudaErrorNotPermitted;

    struct range range = find_range(address, false);
    if (start)
        *start = range.address;
    if (bytes)
        *bytes = range.bytes;
    return range.bytes ? cudaSuccess : cudaErrorSymbolNotFound;
}

cudaError_t cuMemAlloc_v2(uint64_t *address, size_t bytes)
{
    cudaError_t error = DRIVE(address, DO_ALLOCATE, .which = DEVICE_MEMORY, .bytes = bytes);
    if (!error)
        remember_range(*address, bytes);
    return error;
}

cudaError_t cuMemFree_v2(uint64_t address)
{
    cudaError_t error = DRIVE(NULL, DO_FREE, .which = DEVICE_MEMORY, .address = address);
    if (!error)
        find_range(address, true);
    return error;
}

cudaError_t cuMemGetInfo_v2(size_t *free_bytes, size_t *total_bytes)
{
    return cudaMemGetInfo(free_bytes, total_bytes);
}

#define COPY(kind, is_async, queue, target, source, size)                                                              \
    DRIVE(NULL, DO_COPY, .which = (kind), .value = (is_async), .stream = stream_handle(queue), .to.address = (target), \
          .from.address = (source), .extent = {.width = (size), .height = 1, .depth = 1})

cudaError_t cuMemcpyHtoD_v2(uint64_t to, const void *from, size_t bytes)
{
    return COPY(cudaMemcpyHostToDevice, false, NULL, to, as_number(from), bytes);
}

cudaError_t cuMemcpyDtoH_v2(void *to, uint64_t from, size_t bytes)
{
    return COPY(cudaMemcpyDeviceToHost, false, NULL, as_number(to), from, bytes);
}

cudaError_t cuMemcpyHtoDAsync_v2(uint64_t to, const void *from, size_t bytes, cudaStream_t stream)
{
    return COPY(cudaMemcpyHostToDevice, true, stream, to, as_number(from), bytes);
}

cudaError_t cuMemcpyDtoHAsync_v2(void *to, uint64_t from, size_t bytes, cudaStream_t stream)
{
    return COPY(cudaMemcpyDeviceToHost, true, stream, as_number(to), from, bytes);
}

cudaError_t cuMemcpyDtoDAsync_v2(uint64_t to, uint64_t from, size_t bytes, cudaStream_t stream)
{
    return COPY(cudaMemcpyDeviceToDevice, true, stream, to, from, bytes);
}
