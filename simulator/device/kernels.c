// Runs a kernel that is due, with the checkers and the model watching.
#include "internal.h"

#define BLOCK_BUDGET 600000000ull

// What a running kernel needs of the device. As an observer, it notes what must go back to host memory.
struct runner {
    struct observer observer;
    struct device *device;
    struct operation *operation;
    const struct pending *pending;
    LIST(struct change {
        struct region *region;
        struct range range;
    })
    changes;
};

static struct region *find_region(void *owner, uint64_t address)
{
    struct runner *runner = owner;
    struct device *device = runner->device;
    struct allocation *allocation = allocation_near(device, address);
    if (!allocation || allocation->is_freed) return NULL;
    struct region *region = &allocation->region;
    if (may_reach(runner->pending, runner->pending->kernel.function->stored_through, region))
        expect_stores(&device->checkers, region);
    if (is_on_host(allocation->kind) && allocation->fetched_in != device->request_number) {
        if (!region->data) region->data = allocate_sparse(region->bytes);
        struct rows rows = {.address = region->address};
        struct extent whole = {region->bytes, 1, 1};
        fetch_rows(device, rows, whole, region->data);
        note_crossing(device, runner->operation, FROM_HOST, rows, whole, region->data);
        allocation->fetched_in = device->request_number;
    }
    return region;
}

static void note_change(struct observer *observer, const struct access *access)
{
    struct runner *runner = (struct runner *)observer;
    if (access->region->space != GLOBAL || !is_on_host(((struct allocation *)access->region)->kind)) return;
    struct range range = {access->lowest, access->highest + access->bytes};
    EACH (change, &runner->changes) {
        if (change->region != access->region) continue;
        change->range = (struct range){MIN(range.start, change->range.start), MAX(range.end, change->range.end)};
        return;
    }
    PUSH(&runner->changes, {access->region, range});
}

static void write_back(struct device *device, struct operation *kernel, const struct region *region, struct range range)
{
    struct rows rows = {.address = region->address + range.start};
    struct extent extent = {range.end - range.start, 1, 1};
    store_rows(device, rows, extent, region->data + range.start);
    note_crossing(device, kernel, FROM_DEVICE, rows, extent, region->data + range.start);
}

static void print(void *owner, const struct instruction *site, const char *text)
{
    struct device *device = ((struct runner *)owner)->device;
    if (!device->unflushed.count) device->first_print = site->location;
    while (*text) PUSH(&device->unflushed, *text++);
    // As on a card, the oldest text gives way.
    if (device->unflushed.count < 2ul * PRINT_LIMIT_BYTES) return;
    memmove(device->unflushed.items, device->unflushed.items + device->unflushed.count - PRINT_LIMIT_BYTES,
            PRINT_LIMIT_BYTES);
    device->unflushed.count = PRINT_LIMIT_BYTES;
}

void flush_printed(struct device *device)
{
    if (!device->unflushed.count) return;
    send_reply(device, (struct reply){PRINT, .payload_bytes = device->unflushed.count}, device->unflushed.items);
    EACH (c, &device->unflushed)
        if (device->record.printed.count < PRINT_LIMIT_BYTES) PUSH(&device->record.printed, *c);
    device->unflushed.count = 0;
}

static void add_observers(struct device *device, struct launch *launch, struct operation *operation)
{
    struct checkers *checkers = &device->checkers;
    if (operation->pending->wants_footprint) PUSH(&launch->observers, watch_footprint(&operation->pending->footprint));
    PUSH(&launch->observers, watch_faults(checkers));
    PUSH(&launch->observers, watch_counts(&device->model, launch, operation->profile));
    if (!device->options.sample_waves) {
        PUSH(&launch->observers, watch_races(checkers));
        PUSH(&launch->observers, watch_init(checkers));
        PUSH(&launch->observers, watch_barriers(checkers));
        struct observer *locals = watch_locals(checkers, launch->kernel);
        if (locals) PUSH(&launch->observers, locals);
    }
    if (device->options.debugger)
        PUSH(&launch->observers, device->options.debugger->watch(device->options.debugger, launch));
}

void run_kernel(struct device *device, struct operation *operation)
{
    static const cudaError_t errors[UNSUPPORTED + 1] = {
        [BAD_ADDRESS] = cudaErrorIllegalAddress,    [MISALIGNED] = cudaErrorMisalignedAddress,
        [TRAPPED] = cudaErrorLaunchFailure,         [ASSERT_FAILED] = cudaErrorAssert,
        [STACK_OVERFLOW] = cudaErrorIllegalAddress, [OVER_BUDGET] = cudaErrorLaunchTimeout,
        [UNSUPPORTED] = cudaErrorNotSupported};
    const struct pending *pending = operation->pending;
    const struct request *request = &pending->request;
    struct profile *profile = operation->profile = arena_allocate(&device->arena, sizeof *profile);
    profile->occupancy = occupancy_for(device, &pending->kernel, volume(request->block), request->bytes);
    struct runner runner = {{.access = note_change, .hearing = IGNORES_LOADS}, device, operation, pending};
    note_arguments(device, operation, pending->payload, request->payload_bytes);
    struct launch launch = {.kernel = pending->kernel.function,
                            .dynamic_shared_bytes = request->bytes,
                            .arguments = pending->payload,
                            .block_limit = (uint64_t)device->options.sample_waves * profile->occupancy.blocks_per_sm *
                                           device->model.card.sm_count,
                            .block_budget = BLOCK_BUDGET,
                            .total_budget = device->options.work_limit,
                            .work = device->work,
                            .owner = &runner,
                            .find_region = find_region,
                            .print = print};
    memcpy(launch.grid, request->grid, sizeof launch.grid);
    memcpy(launch.block, request->block, sizeof launch.block);
    if (device->host_bytes) PUSH(&launch.observers, &runner.observer);
    add_observers(device, &launch, operation);
    size_t known_findings = device->checkers.findings.list.count;
    device->sticky = errors[run_launch(&launch)];
    // A library's kernel has no line of the user's, but the call that launched it has.
    if (device->checkers.findings.list.count > known_findings)
        place_findings(&device->checkers.findings, known_findings, site_location(operation->site));
    device->work = launch.work;
    operation->task.duration_us = profile->time_us;
    operation->task.engine_share = profile->card_share;
    EACH (change, &runner.changes) write_back(device, operation, change->region, change->range);
    CLEAR(&runner.changes);
    check_touches(device, operation);
}
