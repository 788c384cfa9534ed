// A block has 16 barriers. __syncthreads() is barrier 0, and opens when every warp that has not exited is there. With
// PTX's `bar.sync number, count`, a barrier opens when `count` threads have arrived, and a warp always counts as 32.
// `bar.arrive` counts towards a barrier without waiting at it.
#include "internal.h"

static bool has_thread_count(const struct instruction *barrier)
{
    return barrier->in_count - (barrier->flags & REDUCE ? 1 : 0) == 2;
}

static _Noreturn void refuse_barrier(struct warp *warp, enum fault_kind kind, const char *text)
{
    warp->running = warp->splits[0];
    stop_kernel(warp, waiting_at(&warp->running),
                (struct fault){.kind = kind, .lane = first_lane(warp->running.mask), .text = text});
}

static void release_warp(struct warp *warp)
{
    for (struct split *split = warp->splits; split < warp->splits + warp->split_count; split++) {
        split->code = split->code->next;
        split->state = READY;
    }
}

OUT_OF_LINE static void check_named_arrival(struct warp *warp, uint32_t number, uint32_t thread_count)
{
    const struct block *block = warp->block;
    if (number >= BARRIER_LIMIT)
        refuse_barrier(warp, BAD_BARRIER, "Barriers are numbered from 0 to 15.");

    if (has_thread_count(waiting_at(warp->splits)) && (!thread_count || thread_count % LANES))
        refuse_barrier(warp, BAD_BARRIER,
                       "Its count of threads must be a multiple of 32, since barriers count whole warps.");
    if (thread_count > (uint32_t)block->launch->warp_count * LANES)
        refuse_barrier(warp, BAD_BARRIER, "Its count is more than the number of threads in the block.");

    const struct barrier *barrier = &block->barriers[number];
    if (barrier->arrived && barrier->thread_count != thread_count)
        refuse_barrier(warp, BAD_BARRIER,
                       "Other warps are at the barrier with this number, and gave a different count of threads. "
                       "__syncthreads() uses number 0.");
    if (has_lane(barrier->arrived, warp->index))
        refuse_barrier(warp, BAD_BARRIER, "Its warp has already arrived at this barrier, which has not opened yet.");
}

// __syncthreads_count, __syncthreads_and and __syncthreads_or.
OUT_OF_LINE static void reduce_at_barrier(struct block *block, uint32_t warps)
{
    uint32_t threads = 0;
    uint32_t votes = 0;
    EACH_ACTIVE (index, warps) {
        const struct warp *warp = &block->warps[index];
        for (const struct split *split = warp->splits; split < warp->splits + warp->split_count; split++) {
            const struct instruction *barrier = waiting_at(split);
            threads += lane_count(split->mask);
            EACH_ACTIVE (lane, split->mask)
                votes += read_lane(split->frame, barrier->in[barrier->in_count - 1], (int)lane) != 0;
        }
    }

    EACH_ACTIVE (index, warps) {
        const struct warp *warp = &block->warps[index];
        for (const struct split *split = warp->splits; split < warp->splits + warp->split_count; split++) {
            const struct instruction *barrier = waiting_at(split);
            uint32_t result = votes;
            if (barrier->mode == MODE_or)
                result = votes > 0;
            if (barrier->mode == MODE_and)
                result = votes == threads;

            EACH_ACTIVE (lane, split->mask)
                write_lane(split->frame, barrier->out[0], (int)lane, result);
        }
    }
}

static void open_barrier(struct block *block, int number)
{
    struct barrier *barrier = &block->barriers[number];
    if (barrier->thread_count)
        before_partial_sync(block);

    block->now.clock++;
    TELL(&block->launch->executor->barrier_observers, barrier, block, number);
    if (!barrier->thread_count)
        block->now.last_barrier = block->now.clock;
    *next_trace_entry(block->worker) = (struct trace_entry){.kind = TRACE_BARRIER};

    if (barrier->is_mixed && barrier->waiting &&
        waiting_at(block->warps[first_lane(barrier->waiting)].splits)->flags & REDUCE)
        reduce_at_barrier(block, barrier->waiting);
    EACH_ACTIVE (index, barrier->waiting)
        release_warp(&block->warps[index]);

    block->waiting_warps &= ~barrier->waiting;
    block->barriers_in_use &= ~(1u << number);
    *barrier = (struct barrier){0};
}

void arrive_at_barrier(struct warp *warp)
{
    struct block *block = warp->block;
    const struct split *split = warp->splits;
    const struct instruction *instruction = waiting_at(split);

    uint32_t number = barrier_number(split);
    uint32_t thread_count =
        has_thread_count(instruction) ? read_lane(split->frame, instruction->in[1], first_lane(split->mask)) : 0;
    if (number || has_thread_count(instruction) || block->barriers[0].thread_count)
        check_named_arrival(warp, number, thread_count);

    struct barrier *barrier = &block->barriers[number];
    barrier->arrived |= 1u << warp->index;
    barrier->thread_count = thread_count;
    barrier->is_mixed = true;
    block->barriers_in_use |= 1u << number;

    if (instruction->flags & ARRIVE) {
        release_warp(warp);
    } else {
        barrier->waiting |= 1u << warp->index;
        block->waiting_warps |= 1u << warp->index;
    }
    if (!thread_count)
        return;

    before_partial_sync(block);
    block->now.clock++;
    ANNOUNCE(block->launch, arrival, warp, (int)number);
    if ((uint32_t)lane_count(barrier->arrived) * LANES == thread_count)
        open_barrier(block, (int)number);
}

// The usual case: a whole warp, at barrier 0, with no count.
void arrive_at_syncthreads(struct warp *warp)
{
    struct block *block = warp->block;
    struct barrier *barrier = &block->barriers[0];
    if (RARELY(barrier->thread_count))
        check_named_arrival(warp, 0, 0);

    const struct split *split = warp->splits;
    barrier->is_mixed |=
        split->frame->caller || split->mask != warp->threads || (barrier->code && barrier->code != split->code);
    barrier->code = split->code;

    uint32_t bit = 1u << warp->index;
    barrier->arrived |= bit;
    barrier->waiting |= bit;
    block->waiting_warps |= bit;
    block->barriers_in_use |= 1;
}

// A barrier for the whole block can also be completed by a warp that exits, so it is looked at after each round.
bool open_barriers(struct block *block)
{
    EACH_ACTIVE (number, block->barriers_in_use) {
        const struct barrier *barrier = &block->barriers[number];
        if (barrier->thread_count || barrier->waiting != block->live_warps)
            continue;

        open_barrier(block, (int)number);
        return true;
    }
    return false;
}

_Noreturn void report_closed_barrier(struct block *block)
{
    refuse_barrier(&block->warps[first_lane(block->waiting_warps)], BARRIER_NEVER_OPENS, NULL);
}
