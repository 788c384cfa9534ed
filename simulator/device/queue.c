// Stream work runs as late as CUDA allows: when the host waits for it. So a missing wait gives stale data every time.
// Vector clocks say what a wait covers, and which operations nothing orders.
#include "internal.h"

#define WAIT_CALL_US 1.0
enum { QUEUE_LIMIT = 1024, RECENT_LIMIT = 2048 };

void join_clock(struct clock *clock, const struct clock *other)
{
    while (clock->count < other->count)
        PUSH(clock, 0);
    for (size_t i = 0; i < other->count; i++)
        clock->items[i] = MAX(clock->items[i], other->items[i]);
}

bool is_before(const struct operation *operation, const struct clock *clock)
{
    const struct pending *pending = operation->pending;
    return !pending ||
           ((size_t)pending->slot < clock->count && pending->clock.items[pending->slot] <= clock->items[pending->slot]);
}

struct operation *new_operation(struct device *device, enum operation_kind kind, double call_us)
{
    struct operation *operation = arena_allocate(&device->arena, sizeof *operation);
    *operation =
        (struct operation){.kind = kind, .task = {.call_us = call_us, .is_known = true}, .site = current_site(device)};
    operation->name = operation->site->call;
    PUSH(&device->record.operations, operation);
    PUSH(&device->timeline.tasks, &operation->task);
    return operation;
}

static void follow(struct operation *operation, struct stream *stream, const struct stream *leader)
{
    join_clock(&stream->clock, &leader->clock);
    if (leader->last)
        PUSH(&operation->task.after, &leader->last->task);
}

struct operation *enqueue(struct device *device, struct stream *stream, enum operation_kind kind, double call_us)
{
    struct operation *operation = new_operation(device, kind, call_us);
    // The default stream waits for all blocking streams, and they for it.
    EACH (other, &device->slots)
        if (*other == stream ||
            (stream->is_blocking && (*other)->is_blocking && (!stream->number || !(*other)->number)))
            follow(operation, stream, *other);
    join_clock(&stream->clock, &device->host_clock);
    while (stream->clock.count <= (size_t)stream->slot)
        PUSH(&stream->clock, 0);
    stream->clock.items[stream->slot]++;
    stream->last = operation;
    operation->stream = stream->number;
    operation->pending = allocate(sizeof *operation->pending);
    *operation->pending = (struct pending){.slot = stream->slot, .request = device->request};
    join_clock(&operation->pending->clock, &stream->clock);
    PUSH(&device->queue, operation);
    return operation;
}

void free_pending(struct operation *operation)
{
    struct pending *pending = operation->pending;
    if (!pending)
        return;
    CLEAR(&pending->clock);
    CLEAR(&pending->guards);
    CLEAR(&pending->touches);
    footprint_free(&pending->footprint);
    free(pending->payload);
    free(pending);
    operation->pending = NULL;
}

static void run(struct device *device, struct operation *operation, bool is_awaited)
{
    struct pending *pending = operation->pending;
    operation->task.is_known = true;
    device->guards_changed |= pending->guards.count > 0;
    if (!device->sticky && !device->checkers.unsupported && !device->is_gone && operation->kind != ORDERING) {
        pending->wants_footprint =
            pending->touches.count || may_overlap(device, operation) || (!is_awaited && device->slots.count > 1);
        if (operation->kind == KERNEL)
            run_kernel(device, operation);
        else if (operation->kind == CALLBACK)
            call_back(device, pending->request.address);
        else
            run_copy(device, operation);
        if (pending->wants_footprint)
            check_hazards(device, operation);
    }
    free(pending->payload);
    pending->payload = NULL;
    PUSH(&device->recent, operation);
}

// An operation is forgotten once everything still to run is sure to come after it.
static void forget_finished(struct device *device)
{
    size_t count = 0;
    for (; count < device->recent.count; count++) {
        struct operation *oldest = device->recent.items[count];
        bool is_over = is_before(oldest, &device->host_clock);
        for (size_t i = 0; is_over && i < device->queue.count; i++)
            is_over = is_before(oldest, &device->queue.items[i]->pending->clock);
        if (!is_over && device->recent.count - count <= RECENT_LIMIT)
            break;
        free_pending(oldest);
    }
    if (count)
        memmove(device->recent.items, device->recent.items + count,
                (device->recent.count -= count) * sizeof(struct operation *));
}

static void run_up_to(struct device *device, const struct clock *clock, bool is_awaited)
{
    for (size_t i = 0; i < device->queue.count;) {
        struct operation *operation = device->queue.items[i];
        if (is_before(operation, clock)) {
            memmove(device->queue.items + i, device->queue.items + i + 1,
                    (--device->queue.count - i) * sizeof(struct operation *));
            run(device, operation, is_awaited);
        } else {
            i++;
        }
    }
}

void wait_for(struct device *device, const struct clock *clock, struct operation *last)
{
    struct task *wait = &new_operation(device, ORDERING, WAIT_CALL_US)->task;
    wait->holds_host = true;
    if (last)
        PUSH(&wait->after, &last->task);
    if (!last || !last->stream)
        device->unfinished_upload.to = NULL;

    join_clock(&device->host_clock, clock);
    run_up_to(device, &device->host_clock, true);
    forget_finished(device);
    if (!device->has_drained)
        flush_printed(device);
}

void wait_for_device(struct device *device)
{
    EACH (stream, &device->slots)
        join_clock(&device->host_clock, &(*stream)->clock);
    wait_for(device, &device->host_clock, NULL);
    EACH (stream, &device->slots)
        if ((*stream)->last)
            PUSH(&(*LAST(&device->record.operations))->task.after, &(*stream)->last->task);
}

// The host has found out by itself that an operation has run, so that counts as a wait. It takes no modelled time.
void run_early(struct device *device, struct operation *operation)
{
    join_clock(&device->host_clock, &operation->pending->clock);
    run_up_to(device, &device->host_clock, true);
    forget_finished(device);
}

// Runs the first callback in the queue, and all that it comes after.
cudaError_t do_proceed(struct device *device, const struct request *request)
{
    EACH (operation, &device->queue) {
        if ((*operation)->kind != CALLBACK)
            continue;

        run_early(device, *operation);
        device->reply.values[0] = true;
        break;
    }
    return cudaSuccess;
}

// A card's queue is finite too. Under a debugger there is none, so that a kernel stops with the host at its launch.
void trim_queue(struct device *device)
{
    while (device->queue.count > (device->options.debugger ? 0 : QUEUE_LIMIT)) {
        run_up_to(device, &device->queue.items[0]->pending->clock, false);
        forget_finished(device);
    }
}
