// The interpreter's loop: it runs a split's ops, a basic block at a time, for as long as no other split could be due.
//
// Nearly all of the simulator's time is spent here, so the common ops have fast paths. Each falls back on `execute`,
// which can run any instruction.
#include "moves.h"

enum { PREFETCH_BYTES = 16 << 10 };

static INLINE void *data_of(const struct frame *frame, const struct op *op, int place)
{
    return frame->banks[op->banks[place]] + op->offsets[place];
}

// Whether the lanes' addresses still lie as a pattern says, if its lowest is at `base`.
static INLINE bool fits_pattern(const void *addresses, int address_bytes, uint64_t base, const struct pattern *pattern)
{
    if (address_bytes == 4) {
        uint32_t differences = 0;
        EACH_LANE (lane)
            differences |=
                (((const uint32_t *)addresses)[lane] - (uint32_t)base - pattern->offsets[lane]) & pattern->active[lane];
        return !differences;
    }

    uint64_t differences = 0;
    EACH_LANE (lane)
        differences |=
            (((const uint64_t *)addresses)[lane] - base - pattern->offsets[lane]) & (int64_t)pattern->active[lane];
    return !differences;
}

static INLINE bool is_inside(const struct inline_cache *cache, uint64_t lowest, struct target *target)
{
    *target = (struct target){.region = cache->region, .pattern = cache->pattern, .lowest = lowest};
    return !RARELY(lowest > cache->region->bytes - cache->pattern->span);
}

// An access that has a leader is a fixed distance from it, so only its bounds need to be checked.
static INLINE bool follow_leader(const struct frame *frame, const struct op *op, uint32_t mask, struct target *target)
{
    const struct inline_cache *leader = &frame->caches[op->leader];
    if (RARELY(!leader->pattern || leader->pattern->mask != mask))
        return false;

    return is_inside(leader, leader->position + op->displacement, target);
}

// The fast path of any other access: it has the same region and the same pattern as last time.
static INLINE bool hit_inline_cache(const struct frame *frame, const struct op *op, uint32_t mask,
                                    struct target *target)
{
    struct inline_cache *cache = &frame->caches[op->cache];
    const struct pattern *pattern = cache->pattern;
    if (RARELY(!pattern || pattern->mask != mask))
        return false;

    const void *addresses = data_of(frame, op, 1);
    uint64_t address = op->address_bytes == 4 ? ((const uint32_t *)addresses)[cache->lane]
                                              : ((const uint64_t *)addresses)[cache->lane];
    uint64_t base = address - pattern->offsets[cache->lane];
    if (RARELY(!fits_pattern(addresses, op->address_bytes, base, pattern)))
        return false;

    uint64_t lowest = base + op->displacement - cache->origin;
    if (op->wraps_at_32_bits)
        lowest = (uint32_t)lowest;
    cache->position = lowest - op->displacement;

    // Later blocks will probably go on through the same array, but in too ragged an order for the host to foresee.
    const uint8_t *later = cache->region->data + MIN(lowest + PREFETCH_BYTES, cache->region->bytes);
    __builtin_prefetch(later, 0, 2);
    __builtin_prefetch(later + 64, 0, 2);

    return !RARELY(lowest & (pattern->bytes - 1)) && is_inside(cache, lowest, target);
}

static INLINE bool find_target(const struct frame *frame, const struct op *op, uint32_t mask, struct target *target)
{
    if (op->kind < LOAD_WORD || op->kind == OTHER_INSTRUCTION)
        return false;
    if (op->leader < 0)
        return hit_inline_cache(frame, op, mask, target);

    // A write's leader may have been a load from memory that cannot be written.
    bool is_found = follow_leader(frame, op, mask, target);
    return is_found && (op->instruction->opcode == OP_ld || target->region->is_writable);
}

// Any op that the loop below does not run itself.
VECTORISED static void run_other_op(struct warp *warp, const struct op *op)
{
    const struct frame *frame = warp->running.frame;
    uint32_t mask = warp->running.mask;
    struct target target;

    if (!find_target(frame, op, mask, &target)) {
        execute(warp, op, guarded_lanes(frame, op->instruction, mask));
    } else if (op->kind == STORE_WORD) {
        trace_access(warp->block->worker, warp, op, target, STORE, false);
        perform_write(warp, op->instruction, &target, data_of(frame, op, 2));
    } else {
        perform_access(warp, op, &target, false);
    }
}

// Runs ops up to the one that ends the basic block, and returns that one. It returns sooner if an observer asks for
// steps.
static INLINE const struct op *run_body(struct warp *warp, struct worker *worker, const struct op *op)
{
    const struct frame *frame = warp->running.frame;
    uint32_t mask = warp->running.mask;

    // A result is written to all 32 lanes at once, unless other lanes of the frame have values there.
    bool has_all_lanes = mask == frame->lanes;

    for (;; op++) {
        if (op->kind == COMPUTE_TEMPORARY || (op->kind == COMPUTE_REGISTER && has_all_lanes)) {
            op->compute(data_of(frame, op, 0), data_of(frame, op, 1), data_of(frame, op, 2), data_of(frame, op, 3));
            continue;
        }
        if (op->kind >= FALL_THROUGH)
            return op;

        struct target target;
        bool is_found = false;
        if (has_all_lanes || op->banks[0] == TEMPORARIES) {
            if (op->kind == LOAD_NEXT_WORD)
                is_found = follow_leader(frame, op, mask, &target);
            else if (op->kind == LOAD_WORD)
                is_found = hit_inline_cache(frame, op, mask, &target);
        }

        if (is_found) {
            trace_access(worker, warp, op, target, LOAD, false);
            bool is_watched = target.region->has_watched_loads;
            if (is_watched)
                announce_load(warp, op->instruction, target.region, target.pattern, target.lowest);

            load_words(data_of(frame, op, 0), target.region->data + target.lowest, target.pattern, 4);
            if (!is_watched)
                continue;
        } else {
            run_other_op(warp, op);
        }

        if (RARELY(frame->is_stepped))
            return op + 1;
    }
}

// The same, with a step announced before each instruction. Returns NULL if an observer holds the warp.
OUT_OF_LINE static const struct op *step_through(struct warp *warp, const struct op *op)
{
    for (; op->kind != FALL_THROUGH; op++) {
        ANNOUNCE(warp->block->launch, step, warp, op->instruction);
        if (warp->held_at)
            return NULL;
        if (op->kind > FALL_THROUGH)
            break;

        execute(warp, op, guarded_lanes(warp->running.frame, op->instruction, warp->running.mask));
    }
    return op;
}

static INLINE void enter_basic_block(struct warp *warp, struct worker *worker, const struct basic_block *code)
{
    struct block *block = warp->block;
    const struct split *split = &warp->running;
    block->work += code->work;
    if (RARELY(block->work > block->next_checkpoint))
        check_progress(warp, waiting_at(split), first_lane(split->mask));

    struct trace_entry *entry = next_trace_entry(worker);
    entry->kind = TRACE_BASIC_BLOCK;
    entry->id = code->first_id;
    entry->mask = split->mask;
    entry->warp_index = warp->index;
}

// Runs the op that ends a basic block. Returns where the running split goes next, or NULL if none of its lanes is left.
static INLINE const struct basic_block *end_basic_block(struct warp *warp, const struct basic_block *code,
                                                        const struct op *op)
{
    struct split *split = &warp->running;
    if (op->kind == FALL_THROUGH)
        return code->next;

    uint32_t taken = guarded_lanes(split->frame, op->instruction, split->mask);
    if (op->kind == BRANCH && taken == split->mask)
        return code->targets[0];
    if (!taken)
        return code->next;

    split->mask &= ~execute(warp, op, taken);
    return split->mask ? code->next : NULL;
}

VECTORISED bool run_split(struct warp *warp)
{
    struct worker *worker = warp->block->worker;
    struct split *split = &warp->running;

    for (const struct basic_block *code = split->code;; split->code = code) {
        const struct op *op = code->ops;
        if (RARELY(warp->held_at)) {
            op += warp->held_at - code->first;
            warp->held_at = NULL;
        } else {
            enter_basic_block(warp, worker, code);
        }

        if (!split->frame->is_stepped)
            op = run_body(warp, worker, op);
        if (RARELY(split->frame->is_stepped))
            op = step_through(warp, op);
        if (!op)
            return false;

        if (op->kind == SYNCTHREADS && !warp->split_count) {
            warp->splits[0] =
                (struct split){.frame = split->frame, .code = code, .mask = split->mask, .state = AT_BARRIER};
            warp->split_count = 1;
            return true;
        }

        code = end_basic_block(warp, code, op);
        if (!code)
            return false;

        if (warp->split_count || RARELY(warp->idle_polling >= POLLING_LIMIT)) {
            jump(warp, code, split->mask);
            return false;
        }
    }
}
