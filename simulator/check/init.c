// Reads of memory that nothing has written.
#include "written.h"

// One warp's read of unwritten bytes.
struct bad_read {
    const struct instruction *instruction, *site;
    const struct warp *warp;
    const struct region *region;
    uint32_t mask, offsets[LANES];
};

struct init_watcher {
    struct observer observer;
    struct checkers *checkers;
    LIST(struct region *) shared;
    LIST(struct bad_read) unused; // of shared memory, in this block
};

static void report(struct init_watcher *watcher, const struct bad_read *read, uint32_t lane)
{
    struct findings *findings = &watcher->checkers->findings;
    if (read->region->space == GLOBAL && watcher->checkers->has_lost_work) return;
    if (is_repeat(findings, INIT, read->site->location, "read")) return;
    watcher->checkers->culprit = read->warp->index * LANES + lane;
    const struct launch *launch = read->warp->launch;
    char *kernel = demangle(launch->kernel->name), *what = describe_region(watcher->checkers, read->region);
    add_finding(
        findings, INIT, read->site->location, "read", "in %s, %s read byte %lu of %s, which nothing has written. %s",
        kernel, thread_words(launch, launch->block_number, watcher->checkers->culprit).text,
        (uint64_t)read->offsets[lane], what,
        read->region->space == SHARED
            ? "Shared memory starts as rubbish: does some thread fill this cell, with a barrier before the read?"
            : "cudaMalloc does not clear memory: copy to it, clear it, or write it before reading it.");
    free(kernel);
    free(what);
}

static void check_read(struct init_watcher *watcher, const struct access *access)
{
    // CUB reads the unused part of its shared tiles on purpose, and copies the values about before it drops them.
    bool may_be_unused = access->region->space == SHARED && access->kind == LOAD;
    if (may_be_unused && access->instruction->is_from_toolkit) return;
    struct bad_read read = {access->instruction, access->site, access->warp, access->region};
    memcpy(read.offsets, access->offsets, sizeof read.offsets);
    EACH_ACTIVE (lane, access->mask) {
        // The compiler widens loads over neighbours that it does not need, so one written element is enough.
        uint64_t first;
        if (count_unwritten(access->region, access->offsets[lane], access->bytes, &first) == access->bytes)
            read.mask |= 1u << lane;
    }
    if (!read.mask) return;
    if (!may_be_unused) {
        report(watcher, &read, __builtin_ctz(read.mask));
        return;
    }
    struct bad_read *kept = NULL;
    EACH (known, &watcher->unused)
        if (known->instruction == read.instruction && known->warp == read.warp) kept = known;
    *(kept ? kept : APPEND(&watcher->unused)) = read;
    for (int i = 0; i < read.instruction->out_count; i++)
        mark_undefined(access->warp->running.frame, read.instruction->out[i],
                       (struct undefined){read.mask, read.instruction});
}

static void on_fault(struct observer *observer, const struct fault *fault)
{
    struct init_watcher *watcher = (struct init_watcher *)observer;
    EACH (read, &watcher->unused)
        if (fault->kind == UNWRITTEN_USED && read->instruction == fault->instruction && read->warp == fault->warp)
            report(watcher, read, read->mask >> fault->lane & 1 ? fault->lane : __builtin_ctz(read->mask));
}

__attribute__((noinline)) static void check_access(struct init_watcher *watcher, const struct access *access)
{
    struct region *region = access->region;
    if (!region->notes[INIT_NOTE]) {
        mark_unwritten(region);
        PUSH(&watcher->shared, region);
    }
    if (access->kind != STORE && !is_all_written(access)) check_read(watcher, access);
    if (access->kind != LOAD) mark_stored(access);
}

static void on_access(struct observer *observer, const struct access *access)
{
    const struct init_map *map = access->region->notes[INIT_NOTE];
    if (map ? map->unwritten : access->region->space == SHARED) check_access((struct init_watcher *)observer, access);
}

static void on_block_start(struct observer *observer, struct launch *launch)
{
    struct init_watcher *watcher = (struct init_watcher *)observer;
    EACH (region, &watcher->shared) mark_unwritten(*region);
    watcher->unused.count = 0;
}

static void on_finish(struct observer *observer, struct launch *launch)
{
    struct init_watcher *watcher = (struct init_watcher *)observer;
    EACH (region, &watcher->shared) forget_init(*region);
    CLEAR(&watcher->shared);
    CLEAR(&watcher->unused);
    free(watcher);
}

struct observer *watch_init(struct checkers *checkers)
{
    struct init_watcher watcher = {{.block_start = on_block_start,
                                    .access = on_access,
                                    .fault = on_fault,
                                    .finish = on_finish,
                                    .hearing = IGNORES_SETTLED_LOADS},
                                   checkers};
    return duplicate(&watcher, sizeof watcher);
}
