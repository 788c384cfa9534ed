// Races in shared and global memory. Each cell remembers its last writer and two readers. A new access races with
// one of those if nothing orders them, whichever happened to run first here.
#include "shadow.h"

enum { CLOCK_LIMIT = INT32_MAX };

struct race_watcher {
    struct observer observer;
    struct checkers *checkers;
    struct order order;
    LIST(struct region *) shared;
    struct recent_store {
        uint32_t id, time, mask;
    } recent_stores[WARP_LIMIT][16];
    // With -G an atomic is a function of the toolkit's, whose line is that of its caller.
    struct recent_call {
        const struct instruction *instruction, *site;
    } recent_calls[16];
};

static const char *verb(const struct instruction *instruction)
{
    return instruction->opcode == OP_ld ? "read" : instruction->opcode == OP_st ? "wrote" : "atomically updated";
}

static const struct instruction *instruction_of(const struct access *access, uint64_t stamp)
{
    return access->warp->launch->kernel->module->instructions.items[(uint32_t)stamp >> ID_SHIFT];
}

static struct location location_of(const struct race_watcher *watcher, const struct instruction *instruction)
{
    const struct recent_call *call = &watcher->recent_calls[instruction->id % COUNT(watcher->recent_calls)];
    return call->instruction == instruction ? call->site->location : instruction->location;
}

static const char *cure_for(const struct race_watcher *watcher, const struct access *access, uint32_t thread,
                            uint64_t other)
{
    const struct instruction *earlier = instruction_of(access, other), *later = access->instruction;
    uint32_t rival = other & THREAD_MASK;
    bool is_one_line = earlier->location.line == access->site->location.line;
    bool is_update = earlier->opcode != later->opcode && is_same_address(earlier, later);
    if (time_of(other) < watcher->order.block_start)
        return earlier->opcode == OP_st && access->kind == LOAD &&
                       watcher->order.warps[access->warp->index].acquired >= time_of(other)
                   ? "Blocks run in any order, and a flag or a counter orders them only with a __threadfence() between "
                     "the data and the flag."
                   : "Blocks run in any order, and __syncthreads() does not reach across them: use an atomic, a "
                     "separate output or a second kernel.";
    if (is_update || (is_one_line && access->kind == STORE && (earlier->opcode == OP_st || access->shape == UNIFORM)))
        return "If many threads update one cell, use an atomic; if each should have its own, check the index.";
    if (is_one_line && access->kind == STORE && earlier->opcode == OP_ld && access->region->space == GLOBAL)
        return "If the array is updated in place, write to a second one; if many threads update one cell, use an "
               "atomic.";
    if (rival / LANES == thread / LANES && rival != thread)
        return "Lanes of a warp do not run in step: put __syncthreads() between the two. __syncwarp() is enough only "
               "if no other warp uses these cells.";
    return "A __syncthreads() between the two would order them.";
}

// The compiler widens a load over a field that it does not need.
static bool is_spare(const struct instruction *instruction, uint64_t offset)
{
    return instruction->flags & SPARE_ELEMENT << offset % access_bytes(instruction) / types[instruction->type].bytes;
}

// Thrust and CUB work in place in ways that only the data make safe.
static bool is_excused(const struct access *access, uint64_t offset, uint64_t other)
{
    const struct instruction *earlier = instruction_of(access, other);
    if (access->site->is_from_toolkit && !access->site->location.file && !earlier->location.file) return true;
    const struct shadow *shadow = access->region->notes[RACE_NOTE];
    uint32_t cell_bytes = 1 << shadow->cell_bits;
    return (cell_bytes <= types[earlier->type].bytes && is_spare(earlier, offset)) ||
           (cell_bytes <= types[access->instruction->type].bytes && is_spare(access->instruction, offset));
}

static void report(struct race_watcher *watcher, const struct access *access, uint32_t thread, uint64_t offset,
                   uint64_t other)
{
    struct findings *findings = &watcher->checkers->findings;
    if (is_repeat(findings, RACE, access->site->location, "race")) return;
    watcher->checkers->culprit = thread;
    const struct launch *launch = access->warp->launch;
    const struct instruction *earlier = instruction_of(access, other);
    uint64_t block = block_at(&watcher->order, time_of(other));
    uint32_t rival = other & THREAD_MASK;
    bool is_self = block == launch->block_number && rival == thread;
    char *kernel = demangle(launch->kernel->name), *what = describe_region(watcher->checkers, access->region);
    add_finding(findings, RACE, access->site->location, "race",
                "in %s, %s %s byte %lu of %s, and %s %s it at %s. Either could come first. %s", kernel,
                thread_words(launch, launch->block_number, thread).text, verb(access->instruction), offset, what,
                is_self ? "other threads" : thread_words(launch, block, rival).text, verb(earlier),
                place_words(location_of(watcher, earlier)).text, cure_for(watcher, access, thread, other));
    free(kernel);
    free(what);
}

static bool is_unordered(const struct order *order, uint32_t horizon, uint64_t stamp, uint32_t thread)
{
    return !is_plainly_ordered(order, horizon, stamp, thread) &&
           !is_synchronised(order, time_of(stamp), stamp & THREAD_MASK, thread);
}

// A plain read may guess a value for a later atomic, which will notice if the guess is stale. Or it may
// only test for a mark that any thread would make.
static bool is_guess(const struct instruction *read, const struct instruction *write)
{
    if (read->flags & ONLY_TESTED && write->flags & MARKS) return true;
    return read->opcode == OP_ld && write->opcode != OP_st && write->opcode != OP_ld &&
           (write->mode == MODE_cas || read->flags & PEEK);
}

static bool read_races(const struct race_watcher *watcher, const struct access *access, uint32_t horizon,
                       uint64_t writer, uint64_t stamp)
{
    uint32_t thread = stamp & THREAD_MASK, id = (uint32_t)writer >> ID_SHIFT;
    if (stamp & writer & STRONG || !is_unordered(&watcher->order, horizon, writer, thread)) return false;
    // Of many threads that all stored one value, each may read it back.
    const struct recent_store *own = &watcher->recent_stores[thread / LANES][id % COUNT(watcher->recent_stores[0])];
    if (writer & MANY && own->id == id && own->time >= watcher->order.block_start && own->mask >> thread % LANES & 1)
        return false;
    return !is_guess(access->instruction, instruction_of(access, writer));
}

// Whether a store leaves the cell as it is. An earlier lane of the same instruction has not reached memory yet.
static bool is_same_value(const struct access *access, uint32_t lane, uint32_t at, uint32_t bytes, uint64_t writer,
                          uint64_t stamp)
{
    if (access->kind != STORE) return false;
    uint32_t other = writer % LANES;
    bool is_pending = ((writer ^ stamp) & ~(uint64_t)(MANY | (LANES - 1))) == 0 && other < lane &&
                      access->mask >> other & 1 && access->offsets[other] == access->offsets[lane];
    const uint8_t *old =
        is_pending ? access->stored + (size_t)other * access->bytes : access->region->data + access->offsets[lane];
    return memcmp(old + at, access->stored + (size_t)lane * access->bytes + at, bytes) == 0;
}

// Returns the stamp that this write races with, or 0.
static uint64_t write_cell(struct race_watcher *watcher, const struct access *access, uint32_t horizon, uint32_t lane,
                           uint32_t at, uint64_t stamp)
{
    struct shadow *shadow = access->region->notes[RACE_NOTE];
    uint64_t cell = (access->offsets[lane] + at) >> shadow->cell_bits, writer = shadow->stamps[WRITER][cell], rival = 0;
    uint32_t thread = stamp & THREAD_MASK;
    for (int slot = 0; slot < (shadow->last_read >= horizon ? SLOTS : 1) && !rival; slot++) {
        uint64_t other = shadow->stamps[slot][cell];
        if (!is_unordered(&watcher->order, horizon, other, thread)) continue;
        if (stamp & other & STRONG || is_same_value(access, lane, at, 1 << shadow->cell_bits, writer, stamp) ||
            is_guess(instruction_of(access, other), access->instruction))
            stamp |= slot == WRITER ? MANY : 0;
        else
            rival = other;
    }
    // Later atomics must still be ordered after the plain store that gave the cell its first value.
    if (stamp & ~writer & STRONG && time_of(writer) >= horizon) {
        shadow->stamps[OTHER_READER][cell] = writer;
        shadow->last_read = watcher->order.now;
    }
    shadow->stamps[WRITER][cell] = stamp;
    return rival;
}

static void check_lanes(struct race_watcher *watcher, const struct access *access, uint32_t horizon, uint64_t stamp)
{
    struct shadow *shadow = access->region->notes[RACE_NOTE];
    struct order *order = &watcher->order;
    uint32_t mask = access->mask;
    // Two of the lanes that read one cell stand for them all.
    if (access->shape == UNIFORM && access->kind == LOAD) mask = (mask & -mask) | 1u << (31 - __builtin_clz(mask));
    if (access->site != access->instruction)
        watcher->recent_calls[access->instruction->id % COUNT(watcher->recent_calls)] =
            (struct recent_call){access->instruction, access->site};
    bool has_reported = false;
    EACH_ACTIVE (lane, mask) {
        for (uint32_t at = 0; at < access->bytes; at += 1 << shadow->cell_bits) {
            uint64_t cell = (access->offsets[lane] + at) >> shadow->cell_bits, writer = shadow->stamps[WRITER][cell],
                     rival = 0;
            if (stamp & STRONG && access->kind != STORE && time_of(writer) >= horizon)
                order->warps[access->warp->index].acquired =
                    MAX(order->warps[access->warp->index].acquired, time_of(writer));
            if (access->kind != LOAD) {
                rival = write_cell(watcher, access, horizon, lane, at, stamp + lane);
            } else {
                if (!is_plainly_ordered(order, horizon, writer, (stamp + lane) & THREAD_MASK) &&
                    read_races(watcher, access, horizon, writer, stamp + lane))
                    rival = writer;
                stamp_read(shadow, order, horizon, cell, stamp + lane);
            }
            if (!rival || has_reported || is_excused(access, access->offsets[lane] + at, rival)) continue;
            report(watcher, access, (stamp + lane) & THREAD_MASK, access->offsets[lane] + at, rival);
            has_reported = true;
        }
    }
}

__attribute__((noinline)) static void check_access(struct race_watcher *watcher, const struct access *access)
{
    struct region *region = access->region;
    struct shadow *shadow = region->notes[RACE_NOTE];
    const struct order *order = &watcher->order;
    bool is_shared = region->space == SHARED;
    if (!shadow) {
        shadow = shadow_of(region);
        if (is_shared) PUSH(&watcher->shared, region);
    }
    // Volatile shared accesses are how old code leans on lanes running in step, so they count as plain.
    const struct instruction *instruction = access->instruction;
    bool is_strong = access->kind == ATOMIC || instruction->flags & (is_shared ? RELAXED : RELAXED | VOLATILE);
    uint32_t id = instruction->id;
    uint64_t stamp =
        (uint64_t)order->now << 32 | id << ID_SHIFT | (is_strong ? STRONG : 0) | access->warp->index * LANES;
    if (defer_stamps(shadow, order, access, stamp)) return;
    fit_cells(shadow, region, order, access->bytes);
    if (access->kind == LOAD) shadow->last_read = order->now;
    if (access->kind == STORE)
        watcher->recent_stores[access->warp->index][id % COUNT(watcher->recent_stores[0])] =
            (struct recent_store){id, order->now, access->mask};
    uint32_t horizon = is_shared ? order->block_start : order->launch_start;
    if (!stamp_at_once(shadow, order, access, horizon, stamp)) check_lanes(watcher, access, horizon, stamp);
}

static void on_access(struct observer *observer, const struct access *access)
{
    struct race_watcher *watcher = (struct race_watcher *)observer;
    const struct region *region = access->region;
    const struct shadow *shadow = region->notes[RACE_NOTE];
    if (region->space == SHARED ||
        (region->space == GLOBAL &&
         (access->kind != LOAD || (shadow && shadow->watched_from == watcher->order.launch_start))))
        check_access(watcher, access);
}

static struct order *start_interval(struct observer *observer)
{
    struct race_watcher *watcher = (struct race_watcher *)observer;
    EACH (region, &watcher->shared) shadow_of(*region)->reads.count = 0;
    if (watcher->order.now > CLOCK_LIMIT && !watcher->checkers->unsupported)
        watcher->checkers->unsupported = format("a run with more than %d blocks and barriers", CLOCK_LIMIT);
    return &watcher->order;
}

static void on_block_start(struct observer *observer, struct launch *launch)
{
    order_block(start_interval(observer), launch);
}

static void on_barrier(struct observer *observer, struct launch *launch)
{
    order_barrier(start_interval(observer), launch);
}

static void on_warp_sync(struct observer *observer, const struct warp *warp, uint32_t mask)
{
    order_warp_sync(&((struct race_watcher *)observer)->order, warp->index, mask | ~warp->threads);
}

static void on_fence(struct observer *observer, const struct warp *warp, const struct instruction *fence, uint32_t mask)
{
    order_fence(&((struct race_watcher *)observer)->order, warp->index, mask, fence->flags & BLOCK_SCOPE);
}

static void on_finish(struct observer *observer, struct launch *launch)
{
    struct race_watcher *watcher = (struct race_watcher *)observer;
    watcher->checkers->race_clock = watcher->order.now;
    EACH (region, &watcher->shared) forget_races(*region);
    CLEAR(&watcher->shared);
    order_free(&watcher->order);
    free(watcher);
}

struct observer *watch_races(struct checkers *checkers)
{
    struct race_watcher *watcher = allocate(sizeof *watcher);
    watcher->observer = (struct observer){.block_start = on_block_start,
                                          .access = on_access,
                                          .barrier = on_barrier,
                                          .warp_sync = on_warp_sync,
                                          .fence = on_fence,
                                          .finish = on_finish,
                                          .hearing = IGNORES_SETTLED_LOADS};
    watcher->checkers = checkers;
    watcher->order.now = watcher->order.launch_start = checkers->race_clock + 1;
    return &watcher->observer;
}
