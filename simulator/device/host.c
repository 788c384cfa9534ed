// What host code does to memory that it should leave alone. The runtime protects the pages that unfinished work will
// use, and reports each touch; it also reports crashes, which often come from a device pointer.
#include "internal.h"

#include <signal.h>

enum { TOUCH_LIMIT = 2000, READS_THAT_POLL = 32, MALLOC_HEADER_BYTES = 16 };

void guard_range(struct device *device, struct operation *operation, const struct allocation *allocation,
                 struct range range, bool is_readable)
{
    if (!is_on_host(allocation->kind) || device->options.debugger || device->options.sample_waves)
        return;
    // Pages that the range shares with other data are left open if possible, since a system call cannot use a guarded
    // one.
    const struct region *region = &allocation->region;
    bool owns_pages = allocation->kind != REGISTERED;
    uint64_t start = round_up(range.start, PAGE_BYTES), end = range.end / PAGE_BYTES * PAGE_BYTES;
    if (owns_pages && range.end == region->address + region->bytes)
        end = round_up(range.end, PAGE_BYTES);
    if (owns_pages && start >= end)
        start = range.start / PAGE_BYTES * PAGE_BYTES, end = round_up(range.end, PAGE_BYTES);
    if (start >= end)
        return;
    PUSH(&operation->pending->guards, {start, end - start, is_readable});
    device->guards_changed = true;
}

void send_guards(struct device *device)
{
    if (!device->guards_changed)
        return;
    device->guards_changed = false;
    // The stricter ones go last, and so win.
    LIST(struct guard) guards = {0};
    for (int is_readable = 1; is_readable >= 0; is_readable--) {
        struct ranges ranges = {0};
        EACH (operation, &device->queue)
            EACH (guard, &(*operation)->pending->guards)
                if (guard->is_readable == (uint64_t)is_readable)
                    add_range(&ranges, guard->address, guard->address + guard->bytes);
        sort_ranges(&ranges);
        EACH (range, &ranges)
            PUSH(&guards, {range->start, range->end - range->start, is_readable});
        CLEAR(&ranges);
    }
    send_reply(device, (struct reply){SET_GUARDS, .payload_bytes = guards.count * sizeof *guards.items}, guards.items);
    CLEAR(&guards);
}

static void report_touch(struct device *device, const struct operation *operation, struct touch touch,
                         bool device_writes)
{
    const struct allocation *allocation = allocation_near(device, touch.address);
    if (!allocation)
        return;
    char *who = describe_operation(operation), *what = describe_allocation(allocation);
    // Code that returns to another file without waiting is at fault, not its caller.
    struct location toucher = site_location(touch.site), starter = site_location(operation->site);
    bool is_one_file = toucher.file && (!starter.file || strcmp(toucher.file, starter.file) == 0);
    add_finding(&device->checkers.findings, STREAM, is_one_file ? toucher : starter, "touch",
                "%s, started at %s, may still be %s %s when the host %s byte %lu of it at %s. The call does not wait: "
                "synchronise with the stream or the device first.",
                who, place_words(starter).text, device_writes ? "writing" : "reading", what,
                touch.kind == HOST_READ ? "reads" : "writes", touch.address - allocation->region.address,
                place_words(toucher).text);
    free(who);
    free(what);
}

static bool rows_hold(struct rows rows, struct extent extent, uint64_t address)
{
    uint64_t offset = address - rows.address;
    if (offset >= span_bytes(rows, extent))
        return false;
    if (extent.depth > 1)
        offset %= rows.slice_pitch;
    return extent.height == 1 ? offset < extent.width
                              : offset / rows.pitch < extent.height && offset % rows.pitch < extent.width;
}

static bool is_guarded(const struct operation *operation, uint64_t address)
{
    EACH (guard, &operation->pending->guards)
        if (address - guard->address < guard->bytes)
            return true;
    return false;
}

// A host that reads one address over and over is waiting for a kernel to set a flag there, so that kernel must run.
static bool serve_polling(struct device *device, struct touch touch)
{
    bool is_repeat =
        touch.kind == HOST_READ && touch.address == device->last_touch.address && touch.site == device->last_touch.site;
    device->touch_repeats = is_repeat ? device->touch_repeats + 1 : 0;
    device->last_touch = touch;
    if (device->touch_repeats < READS_THAT_POLL)
        return false;

    device->touch_repeats = 0;
    EACH (operation, &device->queue) {
        if ((*operation)->kind != KERNEL || !is_guarded(*operation, touch.address))
            continue;

        (*operation)->pending->polled_address = touch.address;
        run_early(device, *operation);
        return true;
    }
    return false;
}

cudaError_t do_touch(struct device *device, const struct request *request)
{
    struct touch touch = {
        .address = request->address, .kind = (enum touch_kind)request->value, .site = current_site(device)};
    if (serve_polling(device, touch))
        return cudaSuccess;

    EACH (each, &device->queue) {
        struct pending *pending = (*each)->pending;
        if (!is_guarded(*each, touch.address))
            continue;

        // Which bytes a kernel uses is known only once it has run.
        bool is_copy = (*each)->kind != KERNEL;
        if (!is_copy)
            PUSH(&pending->touches, touch);
        bool is_written = is_copy && rows_hold(pending->request.to, pending->request.extent, touch.address);
        bool is_hazard = is_written || ((*each)->kind == COPY && touch.kind != HOST_READ &&
                                        rows_hold(pending->request.from, pending->request.extent, touch.address));
        if (is_hazard && !device->sticky)
            report_touch(device, *each, touch, is_written);
        if (!is_hazard && ++pending->touch_count < TOUCH_LIMIT)
            continue;
        pending->guards.count = 0;
        device->guards_changed = true;
    }
    return cudaSuccess;
}

// The host and a kernel may share a flag that one of them polls, and a cell that both update with atomics.
static bool is_shared_on_purpose(const struct pending *kernel, struct touch touch)
{
    if (touch.address == kernel->polled_address || holds_address(&kernel->footprint.polled, touch.address))
        return true;
    return touch.kind == HOST_ATOMIC && holds_address(&kernel->footprint.system_atomics, touch.address);
}

void check_touches(struct device *device, struct operation *kernel)
{
    struct footprint *footprint = &kernel->pending->footprint;
    if (!kernel->pending->touches.count)
        return;

    for (enum use use = 0; use < USE_COUNT; use++)
        sort_ranges(&footprint->uses[use]);
    sort_ranges(&footprint->system_atomics);
    sort_ranges(&footprint->polled);

    EACH (touch, &kernel->pending->touches) {
        for (enum use use = touch->kind == HOST_READ ? CHANGED : READ; use < USE_COUNT; use++) {
            if (!holds_address(&footprint->uses[use], touch->address) || is_shared_on_purpose(kernel->pending, *touch))
                continue;

            report_touch(device, kernel, *touch, use != READ);
            return;
        }
    }
}

// A small overrun stays within the last page, and so does not fault. But the rest of that page began as zeros.
void check_last_page(struct device *device, const struct allocation *allocation)
{
    const struct region *region = &allocation->region;
    uint64_t end = region->address + region->bytes;
    uint64_t bytes = round_up(end, PAGE_BYTES) - end;
    if ((allocation->kind != PINNED && allocation->kind != MANAGED) || !bytes)
        return;

    uint8_t *rest = allocate(bytes);
    bool is_fetched = fetch_rows(device, (struct rows){end}, (struct extent){bytes, 1, 1}, rest);
    while (bytes && !rest[bytes - 1])
        bytes--;
    free(rest);
    if (!is_fetched || !bytes)
        return;

    add_finding(&device->checkers.findings, HOST, site_location(allocation->made), "overrun",
                "the host wrote past the end of the %s allocated here, as far as byte %lu. Sizes are in bytes.",
                size_words((double)region->bytes).text, region->bytes + bytes - 1);
}

cudaError_t do_crash(struct device *device, const struct request *request)
{
    struct findings *findings = &device->checkers.findings;
    struct location location = site_location(current_site(device));
    const struct allocation *allocation = request->which == SIGSEGV ? allocation_near(device, request->address) : NULL;
    if (!allocation) {
        char *text = format("the host code crashed here: %s.%s", strsignal((int)request->which),
                            request->which != SIGSEGV ? ""
                            : request->address < PAGE_BYTES
                                ? " It used a null pointer."
                                : " Check its pointers and indices, and that no large array is on the stack.");
        if (request->which == SIGABRT)
            PUSH(&findings->notes, {HOST, location, "crash", text, 1});
        else
            add_finding(findings, HOST, location, "crash", "%s", text), free(text);
        return cudaSuccess;
    }
    char *what = describe_allocation(allocation);
    uint64_t before = allocation->region.address - request->address;
    if (before && before <= MALLOC_HEADER_BYTES && !request->value)
        add_finding(findings, HOST, location, "crash",
                    "the host gave %s to free or delete, or read just before it. It goes back to %s.", what,
                    allocation->kind == PINNED ? "cudaFreeHost" : "cudaFree");
    else if (!is_on_host(allocation->kind))
        add_finding(findings, HOST, location, "crash",
                    "the host %s through a device pointer, to %s. Host code cannot "
                    "reach device memory: use cudaMemcpy.",
                    request->value ? "wrote" : "read", what);
    else if (allocation->is_freed)
        add_finding(findings, HOST, location, "crash", "the host used %s after it was freed at %s.", what,
                    place_words(site_location(allocation->freed)).text);
    else
        add_finding(findings, HOST, location, "crash", "the host went outside %s, to byte %ld.", what,
                    -(int64_t)before);
    free(what);
    return cudaSuccess;
}
