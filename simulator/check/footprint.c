// Collects the bytes of global memory that a kernel reads and writes, so that it can be compared with other streams'
// work and with what the host does meanwhile.
#include "internal.h"

enum { OPEN_RANGES = 64 };

struct footprint_watcher {
    struct checker checker;
    struct footprint *footprint;
    struct range open[USE_COUNT][OPEN_RANGES]; // by instruction: each tends to carry on where it left off
};

void footprint_free(struct footprint *footprint)
{
    for (int use = 0; use < USE_COUNT; use++)
        CLEAR(&footprint->uses[use]);
    CLEAR(&footprint->system_atomics);
    CLEAR(&footprint->polled);
    *footprint = (struct footprint){0};
}

static INLINE void touch(struct footprint_watcher *watcher, uint32_t id, enum use use, struct range range)
{
    struct range *open = &watcher->open[use][id % OPEN_RANGES];
    if (range.start <= open->end && range.end >= open->start) {
        *open = (struct range){MIN(range.start, open->start), MAX(range.end, open->end)};
    } else {
        add_range(&watcher->footprint->uses[use], open->start, open->end);
        *open = range;
    }
}

// Everything but plain stores, which need their values.
static void on_trace(struct observer *observer, const struct trace_entry *entries, size_t count)
{
    struct footprint_watcher *watcher = (struct footprint_watcher *)observer;
    const struct module *module = watcher->checker.launch->kernel->module;

    for (const struct trace_entry *entry = entries; entry < entries + count; entry++) {
        if (entry->kind > TRACE_ATOMIC || (entry->space != GLOBAL && entry->space != CONSTANT))
            continue;

        const struct instruction *instruction = module->instructions.items[entry->id];
        if (entry->kind == TRACE_STORE && !is_strong(instruction))
            continue;

        EACH_ACTIVE (lane, entry->pattern->run_starts) {
            struct range run = run_at(entry->pattern, entry->region->address + entry->lowest, lane);
            touch(watcher, entry->id, is_strong(instruction) ? UPDATED : READ, run);

            if (is_atomic(instruction) && instruction->flags & SYSTEM_SCOPE)
                add_range(&watcher->footprint->system_atomics, run.start, run.end);
            if (is_poll(instruction))
                add_range(&watcher->footprint->polled, run.start, run.end);
        }
    }
}

static void on_access(struct observer *observer, const struct access *access)
{
    if (access->kind != STORE || is_strong(access->instruction))
        return;

    const struct region *region = access->region;
    uint32_t bytes = access->pattern->bytes;
    EACH_ACTIVE (lane, access->pattern->mask) {
        uint32_t offset = offset_of(access, lane);
        bool is_same =
            !is_unwritten(region, offset) && memcmp(region->data + offset, access->stored + lane * bytes, bytes) == 0;

        struct range range = {region->address + offset, region->address + offset + bytes};
        touch((struct footprint_watcher *)observer, access->instruction->id, is_same ? REWRITTEN : CHANGED, range);
    }
}

static void on_finish(struct observer *observer, struct launch *launch)
{
    struct footprint_watcher *watcher = (struct footprint_watcher *)observer;
    for (int use = 0; use < USE_COUNT; use++)
        for (const struct range *open = watcher->open[use]; open < watcher->open[use] + OPEN_RANGES; open++)
            add_range(&watcher->footprint->uses[use], open->start, open->end);
    free(watcher);
}

void watch_footprint(struct footprint *footprint, struct launch *launch)
{
    struct footprint_watcher watcher = {
        .checker.observer = {.global_access = on_access, .trace = on_trace, .finish = on_finish},
        .footprint = footprint};
    add_checker(NULL, launch, &watcher.checker, sizeof watcher);
}
