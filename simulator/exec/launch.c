// The grid and the block: starts each block's warps, gives them turns, and opens a barrier when all have arrived.
#include "internal.h"

enum { BLOCK_WORK = 200 };

void report_fault(struct warp *warp, const struct instruction *instruction, struct fault fault)
{
    fault.warp = warp;
    fault.instruction = instruction;
    fault.site = site_of(warp->running.frame, instruction);
    ANNOUNCE(warp->launch, fault, &fault);
}

_Noreturn void stop_kernel(struct warp *warp, const struct instruction *instruction, struct fault fault)
{
    report_fault(warp, instruction, fault);
    warp->launch->stopped_by = fault.kind;
    longjmp(warp->launch->escape->buffer, 1);
}

static uint32_t *special(struct warp *warp, int which)
{
    return (uint32_t *)(warp->specials + (size_t)which * SPECIAL_BYTES);
}

static void make_warp(struct launch *launch, int index)
{
    struct warp *warp = &launch->warps[index];
    *warp = (struct warp){.launch = launch, .index = index};
    EACH_LANE (lane) {
        uint32_t thread = index * LANES + lane, position[3], bit = 1u << lane;
        if (thread < volume(launch->block)) warp->threads |= bit;
        unflatten(thread, launch->block, position);
        for (int axis = 0; axis < 3; axis++) {
            special(warp, TID_X + axis)[lane] = position[axis];
            special(warp, NTID_X + axis)[lane] = launch->block[axis];
            special(warp, NCTAID_X + axis)[lane] = launch->grid[axis];
        }
        special(warp, LANEID)[lane] = lane;
        special(warp, WARPID)[lane] = index;
        special(warp, NSMID)[lane] = 1;
        special(warp, LANEMASK_EQ)[lane] = bit;
        special(warp, LANEMASK_LT)[lane] = bit - 1;
        special(warp, LANEMASK_LE)[lane] = (bit - 1) | bit;
        special(warp, LANEMASK_GT)[lane] = ~((bit - 1) | bit);
        special(warp, LANEMASK_GE)[lane] = ~(bit - 1);
        special(warp, DYNAMIC_SHARED)[lane] = launch->dynamic_shared_bytes;
    }
    warp->root = new_frame(warp, launch->kernel, NULL);
}

static void start_warp(struct launch *launch, struct warp *warp)
{
    for (int axis = 0; axis < 3; axis++) {
        uint32_t *lanes = special(warp, CTAID_X + axis), index = launch->block_index[axis];
        if (lanes[0] != index)
            EACH_LANE (lane) lanes[lane] = index;
    }
    free(warp->root->undefined);
    warp->root->undefined = NULL;
    warp->root->lanes = warp->live = warp->threads;
    warp->idle_polls = 0;
    add_path(warp, (struct path){warp->root, launch->kernel->blocks.items, warp->threads, READY});
}

// __syncthreads_count, _and and _or.
static void reduce_at_barrier(struct launch *launch)
{
    uint32_t threads = 0, votes = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (struct warp *warp = launch->warps; warp < launch->warps + launch->warp_count; warp++) {
            for (const struct path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
                const struct instruction *barrier = path->block->end - 1;
                if (!(barrier->flags & REDUCE)) continue;
                uint32_t result = barrier->mode == MODE_popc ? votes
                                  : barrier->mode == MODE_or ? votes > 0
                                                             : votes == threads;
                EACH_ACTIVE (lane, path->mask) {
                    if (pass == 1) write_lane(path->frame, barrier->out[0], (int)lane, result);
                    threads += pass == 0;
                    votes += pass == 0 && read_lane(path->frame, barrier->in[1], (int)lane);
                }
            }
        }
    }
}

static void open_barrier(struct launch *launch, const struct instruction *barrier)
{
    ANNOUNCE(launch, barrier, launch);
    if (barrier->flags & REDUCE) reduce_at_barrier(launch);
    for (struct warp *warp = launch->warps; warp < launch->warps + launch->warp_count; warp++) {
        for (struct path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
            path->block = path->block->next;
            path->state = READY;
        }
    }
}

static void run_block(struct launch *launch)
{
    unflatten(launch->block_number, launch->grid, launch->block_index);
    launch->work += BLOCK_WORK;
    launch->block_deadline = MIN(launch->work + launch->block_budget, launch->total_budget);
    for (int i = 0; i < launch->warp_count; i++) start_warp(launch, &launch->warps[i]);
    ANNOUNCE(launch, block_start, launch);
    for (;;) {
        bool settled = true;
        const struct warp *waiting = NULL;
        for (int i = 0; i < launch->warp_count; i++) {
            settled &= run_warp(&launch->warps[i]);
            if (launch->warps[i].live) waiting = &launch->warps[i];
        }
        if (!waiting) return;
        if (settled) open_barrier(launch, waiting->paths[0].block->end - 1);
    }
}

static void run_grid(struct launch *launch)
{
    uint64_t blocks = launch->block_limit ? MIN(launch->block_limit, volume(launch->grid)) : volume(launch->grid);
    for (launch->block_number = 0; launch->block_number < blocks; launch->block_number++) run_block(launch);
}

static void clean_up(struct launch *launch)
{
    for (int i = 0; i < launch->warp_count; i++) free_frame(launch->warps[i].root);
    EACH (frame, &launch->spare_frames) free_frame(*frame);
    EACH (region, &launch->shared) {
        if (*region) free((*region)->data);
        free(*region);
    }
    CLEAR(&launch->spare_frames);
    CLEAR(&launch->shared);
    CLEAR(&launch->observers);
    for (int event = 0; event < FREQUENT_EVENTS; event++) CLEAR(&launch->listeners[event]);
    free(launch->habits);
    free(launch->warps);
}

enum fault_kind run_launch(struct launch *launch)
{
    struct escape escape;
    launch->escape = &escape;
    launch->parameters = (struct region){
        .address = PARAM_ADDRESS, .bytes = launch->kernel->parameter_bytes, .data = launch->arguments, .space = PARAM};
    launch->habit_count = launch->kernel->module->instructions.count;
    launch->habits = allocate(launch->habit_count * sizeof *launch->habits);
    launch->warp_count = (int)divide_up(volume(launch->block), LANES);
    launch->warps = aligned_alloc(_Alignof(struct warp), launch->warp_count * sizeof(struct warp));
    if (!launch->warps) die("out of memory");
    for (int i = 0; i < launch->warp_count; i++) make_warp(launch, i);
    EACH (each, &launch->observers) {
        struct observer *observer = *each;
        launch->is_stepping |= observer->step != NULL;
        if (observer->basic_block) PUSH(&launch->listeners[OF_BLOCKS], observer);
        if (observer->access) PUSH(&launch->listeners[OF_STORES], observer);
        if (observer->access && observer->hearing != IGNORES_LOADS) PUSH(&launch->listeners[OF_LOADS], observer);
        if (observer->access && observer->hearing == HEARS_ALL_LOADS)
            PUSH(&launch->listeners[OF_SETTLED_LOADS], observer);
    }
    if (!setjmp(escape.buffer)) run_grid(launch);
    ANNOUNCE(launch, finish, launch);
    clean_up(launch);
    launch->escape = NULL;
    return launch->stopped_by;
}
