// The observer that tallies each instruction's work while a kernel runs.
#include "internal.h"

enum { SLICE_BYTES = 512 }; // of consecutive memory that one slice of the L2 serves

static void *widen(void *items, size_t old_bytes, size_t bytes)
{
    void *wider = allocate(bytes);
    if (items) memcpy(wider, items, old_bytes);
    free(items);
    return wider;
}

// A function that is called through a pointer is decoded while the kernel runs, so the tables may have to grow.
__attribute__((noinline)) static void meet_function(struct counter *counter, struct function *function, int warp_count)
{
    size_t old = counter->capacity, new = function->module->instructions.count;
    if (new > old) {
        counter->tallies = widen(counter->tallies, old * sizeof(struct tally), new * sizeof(struct tally));
        counter->costs = widen(counter->costs, old * sizeof(struct cost *), new * sizeof(struct cost *));
        counter->warp_runs =
            widen(counter->warp_runs, old * warp_count * sizeof(uint32_t), new *warp_count * sizeof(uint32_t));
        counter->capacity = new;
    }
    const struct cost *costs = costs_of(function);
    EACH (instruction, &function->instructions) counter->costs[instruction->id] = costs++;
    PUSH(&counter->functions, function);
}

static void on_basic_block(struct observer *observer, const struct warp *warp, const struct basic_block *block,
                           uint32_t mask)
{
    struct counter *counter = (struct counter *)observer;
    size_t id = block->first->id;
    int warp_count = warp->launch->warp_count;
    if (id >= counter->capacity || !counter->costs[id])
        meet_function(counter, warp->running.frame->function, warp_count);
    counter->tallies[id].runs++;
    counter->tallies[id].lanes += mask == ALL_LANES ? LANES : __builtin_popcount(mask);
    counter->warp_runs[id * warp_count + warp->index]++;
}

// A sector of local memory holds the same word of eight neighbouring lanes.
static uint32_t local_sectors(const struct access *access)
{
    enum { SECTOR_LANES = SECTOR_BYTES / 4 };
    if (access->shape == UNIFORM && access->mask == ALL_LANES) return LANES / SECTOR_LANES;
    uint32_t sectors = 0;
    EACH_ACTIVE (lane, access->mask) {
        uint32_t other = lane / SECTOR_LANES * SECTOR_LANES;
        while (!(access->mask >> other & 1) || access->offsets[other] / 4 != access->offsets[lane] / 4) other++;
        sectors += other == lane;
    }
    return sectors;
}

// A slice updates all the words of a sector at once, but lanes that want the same word take turns.
static void count_atomics(struct counter *counter, const struct access *access)
{
    uint32_t distinct[LANES], count = count_distinct(access, __builtin_ctz(SECTOR_BYTES), distinct);
    uint64_t origin = access->region->address;
    for (uint32_t i = 0; i < count; i++)
        counter->hot_spots[(origin + (uint64_t)distinct[i] * SECTOR_BYTES) / SLICE_BYTES % HOT_SPOTS].sectors++;
    if (counter->costs[access->instruction->id]->is_warp_sum) return;
    uint32_t repeats = __builtin_popcount(access->mask) - count_distinct(access, 0, distinct);
    counter->hot_spots[(origin + access->lowest) / SLICE_BYTES % HOT_SPOTS].repeats += repeats;
}

// From Ampere on, the lanes that add 1 to a shared word are counted and added at once.
static bool takes_turns(const struct counter *counter, const struct cost *cost)
{
    return !cost->is_warp_sum && !(cost->is_increment && counter->model->card.major >= 8);
}

VECTORISED static void count_access(struct counter *counter, const struct access *access)
{
    struct tally *tally = &counter->tallies[access->instruction->id];
    uint32_t distinct[LANES], bytes = access->bytes;
    tally->space = access->region->space;
    tally->bytes += (uint64_t)bytes * __builtin_popcount(access->mask);
    if (tally->space == GLOBAL) {
        count_global(&counter->caches, counter->layouts, access, tally);
        if (access->kind == ATOMIC) count_atomics(counter, access);
    } else if (tally->space == SHARED) {
        // The lanes' addresses are known to agree in their low bits, but not what those bits are.
        const struct cost *cost = counter->costs[access->instruction->id];
        uint32_t base = access->lowest - (uint32_t)access->instruction->displacement;
        if (cost->merges_across_trips || (cost->merged_bytes && !(base & (cost->merged_bytes - 1)))) {
            if (cost->merges_across_trips ? access->lowest & (cost->merged_bytes - 1) : cost->is_merged_away) return;
            bytes = cost->merged_bytes;
        }
        if (access->kind == ATOMIC && takes_turns(counter, cost))
            tally->wavefronts += 2ul * most_lanes_in_a_bank(access); // each turn reads, then writes
        else
            count_shared(counter->layouts, access, bytes, tally);
    } else {
        // Constant memory serves one address at a time, and local memory is interleaved word by word.
        uint32_t addresses = access->shape == UNIFORM ? 1 : count_distinct(access, 2, distinct);
        tally->wavefronts += (uint64_t)addresses * (tally->space == LOCAL ? (bytes + 3) / 4 : 1);
        if (tally->space == LOCAL) tally->sectors += (uint64_t)local_sectors(access) * ((bytes + 3) / 4);
    }
    tally->requests += !access->continues_request;
}

// The commonest access by far is an orderly load of words that the warp has just had. It changes nothing in the caches.
static void on_access(struct observer *observer, const struct access *access)
{
    struct counter *counter = (struct counter *)observer;
    const uint32_t *stamps = access->region->notes[CACHE_NOTE];
    if (stamps && access->shape != SCATTERED && access->kind == LOAD && access->bytes == 4 &&
        access->mask == ALL_LANES && access->warp == counter->caches.warp) {
        size_t first = access->lowest / SECTOR_BYTES, last = access->highest / SECTOR_BYTES;
        uint32_t now = *counter->caches.clock, differs = stamps[last] ^ now;
        if (first != last)
            for (size_t i = 0; i < 4; i++) differs |= stamps[first + i] ^ now;
        if (differs <= DIRTY) {
            struct tally *tally = &counter->tallies[access->instruction->id];
            tally->space = GLOBAL;
            tally->requests += !access->continues_request;
            tally->sectors += last - first + 1;
            tally->wavefronts++;
            tally->bytes += LINE_BYTES;
            return;
        }
    }
    count_access(counter, access);
}

static void end_block(struct counter *counter, const struct launch *launch)
{
    counter->longest_block_work = MAX(counter->longest_block_work, launch->work - counter->work_before_block);
    counter->work_before_block = launch->work;
}

static void on_block_start(struct observer *observer, struct launch *launch)
{
    struct counter *counter = (struct counter *)observer;
    end_block(counter, launch);
    counter->blocks_run++;
    caches_enter_block(&counter->caches);
}

static void on_barrier(struct observer *observer, struct launch *launch)
{
    struct caches *caches = &((struct counter *)observer)->caches;
    caches->interval_start = *caches->clock;
    caches->warp = NULL;
}

static void on_finish(struct observer *observer, struct launch *launch)
{
    struct counter *counter = (struct counter *)observer;
    end_block(counter, launch);
    estimate(counter, launch);
    CLEAR(&counter->caches.blocks);
    CLEAR(&counter->functions);
    free(counter->tallies);
    free(counter->warp_runs);
    free(counter->costs);
    free(counter);
}

struct observer *watch_counts(struct model *model, struct launch *launch, struct profile *profile)
{
    struct counter *counter = allocate(sizeof *counter);
    counter->observer = (struct observer){.block_start = on_block_start,
                                          .basic_block = on_basic_block,
                                          .access = on_access,
                                          .barrier = on_barrier,
                                          .finish = on_finish};
    counter->model = model;
    counter->profile = profile;
    counter->work_before_launch = counter->work_before_block = launch->work;
    start_caches(&counter->caches, model, launch, &profile->occupancy);
    return &counter->observer;
}
