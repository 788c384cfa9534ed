// Copies and fills, of one row or many. They are checked when they are called, and carried out when they are due.
#include "internal.h"

#define COPY_CALL_US 3.0
#define BLOCKING_CALL_US 7.0

static uint64_t packed_bytes(struct extent extent)
{
    return extent.width * extent.height * extent.depth;
}

// Finds the allocation on one side of a copy, which is NULL for pageable memory.
static cudaError_t check_side(struct device *device, struct rows rows, struct extent extent, const char *side,
                              struct allocation **found)
{
    struct allocation *allocation = *found = allocation_near(device, rows.address);
    if (!rows.address)
        return fail(device, cudaErrorInvalidValue, "the %s is a null pointer.", side);
    if ((extent.height > 1 || extent.depth > 1) && (extent.width > rows.pitch || rows.pitch > INT32_MAX))
        return fail(device, cudaErrorInvalidPitchValue,
                    "rows of %lu bytes do not fit the %s's pitch of %lu. Widths and pitches are in bytes.",
                    extent.width, side, rows.pitch);
    if (extent.depth > 1 && (rows.slice_pitch < rows.pitch * extent.height || rows.slice_pitch > UINT32_MAX))
        return fail(device, cudaErrorInvalidValue, "the %s has fewer than %lu rows in a slice.", side, extent.height);
    if (!allocation)
        return cudaSuccess;
    const struct region *region = &allocation->region;
    uint64_t offset = rows.address - region->address, span = span_bytes(rows, extent);
    if (!allocation->is_freed && offset < region->bytes && span <= region->bytes - offset)
        return cudaSuccess;
    // Memory that is only partly registered is copied as pageable.
    if (allocation->kind == REGISTERED)
        return *found = NULL, cudaSuccess;
    char *what = allocation->is_freed ? describe_address(device, rows.address) : describe_allocation(allocation);
    if (allocation->is_freed)
        misuse(device, MEMORY, cudaErrorInvalidValue, "the %s is %s", side, what);
    else
        misuse(device, MEMORY, cudaErrorInvalidValue,
               "the %s is %lu bytes from byte %ld of %s, and does not fit in it. Sizes are in bytes.", side, span,
               (int64_t)offset, what);
    free(what);
    return cudaErrorInvalidValue;
}

static enum memory_kind kind_of(const struct allocation *allocation)
{
    return allocation ? allocation->kind : PAGEABLE;
}

static cudaError_t check_direction(struct device *device, int64_t kind, enum memory_kind to, enum memory_kind from)
{
    static const char *const names[] = {"HostToHost", "HostToDevice", "DeviceToHost", "DeviceToDevice"};
    if (kind == cudaMemcpyDefault)
        return cudaSuccess;
    if (kind < 0 || kind > cudaMemcpyDefault)
        return fail(device, cudaErrorInvalidMemcpyDirection, "%ld is no direction.", kind);
    bool is_right =
        (kind & TO_DEVICE ? to != PAGEABLE : is_on_host(to)) && (kind & TO_HOST ? from != PAGEABLE : is_on_host(from));
    if (is_right)
        return cudaSuccess;
    return misuse(device, API, cudaErrorInvalidValue,
                  "the direction is cudaMemcpy%s, but the source is %s memory and the destination %s memory. %s",
                  names[kind], is_on_host(from) ? "host" : "device", is_on_host(to) ? "host" : "device",
                  to == PAGEABLE && from == PAGEABLE
                      ? "Pass the pointer that cudaMalloc gave, with no &. A __device__ or __constant__ variable needs "
                        "cudaMemcpyToSymbol or cudaMemcpyFromSymbol."
                      : "The destination is the first argument.");
}

static void plan_time(const struct card *card, struct operation *operation, bool is_fill)
{
    struct task *task = &operation->task;
    double bytes = (double)operation->bytes;
    task->engine = operation->direction == TO_DEVICE ? COPY_IN : operation->direction == TO_HOST ? COPY_OUT : COMPUTE;
    task->engine_share = 1;
    if (operation->direction == HOST_TO_HOST)
        task->engine = NO_ENGINE;
    task->duration_us = operation->direction == ON_DEVICE
                            ? memory_time_us(card, is_fill ? bytes : 2 * bytes)
                            : link_time_us(card, task->engine, operation->memory == PAGEABLE || !task->engine, bytes);
}

static void report_bad_host_memory(struct device *device, const struct operation *operation, const char *side)
{
    add_finding(
        &device->checkers.findings, HOST, site_location(operation->site), "call",
        "%s was given a %s on the host that does not hold %s. Was it allocated in bytes, and is there an & too many?",
        operation->name, side, size_words((double)operation->bytes).text);
}

cudaError_t do_copy(struct device *device, const struct request *request)
{
    struct extent extent = request->extent;
    struct stream *stream = find_stream(device, request->stream);
    struct allocation *to = NULL, *from = NULL;
    bool is_fill = request->command == DO_FILL, is_async = request->value;
    if (!stream)
        return cudaErrorInvalidResourceHandle;
    if (!extent.width || !extent.height || !extent.depth)
        return cudaSuccess;
    if ((double)extent.width * (double)extent.height * (double)extent.depth >
        (double)device->options.memory_limit_bytes)
        return misuse(device, MEMORY, cudaErrorInvalidValue,
                      "the size is more than the device's whole memory. Is it negative?");
    cudaError_t error = check_side(device, request->to, extent, "destination", &to);
    if (!error && !is_fill)
        error = check_side(device, request->from, extent, "source", &from);
    if (!error && !is_fill)
        error = check_direction(device, request->which, kind_of(to), kind_of(from));
    if (!error && is_fill && !to)
        error = misuse(device, API, cudaErrorInvalidValue, "the pointer is to host memory, which memset clears.");
    if (error)
        return error;
    if (is_fill)
        remark_on_fill(device, request);

    bool to_host = is_on_host(kind_of(to)) && kind_of(to) != MANAGED,
         from_host = !is_fill && is_on_host(kind_of(from)) && kind_of(from) != MANAGED;
    struct operation *operation =
        enqueue(device, stream, is_fill ? FILL : COPY, is_async ? COPY_CALL_US : BLOCKING_CALL_US);
    struct pending *pending = operation->pending;
    operation->bytes = packed_bytes(extent);
    operation->direction = (to_host ? 0 : TO_DEVICE) | (from_host ? 0 : TO_HOST);
    operation->memory = !to || (!is_fill && !from) ? PAGEABLE
                        : to_host                  ? to->kind
                        : from_host                ? from->kind
                                                   : DEVICE_MEMORY;
    plan_time(&device->model.card, operation, is_fill);
    operation->task.holds_host = operation->memory == PAGEABLE;
    bool touches_host = is_on_host(kind_of(to)) || (!is_fill && is_on_host(kind_of(from)));
    if (!to || (!is_async && touches_host) || operation->direction == HOST_TO_HOST) {
        wait_for(device, &stream->clock, operation);
        if (operation->direction == TO_DEVICE && operation->memory == PAGEABLE)
            device->unfinished_upload = (struct upload){operation->site, to};
    } else if (!is_fill && !from) {
        // Pageable memory is staged before the call returns, so the program may reuse it at once.
        if (!fetch_rows(device, request->from, extent, pending->payload = allocate(operation->bytes)))
            report_bad_host_memory(device, operation, "source");
        note_crossing(device, operation, FROM_HOST, request->from, extent, pending->payload);
    } else {
        guard_range(device, operation, to,
                    (struct range){request->to.address, request->to.address + span_bytes(request->to, extent)}, false);
        if (from)
            guard_range(
                device, operation, from,
                (struct range){request->from.address, request->from.address + span_bytes(request->from, extent)}, true);
    }
    return cudaSuccess;
}

// One side of a copy that is due. Only device memory has a region here.
struct side {
    struct rows rows;
    struct extent extent;
    struct allocation *allocation;
    struct region *region;
};

static struct side side_of(const struct device *device, struct rows rows, struct extent extent)
{
    struct allocation *allocation = allocation_at(device, rows.address);
    return (struct side){rows, extent, allocation,
                         allocation && !is_on_host(allocation->kind) ? &allocation->region : NULL};
}

static uint64_t row_offset(const struct side *side, uint64_t row)
{
    return row_address(side->rows, side->extent, row) - side->region->address;
}

static bool pack(struct device *device, const struct side *side, uint8_t *packed)
{
    if (!side->region)
        return fetch_rows(device, side->rows, side->extent, packed);
    for (uint64_t row = 0; row < side->extent.height * side->extent.depth; row++)
        memcpy(packed + row * side->extent.width, side->region->data + row_offset(side, row), side->extent.width);
    return true;
}

// Only the bytes from the first that differs to the last count as changed, so a halo that is copied twice is not.
static void trace_write(struct device *device, struct footprint *footprint, const struct side *to,
                        const uint8_t *packed)
{
    uint64_t width = to->extent.width;
    uint8_t *before = allocate(packed_bytes(to->extent));
    pack(device, to, before);
    for (uint64_t row = 0; row < to->extent.height * to->extent.depth; row++) {
        const uint8_t *old = before + row * width, *new = packed + row *width;
        uint64_t address = row_address(to->rows, to->extent, row), offset = to->region ? row_offset(to, row) : 0,
                 first = 0, end = width;
        while (first < end && old[first] == new[first] && !(to->region && is_unwritten(to->region, offset + first)))
            first++;
        while (end > first && old[end - 1] == new[end - 1] &&
               !(to->region && is_unwritten(to->region, offset + end - 1)))
            end--;
        add_range(&footprint->uses[REWRITTEN], address, address + first);
        add_range(&footprint->uses[CHANGED], address + first, address + end);
        add_range(&footprint->uses[REWRITTEN], address + end, address + width);
    }
    free(before);
}

static void check_written(struct device *device, const struct operation *operation, const struct side *from)
{
    uint64_t unwritten = 0, first = 0, later;
    for (uint64_t row = 0; row < from->extent.height * from->extent.depth; row++)
        unwritten +=
            count_unwritten(from->region, row_offset(from, row), from->extent.width, unwritten ? &later : &first);
    if (!unwritten || device->checkers.has_lost_work)
        return;
    char *what = describe_allocation(from->allocation);
    add_finding(&device->checkers.findings, INIT, site_location(operation->site), "copy",
                "%s brought back %lu byte%s that nothing had written, starting at byte %lu of %s. %s", operation->name,
                unwritten, plural(unwritten), first, what,
                unwritten == operation->bytes ? "Did a kernel run, and write to this array?"
                                              : "Does the grid cover every element, and the copy no more than those?");
    free(what);
}

static void deliver(struct device *device, struct operation *operation, const struct side *to, const struct side *from,
                    const uint8_t *packed)
{
    uint64_t width = to->extent.width;
    if (!to->region) {
        if (from->region)
            check_written(device, operation, from);
        if (!store_rows(device, to->rows, to->extent, packed) && !device->is_gone)
            report_bad_host_memory(device, operation, "destination");
        note_crossing(device, operation, FROM_DEVICE, to->rows, to->extent, packed);
        if (to->allocation)
            to->allocation->fetched_in = 0;
        return;
    }
    for (uint64_t row = 0; row < to->extent.height * to->extent.depth; row++) {
        uint8_t *data = to->region->data + row_offset(to, row);
        if (data != packed)
            memmove(data, packed + row * width, width);
        if (from->region)
            copy_written(to->region, row_offset(to, row), from->region, row_offset(from, row), width);
        else
            mark_written(to->region, row_offset(to, row), width);
    }
}

void run_copy(struct device *device, struct operation *operation)
{
    struct pending *pending = operation->pending;
    struct extent extent = pending->request.extent;
    struct side to = side_of(device, pending->request.to, extent), from = {0};
    if (operation->kind == COPY && !pending->payload)
        from = side_of(device, pending->request.from, extent);
    // A single row goes straight from or to the device's memory.
    bool is_one_row = operation->bytes == extent.width;
    uint8_t *packed = pending->payload;
    if (!packed && is_one_row && from.region)
        packed = from.region->data + row_offset(&from, 0);
    else if (!packed) {
        bool is_direct = is_one_row && to.region && !pending->wants_footprint;
        packed = is_direct ? to.region->data + row_offset(&to, 0) : (pending->payload = allocate(operation->bytes));
        if (operation->kind == FILL)
            memset(packed, (int)pending->request.which, operation->bytes);
        else if (!pack(device, &from, packed) && !device->is_gone)
            report_bad_host_memory(device, operation, "source");
        if (operation->kind == COPY && !from.region)
            note_crossing(device, operation, FROM_HOST, from.rows, extent, packed);
    }
    for (uint64_t row = 0; pending->wants_footprint && from.allocation && row < extent.height * extent.depth; row++)
        add_range(&pending->footprint.uses[READ], row_address(from.rows, extent, row),
                  row_address(from.rows, extent, row) + extent.width);
    if (pending->wants_footprint && to.allocation)
        trace_write(device, &pending->footprint, &to, packed);
    deliver(device, operation, &to, &from, packed);
    device->work += operation->bytes / 32;
    if (to.region)
        device->memory_version++;
}
