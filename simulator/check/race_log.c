// The race checker's fast path. It proves, a whole warp at a time, that an access conflicts with none before it.
//
// One bitmap has the bytes that have been stored to, and another those that have been loaded. A load is entered in its
// bitmap only when some store has to be checked against it, so a period with no stores costs almost nothing.
#include "byte_set.h"
#include "race.h"

enum { UNMARKED_LIMIT = 8, COPY_LIMIT = 1 << 12, SHORTEST_LOG_LIMIT = 1 << 14, BYTES_PER_ENTRY = 16 };

void clear_log(struct race_log *log)
{
    EACH_WORD (word, log->marked)
        log->stored[word] = 0;
    if (log->has_marked_loads)
        EACH_WORD (word, log->marked)
            log->loaded[word] = 0;

    log->has_marked_loads = false;
    log->marked = (struct range){0};
    log->accesses.count = log->copies.count = 0;
    log->marked_count = log->last_store = 0;
}

void free_log(struct race_log *log, const struct region *region)
{
    CLEAR(&log->accesses);
    CLEAR(&log->copies);
    free_sparse(log->loaded, byte_set_bytes(region));
    free_sparse(log->stored, byte_set_bytes(region));
}

static INLINE bool touches_any(const uint64_t *set, const struct pattern *pattern, uint32_t lowest)
{
    EACH_ACTIVE (lane, pattern->run_starts)
        if (has_any(set, run_at(pattern, lowest, lane)))
            return true;
    return false;
}

// Returns whether none of the bytes was in the set already.
static INLINE bool mark(struct race_log *log, uint64_t *set, const struct pattern *pattern, uint32_t lowest)
{
    log->marked.start = log->marked.end ? MIN(log->marked.start, lowest) : lowest;
    log->marked.end = MAX(log->marked.end, (uint64_t)lowest + pattern->span);

    uint64_t added = 0;
    EACH_ACTIVE (lane, pattern->run_starts)
        added += add_bytes(set, run_at(pattern, lowest, lane));
    return added == (uint64_t)lane_count(pattern->mask) * pattern->bytes;
}

// Whether each thread is back at the very bytes of a logged access, with no synchronisation since.
static INLINE bool is_by_same_threads(const struct logged_access *logged, const struct access *access, uint64_t stamp)
{
    bool is_same_warp_and_time =
        time_of(logged->stamp) == time_of(stamp) && ((logged->stamp ^ stamp) & THREAD_MASK) == 0;
    return is_same_warp_and_time && logged->pattern == access->pattern && logged->lowest == access->lowest;
}

// In `a[i] += x`, the store follows a load by the same threads, which need not be kept: whatever would conflict with
// that load conflicts with the store too. So the last few loads are left unmarked if they are out of the store's way.
static INLINE void mark_loads(struct race_log *log, const struct access *store, uint64_t stamp)
{
    for (size_t i = log->marked_count; i < log->accesses.count; i++) {
        struct logged_access *load = &log->accesses.items[i];
        if (load->state == UNMARKED_LOAD && is_by_same_threads(load, store, stamp))
            load->state = DROPPED_LOAD;

        if (load->state == UNMARKED_LOAD) {
            const struct pattern *pattern = logged_pattern(log, load);
            bool is_near = load->lowest < (uint64_t)store->lowest + store->pattern->span &&
                           store->lowest < (uint64_t)load->lowest + pattern->span;
            if (!is_near && log->accesses.count - i <= UNMARKED_LIMIT)
                continue;

            mark(log, log->loaded, pattern, load->lowest);
            load->state = MARKED_LOAD;
            log->has_marked_loads = true;
        }
        if (i == log->marked_count)
            log->marked_count++;
    }
}

OUT_OF_LINE static bool make_room(struct race_log *log, const struct region *region)
{
    if (log->accesses.count > MAX(SHORTEST_LOG_LIMIT, region->bytes / BYTES_PER_ENTRY))
        return false;

    RESERVE(&log->accesses, log->accesses.count + 1);
    return true;
}

// A log that grows too long would cost more than stamps.
static INLINE bool append_access(struct race_log *log, const struct access *access, uint64_t stamp)
{
    if (RARELY(log->accesses.count == log->accesses.capacity) && !make_room(log, access->region))
        return false;

    struct logged_access logged = {.pattern = access->pattern,
                                   .stamp = stamp,
                                   .lowest = access->lowest,
                                   .state = access->kind == LOAD ? UNMARKED_LOAD : LOGGED_STORE};
    if (RARELY(!access->pattern->is_kept)) {
        if (log->copies.count == COPY_LIMIT)
            return false;

        logged.pattern = NULL;
        logged.copy = log->copies.count;
        PUSH(&log->copies, *access->pattern);
    }

    log->accesses.items[log->accesses.count++] = logged;
    return true;
}

VECTORISED static bool log_among_stores(struct race_log *log, const struct access *access, uint64_t stamp)
{
    if (log->last_store && is_by_same_threads(&log->accesses.items[log->last_store - 1], access, stamp))
        return true;

    if (access->kind == LOAD)
        return !touches_any(log->stored, access->pattern, access->lowest) && append_access(log, access, stamp);

    if (!log->stored) {
        log->loaded = allocate_sparse(byte_set_bytes(access->region));
        log->stored = allocate_sparse(byte_set_bytes(access->region));
    }

    mark_loads(log, access, stamp);
    if (log->has_marked_loads && touches_any(log->loaded, access->pattern, access->lowest))
        return false;
    if (!mark(log, log->stored, access->pattern, access->lowest) || !append_access(log, access, stamp))
        return false;

    log->last_store = log->accesses.count;
    return true;
}

bool log_access(struct race_log *log, const struct access *access, uint64_t stamp)
{
    if (access->kind == LOAD && !log->last_store)
        return append_access(log, access, stamp);
    return log_among_stores(log, access, stamp);
}
