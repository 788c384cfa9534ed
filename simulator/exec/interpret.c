// The interpreter's loop: it runs a split's ops, a basic block at a time, for as long as no other split could be due.
//
// Nearly all of the simulator's time is spent here, so the common ops have fast paths. Each falls back on `execute`,
// which can run any instruction.
#include "moves.h"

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

// The fast path of an access: it has the same region and the same pattern as last time, and is inside the region.
static INLINE bool hit_inline_cache(const struct frame *frame, const struct op *op, uint32_t mask,
                                    struct target *target)
{
    const struct inline_cache *cache = &frame->caches[op->cache];
    const struct pattern *pattern = cache->pattern;
    if (RARELY(!pattern || pattern->mask != mask))
        return false;

    const void *addresses = data_of(frame, op, 1);
    uint64_t address = op->address_bytes == 4 ? ((const uint32_t *)addresses)[cache->lane]
                                              : ((const uint64_t *)addresses)[cache->lane];
    uint64_t base = address - pattern->offsets[cache->lane];

    bool follows_leader = op->leader >= 0 && frame->caches[op->leader].pattern == pattern;
    if (!follows_leader && RARELY(!fits_pattern(addresses, op->address_bytes, base, pattern)))
        return false;

    uint64_t lowest = base + op->displacement - cache->origin;
    if (op->wraps_at_32_bits)
        lowest = (uint32_t)lowest;
    if (RARELY(lowest >> 32 || lowest + pattern->span > cache->region->bytes || lowest & (pattern->bytes - 1)))
        return false;

    *target = (struct target){.region = cache->region, .pattern = pattern, .lowest = lowest};
    return true;
}

static INLINE void load_argument(const struct warp *warp, const struct op *op, void *result)
{
    const uint8_t *argument = warp->block->launch->arguments + op->displacement;
    if (op->instruction->out[0].lane_bytes == 4) {
        uint32_t value = *(const word *)argument;
        EACH_LANE (lane)
            ((uint32_t *)result)[lane] = value;
    } else {
        uint64_t value;
        memcpy(&value, argument, sizeof value);
        EACH_LANE (lane)
            ((uint64_t *)result)[lane] = value;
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
        struct target target;
        if (op->kind == COMPUTE_TEMPORARY || (op->kind == COMPUTE_REGISTER && has_all_lanes)) {
            op->compute(data_of(frame, op, 0), data_of(frame, op, 1), data_of(frame, op, 2), data_of(frame, op, 3));
            continue;
        }

        bool may_write_all = has_all_lanes || op->banks[0] == TEMPORARIES;
        if (op->kind == LOAD_WORD && may_write_all && hit_inline_cache(frame, op, mask, &target)) {
            trace_access(worker, warp, op, target, LOAD, false);
            if (target.region->has_watched_loads)
                announce_load(warp, op->instruction, &target);
            load_words(data_of(frame, op, 0), target.region->data + target.lowest, target.pattern, 4);
        } else if (op->kind >= FALL_THROUGH) {
            return op;
        } else if (op->kind == LOAD_ARGUMENT && may_write_all) {
            load_argument(warp, op, data_of(frame, op, 0));
        } else if (op->kind == STORE_WORD && hit_inline_cache(frame, op, mask, &target)) {
            trace_access(worker, warp, op, target, STORE, false);
            perform_write(warp, op->instruction, &target, data_of(frame, op, 2));
        } else if ((op->kind == LOAD_WORD || op->kind == OTHER_ACCESS) && hit_inline_cache(frame, op, mask, &target)) {
            perform_access(warp, op, &target, false);
        } else {
            execute(warp, op, guarded_lanes(frame, op->instruction, mask));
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

static INLINE void enter_basic_block(struct warp *warp, struct worker *worker, const struct op *first)
{
    struct block *block = warp->block;
    const struct split *split = &warp->running;
    block->work += first->work;
    if (RARELY(block->work > block->next_checkpoint))
        check_progress(warp, waiting_at(split), first_lane(split->mask));

    *next_trace_entry(worker) = (struct trace_entry){.function = split->frame->function,
                                                     .id = first->id,
                                                     .mask = split->mask,
                                                     .kind = TRACE_BASIC_BLOCK,
                                                     .warp_index = warp->index};
}

// Runs the op that ends a basic block. Returns where the running split goes next, or NULL if none of its lanes is left.
static INLINE const struct basic_block *end_basic_block(struct warp *warp, const struct op *op)
{
    struct split *split = &warp->running;
    if (op->kind == FALL_THROUGH)
        return split->code->next;

    uint32_t taken = guarded_lanes(split->frame, op->instruction, split->mask);
    if (op->kind == BRANCH && taken == split->mask)
        return split->code->targets[0];
    if (!taken)
        return split->code->next;

    split->mask &= ~execute(warp, op, taken);
    return split->mask ? split->code->next : NULL;
}

VECTORISED void run_split(struct warp *warp)
{
    struct worker *worker = warp->block->worker;
    struct split *split = &warp->running;

    for (;;) {
        const struct op *op = split->code->ops;
        if (RARELY(warp->held_at)) {
            op += warp->held_at - split->code->first;
            warp->held_at = NULL;
        } else {
            enter_basic_block(warp, worker, op);
        }

        if (!split->frame->is_stepped)
            op = run_body(warp, worker, op);
        if (RARELY(split->frame->is_stepped))
            op = step_through(warp, op);
        if (!op)
            return;

        // A whole warp that comes to a barrier together is by far the commonest way to stop.
        if (op->kind == BARRIER && !warp->split_count) {
            warp->splits[0] =
                (struct split){.frame = split->frame, .code = split->code, .mask = split->mask, .state = AT_BARRIER};
            warp->split_count = 1;
            return;
        }

        const struct basic_block *next = end_basic_block(warp, op);
        if (!next)
            return;

        if (warp->split_count || RARELY(warp->idle_polling >= POLLING_LIMIT)) {
            jump(warp, next, split->mask);
            return;
        }
        split->code = next;
    }
}
