// Each worker collects the trace of its blocks in a buffer, and hands it to the observers when the buffer is full.
#include "internal.h"

// In its turn, a worker keeps the buffer small enough to stay in the host's L1 cache. Ahead of its turn it cannot empty
// the buffer, so that grows, up to a limit.
enum { SMALL_TRACE = 256, LARGEST_TRACE = 1 << 19 };

void flush_trace(struct worker *worker)
{
    size_t count = worker->trace_next - worker->trace;
    if (count)
        ANNOUNCE(worker->launch, trace, worker->trace, count);

    worker->trace_next = worker->trace;
    worker->trace_end = worker->trace + MIN(worker->trace_capacity, SMALL_TRACE);
    worker->loose_count = 0;
}

void make_room_in_trace(struct worker *worker)
{
    size_t count = worker->trace_next - worker->trace;
    if (count == LARGEST_TRACE) {
        take_turn(worker->running);
        return;
    }
    if (count && worker->has_turn) {
        flush_trace(worker);
        return;
    }

    if (count == worker->trace_capacity) {
        worker->trace_capacity = MAX(SMALL_TRACE, 2 * count);
        worker->trace = reallocate(worker->trace, worker->trace_capacity * sizeof *worker->trace);
    }
    worker->trace_next = worker->trace + count;
    worker->trace_end = worker->trace + worker->trace_capacity;
}
