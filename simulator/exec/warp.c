// One warp's turn. Its lanes split into paths at a branch; the path that is furthest behind runs next, and paths that
// reach the same place merge. Lanes that keep polling memory step aside, so that whoever they wait for can run.
#include "internal.h"

enum { POLLS_BEFORE_YIELD = 16, QUICK_FROM = 2 };

void add_path(struct warp *warp, struct path path)
{
    if (!path.mask) return;
    for (struct path *other = warp->paths; other < warp->paths + warp->path_count; other++) {
        if (other->block == path.block && other->frame == path.frame && other->state == path.state) {
            other->mask |= path.mask;
            return;
        }
    }
    warp->paths[warp->path_count++] = path;
}

static bool is_behind(const struct path *a, const struct path *b)
{
    return a->frame->depth != b->frame->depth ? a->frame->depth > b->frame->depth : a->block->rank < b->block->rank;
}

static bool take_path(struct warp *warp)
{
    struct path *best = NULL;
    for (struct path *path = warp->paths; path < warp->paths + warp->path_count; path++)
        if (path->state == READY && (!best || is_behind(path, best))) best = path;
    if (!best) return false;
    warp->running = *best;
    if (best != &warp->paths[--warp->path_count]) *best = warp->paths[warp->path_count];
    return true;
}

static void jump(struct warp *warp, const struct basic_block *target, uint32_t mask)
{
    bool spins = warp->idle_polls >= POLLS_BEFORE_YIELD && target->rank <= warp->running.block->rank;
    add_path(warp, (struct path){warp->running.frame, target, mask, spins ? SPINNING : READY});
    if (spins) warp->idle_polls = 0;
}

static void jump_by_table(struct warp *warp, const struct instruction *instruction, uint32_t mask)
{
    const struct basic_block *block = warp->running.block;
    EACH_ACTIVE (lane, mask) {
        uint64_t index = read_lane(warp->running.frame, instruction->in[0], (int)lane);
        if (index >= (uint64_t)block->target_count)
            stop_kernel(warp, instruction, (struct fault){.kind = TRAPPED, .lane = (int)lane});
        jump(warp, block->targets[index], 1u << lane);
    }
}

static void wait_at_collective(struct warp *warp, uint32_t mask)
{
    add_path(warp, (struct path){warp->running.frame, warp->running.block, mask, AT_COLLECTIVE});
    for (int i = 0; i < warp->path_count; i++)
        if (warp->paths[i].mask & mask && try_collective(warp, i, false)) return;
}

// Anything but plain arithmetic. Returns the lanes that it sent elsewhere or made wait.
static uint32_t execute(struct warp *warp, const struct instruction *instruction, uint32_t mask)
{
    const struct path *path = &warp->running;
    switch (instruction->opcode) {
    case OP_ld:
    case OP_st:
    case OP_atom:
    case OP_red:
        warp->launch->work += MEMORY_WORK;
        access_memory(warp, instruction, mask);
        return 0;
    case OP_bra: jump(warp, path->block->targets[0], mask); return mask;
    case OP_brx: jump_by_table(warp, instruction, mask); return mask;
    case OP_bar: add_path(warp, (struct path){path->frame, path->block, mask, AT_BARRIER}); return mask;
    case OP_call: call_function(warp, instruction, mask); return mask;
    case OP_ret:
    case OP_exit: leave_function(warp, mask, instruction->opcode == OP_exit); return mask;
    case OP_syncwarp:
    case OP_shfl:
    case OP_vote:
    case OP_match:
    case OP_redux:
        warp->launch->work += LANES;
        wait_at_collective(warp, mask);
        return mask;
    case OP_membar: ANNOUNCE(warp->launch, fence, warp, instruction, mask); return 0;
    case OP_nanosleep: warp->idle_polls++; return 0;
    case OP_prefetch: return 0;
    case OP_trap: stop_kernel(warp, instruction, (struct fault){.kind = TRAPPED, .lane = __builtin_ctz(mask)});
    default:
        warp->launch->work += (uint64_t)SCALAR_WORK * __builtin_popcount(mask);
        compute_by_lane(warp, instruction, mask);
        return 0;
    }
}

static inline void compute_vector(const struct frame *frame, const struct instruction *instruction, uint32_t mask)
{
    _Alignas(64) uint64_t spare[LANES];
    void *result = operand_data(frame, instruction->out[0]);
    instruction->vector_form(mask == ALL_LANES ? result : spare, operand_data(frame, instruction->in[0]),
                             operand_data(frame, instruction->in[1]), operand_data(frame, instruction->in[2]));
    if (mask != ALL_LANES) blend(result, spare, mask, instruction->out[0].lane_bytes);
}

static inline void enter_block(struct warp *warp)
{
    struct launch *launch = warp->launch;
    const struct path *path = &warp->running;
    launch->work += path->block->end - path->block->first + 4;
    if (launch->work > launch->block_deadline)
        stop_kernel(warp, path->block->end - 1, (struct fault){.kind = OVER_BUDGET, .lane = __builtin_ctz(path->mask)});
    TELL(&launch->listeners[OF_BLOCKS], basic_block, warp, path->block, path->mask);
}

// Runs the warp's running path for as long as no other could be due.
static inline void run_path(struct warp *warp)
{
    struct launch *launch = warp->launch;
    const struct frame *frame = warp->running.frame;
    for (;;) {
        const struct basic_block *block = warp->running.block, *next = block->next;
        uint32_t active = warp->running.mask, gone = 0;
        const struct instruction *instruction = warp->held_at ? warp->held_at : block->first;
        if (!warp->held_at) enter_block(warp);
        warp->held_at = NULL;
        for (; instruction < block->end; instruction++) {
            if (active == ALL_LANES && !launch->is_stepping && !frame->undefined &&
                block->end - instruction > QUICK_FROM &&
                (instruction = run_quickly(warp, instruction, block->end)) == block->end)
                break;
            uint32_t mask = instruction->guard.bank ? active & read_predicate(frame, instruction->guard) : active;
            if (__builtin_expect(launch->is_stepping || frame->undefined, false)) {
                ANNOUNCE(launch, step, warp, instruction);
                if (warp->held_at) return;
                if (frame->undefined) track_undefined(warp, instruction, mask);
            }
            if (!mask) continue;
            if (instruction->vector_form)
                compute_vector(frame, instruction, mask);
            else if (instruction->opcode == OP_bra && mask == active)
                next = block->targets[0];
            else
                gone = execute(warp, instruction, mask);
        }
        if (active == gone) return;
        if (warp->path_count || warp->idle_polls >= POLLS_BEFORE_YIELD) {
            jump(warp, next, active & ~gone);
            return;
        }
        warp->running.block = next;
        warp->running.mask = active & ~gone;
    }
}

static bool release_collective(struct warp *warp, bool force)
{
    for (int i = 0; i < warp->path_count; i++)
        if (warp->paths[i].state == AT_COLLECTIVE && try_collective(warp, i, force)) return true;
    return false;
}

static bool wake_spinners(struct warp *warp)
{
    bool woke = false;
    for (int i = warp->path_count; i--;) {
        struct path path = warp->paths[i];
        if (path.state != SPINNING) continue;
        warp->paths[i] = warp->paths[--warp->path_count];
        path.state = READY;
        add_path(warp, path);
        woke = true;
    }
    return woke;
}

bool run_warp(struct warp *warp)
{
    do {
        while (warp->held_at || take_path(warp)) {
            run_path(warp);
            if (warp->held_at) return false;
        }
        if (!warp->path_count || (warp->path_count == 1 && warp->paths[0].state == AT_BARRIER)) return true;
        if (release_collective(warp, false)) continue;
        if (wake_spinners(warp)) return false;
        if (!release_collective(warp, true)) return true;
    } while (true);
}
