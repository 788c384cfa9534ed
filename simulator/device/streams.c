// Streams, events and named ranges.
#include "internal.h"

#define SHORT_CALL_US 1.0
enum { FIRST_HANDLE = 0x1000, LEGACY_HANDLE = 1, SLOT_LIMIT = 1024 };

struct stream *new_stream(struct device *device, bool is_blocking)
{
    struct stream *stream = arena_allocate(&device->arena, sizeof *stream);
    *stream = (struct stream){(int)device->streams.count, (int)device->slots.count, is_blocking};
    PUSH(&device->streams, stream);
    // A stream that is gone and finished gives up its place in the clocks.
    EACH (old, &device->slots) {
        if (!(*old)->is_destroyed || ((*old)->last && !is_before((*old)->last, &device->host_clock)))
            continue;
        stream->slot = (*old)->slot;
        join_clock(&stream->clock, &(*old)->clock);
        return *old = stream;
    }
    if (device->slots.count == SLOT_LIMIT)
        refuse(device, "more than %d streams at once", SLOT_LIMIT);
    PUSH(&device->slots, stream);
    return stream;
}

struct stream *find_stream(struct device *device, uint64_t handle)
{
    uint64_t number = handle <= LEGACY_HANDLE ? 0 : handle - FIRST_HANDLE;
    if (number < device->streams.count && !device->streams.items[number]->is_destroyed)
        return device->streams.items[number];
    fail(device, cudaErrorInvalidResourceHandle, "the stream was %s.",
         number < device->streams.count ? "already destroyed" : "never created");
    return NULL;
}

static struct event *find_event(struct device *device, uint64_t handle)
{
    uint64_t number = handle - FIRST_HANDLE;
    if (number < device->events.count && !device->events.items[number].is_destroyed)
        return &device->events.items[number];
    fail(device, cudaErrorInvalidResourceHandle, "the event was %s.",
         number < device->events.count ? "already destroyed" : "never created");
    return NULL;
}

cudaError_t do_create_stream(struct device *device, const struct request *request)
{
    struct stream *stream = new_stream(device, !(request->value & cudaStreamNonBlocking));
    stream->made = current_site(device);
    device->reply.values[0] = FIRST_HANDLE + stream->number;
    return cudaSuccess;
}

cudaError_t do_destroy_stream(struct device *device, const struct request *request)
{
    struct stream *stream = find_stream(device, request->stream);
    if (!stream)
        return cudaErrorInvalidResourceHandle;
    if (!stream->number)
        return fail(device, cudaErrorInvalidResourceHandle, "the default stream cannot be destroyed.");
    stream->is_destroyed = true;
    return cudaSuccess;
}

cudaError_t do_wait_for_stream(struct device *device, const struct request *request)
{
    struct stream *stream = find_stream(device, request->stream);
    if (!stream)
        return cudaErrorInvalidResourceHandle;
    // A query on unfinished work says so once, and the next one finds it done.
    if (request->value && stream->last && !is_before(stream->last, &device->host_clock) &&
        stream->asked_about != stream->last) {
        stream->asked_about = stream->last;
        return cudaErrorNotReady;
    }
    if (!stream->number)
        enqueue(device, stream, ORDERING, 0); // which follows the blocking streams
    wait_for(device, &stream->clock, stream->last);
    return cudaSuccess;
}

cudaError_t do_stream_wait_event(struct device *device, const struct request *request)
{
    struct stream *stream = find_stream(device, request->stream);
    const struct event *event = stream ? find_event(device, request->handle) : NULL;
    if (!event)
        return cudaErrorInvalidResourceHandle;
    device->unfinished_upload.to = NULL;
    join_clock(&stream->clock, &event->clock);
    struct operation *wait = enqueue(device, stream, ORDERING, SHORT_CALL_US);
    if (event->recorded)
        PUSH(&wait->task.after, &event->recorded->task);
    return cudaSuccess;
}

cudaError_t do_call_back(struct device *device, const struct request *request)
{
    struct stream *stream = find_stream(device, request->stream);
    if (stream)
        enqueue(device, stream, CALLBACK, SHORT_CALL_US);
    return stream ? cudaSuccess : cudaErrorInvalidResourceHandle;
}

cudaError_t do_create_event(struct device *device, const struct request *request)
{
    device->reply.values[0] = FIRST_HANDLE + device->events.count;
    PUSH(&device->events, {.is_timed = !(request->value & cudaEventDisableTiming), .made = current_site(device)});
    return cudaSuccess;
}

cudaError_t do_destroy_event(struct device *device, const struct request *request)
{
    struct event *event = find_event(device, request->handle);
    if (event)
        event->is_destroyed = true;
    return event ? cudaSuccess : cudaErrorInvalidResourceHandle;
}

cudaError_t do_record_event(struct device *device, const struct request *request)
{
    struct stream *stream = find_stream(device, request->stream);
    struct event *event = stream ? find_event(device, request->handle) : NULL;
    if (!event)
        return cudaErrorInvalidResourceHandle;
    event->recorded = enqueue(device, stream, ORDERING, SHORT_CALL_US);
    event->was_asked = false;
    event->clock.count = 0;
    join_clock(&event->clock, &stream->clock);
    return cudaSuccess;
}

static bool is_reached(const struct device *device, const struct event *event)
{
    return !event->recorded || is_before(event->recorded, &device->host_clock);
}

cudaError_t do_wait_for_event(struct device *device, const struct request *request)
{
    struct event *event = find_event(device, request->handle);
    if (!event)
        return cudaErrorInvalidResourceHandle;
    if (request->value && !is_reached(device, event) && !event->was_asked) {
        event->was_asked = true;
        return cudaErrorNotReady;
    }
    wait_for(device, &event->clock, event->recorded);
    return cudaSuccess;
}

// An event behind which no real work is waiting is reached at once.
static bool is_held_up(const struct device *device, const struct event *event)
{
    EACH (waiting, &device->queue)
        if ((*waiting)->kind != ORDERING && is_before(*waiting, &event->clock))
            return true;
    return false;
}

cudaError_t do_get_elapsed(struct device *device, const struct request *request)
{
    const struct event *start = find_event(device, request->handle),
                       *stop = start ? find_event(device, request->address) : NULL;
    if (!stop)
        return cudaErrorInvalidResourceHandle;
    if (!start->recorded || !stop->recorded)
        return fail(device, cudaErrorInvalidResourceHandle, "both events must first be given to cudaEventRecord.");
    if (!start->is_timed || !stop->is_timed)
        return fail(device, cudaErrorInvalidResourceHandle, "an event was made with cudaEventDisableTiming.");
    if (is_held_up(device, start) || is_held_up(device, stop))
        return fail(device, cudaErrorNotReady,
                    "the device has not reached the event yet. Call cudaEventSynchronize on it first.");
    update_timeline(&device->timeline, &device->model.card);
    device->reply.values[0] = (int64_t)((stop->recorded->task.end_us - start->recorded->task.end_us) * 1e3);
    return cudaSuccess;
}

cudaError_t do_wait_for_device(struct device *device, const struct request *request)
{
    wait_for_device(device);
    return cudaSuccess;
}

cudaError_t do_open_range(struct device *device, const struct request *request)
{
    struct operation *range = new_operation(device, RANGE, 0);
    range->name = arena_keep(&device->arena, format("%.200s", (const char *)device->payload));
    range->range_owner = request->which == LAB_RANGE;
    PUSH(&device->open_ranges, range);
    return cudaSuccess;
}

cudaError_t do_close_range(struct device *device, const struct request *request)
{
    device->is_lab |= request->which == LAB_RANGE;
    for (size_t i = device->open_ranges.count; i--;) {
        struct operation *range = device->open_ranges.items[i];
        if (range->range_end || range->range_owner != (request->which == LAB_RANGE))
            continue;
        range->range_end = new_operation(device, ORDERING, 0);
        break;
    }
    while (device->open_ranges.count && (*LAST(&device->open_ranges))->range_end)
        device->open_ranges.count--;
    return cudaSuccess;
}
