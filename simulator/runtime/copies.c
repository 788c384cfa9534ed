// Every form of copy and fill. The device knows only one form: slices of rows, with a pitch from each row to the next.
// A plain copy is a single row.
#include "runtime.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are initialisers
#define COPY(kind, is_async, queue, ...)                                                                               \
    SEND(DO_COPY, .which = (kind), .value = (is_async), .stream = stream_handle(queue), __VA_ARGS__)
#define FILL(byte, is_async, queue, ...)                                                                               \
    SEND(DO_FILL, .which = (byte), .value = (is_async), .stream = stream_handle(queue), __VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)

static struct extent one_row(size_t bytes)
{
    return (struct extent){.width = bytes, .height = 1, .depth = 1};
}

static struct extent one_slice(size_t width, size_t height)
{
    return (struct extent){.width = width, .height = height, .depth = 1};
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind)
{
    return COPY(kind, false, NULL, .to.address = as_number(to), .from.address = as_number(from),
                .extent = one_row(bytes));
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind, cudaStream_t stream)
{
    return COPY(kind, true, stream, .to.address = as_number(to), .from.address = as_number(from),
                .extent = one_row(bytes));
}

cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height,
                         enum cudaMemcpyKind kind)
{
    return COPY(kind, false, NULL, .to = {.address = as_number(to), .pitch = to_pitch},
                .from = {.address = as_number(from), .pitch = from_pitch}, .extent = one_slice(width, height));
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                              size_t height, enum cudaMemcpyKind kind, cudaStream_t stream)
{
    return COPY(kind, true, stream, .to = {.address = as_number(to), .pitch = to_pitch},
                .from = {.address = as_number(from), .pitch = from_pitch}, .extent = one_slice(width, height));
}

static struct rows rows_of(struct cudaPitchedPtr array, struct cudaPos at)
{
    size_t row = at.z * array.ysize + at.y;
    return (struct rows){.address = as_number(array.ptr) + row * array.pitch + at.x,
                         .pitch = array.pitch,
                         .slice_pitch = array.pitch * array.ysize};
}

static struct extent extent_of(struct cudaExtent extent)
{
    return (struct extent){.width = extent.width, .height = extent.height, .depth = extent.depth};
}

cudaError_t cudaMemcpy3D(const struct cudaMemcpy3DParms *copy)
{
    NEED(copy);
    return COPY(copy->kind, false, NULL, .to = rows_of(copy->dstPtr, copy->dstPos),
                .from = rows_of(copy->srcPtr, copy->srcPos), .extent = extent_of(copy->extent));
}

cudaError_t cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *copy, cudaStream_t stream)
{
    NEED(copy);
    return COPY(copy->kind, true, stream, .to = rows_of(copy->dstPtr, copy->dstPos),
                .from = rows_of(copy->srcPtr, copy->srcPos), .extent = extent_of(copy->extent));
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *from, size_t bytes, size_t offset,
                               enum cudaMemcpyKind kind)
{
    uint64_t address;
    uint64_t size;
    cudaError_t error = find_variable(__func__, symbol, &address, &size);
    if (error)
        return error;

    return COPY(kind, false, NULL, .to.address = address + offset, .from.address = as_number(from),
                .extent = one_row(bytes));
}

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t bytes, size_t offset,
                                    enum cudaMemcpyKind kind, cudaStream_t stream)
{
    uint64_t address;
    uint64_t size;
    cudaError_t error = find_variable(__func__, symbol, &address, &size);
    if (error)
        return error;

    return COPY(kind, true, stream, .to.address = address + offset, .from.address = as_number(from),
                .extent = one_row(bytes));
}

cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t bytes, size_t offset, enum cudaMemcpyKind kind)
{
    uint64_t address;
    uint64_t size;
    cudaError_t error = find_variable(__func__, symbol, &address, &size);
    if (error)
        return error;

    return COPY(kind, false, NULL, .to.address = as_number(to), .from.address = address + offset,
                .extent = one_row(bytes));
}

cudaError_t cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t bytes, size_t offset,
                                      enum cudaMemcpyKind kind, cudaStream_t stream)
{
    uint64_t address;
    uint64_t size;
    cudaError_t error = find_variable(__func__, symbol, &address, &size);
    if (error)
        return error;

    return COPY(kind, true, stream, .to.address = as_number(to), .from.address = address + offset,
                .extent = one_row(bytes));
}

cudaError_t cudaMemset(void *to, int byte, size_t bytes)
{
    return FILL(byte, false, NULL, .to.address = as_number(to), .extent = one_row(bytes));
}

cudaError_t cudaMemsetAsync(void *to, int byte, size_t bytes, cudaStream_t stream)
{
    return FILL(byte, true, stream, .to.address = as_number(to), .extent = one_row(bytes));
}

cudaError_t cudaMemset2D(void *to, size_t pitch, int byte, size_t width, size_t height)
{
    return FILL(byte, false, NULL, .to = {.address = as_number(to), .pitch = pitch},
                .extent = one_slice(width, height));
}

cudaError_t cudaMemset2DAsync(void *to, size_t pitch, int byte, size_t width, size_t height, cudaStream_t stream)
{
    return FILL(byte, true, stream, .to = {.address = as_number(to), .pitch = pitch},
                .extent = one_slice(width, height));
}

cudaError_t cudaMemset3D(struct cudaPitchedPtr to, int byte, struct cudaExtent extent)
{
    return FILL(byte, false, NULL, .to = rows_of(to, (struct cudaPos){0}), .extent = extent_of(extent));
}

cudaError_t cudaMemset3DAsync(struct cudaPitchedPtr to, int byte, struct cudaExtent extent, cudaStream_t stream)
{
    return FILL(byte, true, stream, .to = rows_of(to, (struct cudaPos){0}), .extent = extent_of(extent));
}
