// The race checker's observer. It gives each access its time, and hands it to the log or to the cells.
#include "race.h"

enum { TIME_LIMIT = INT32_MAX };

void forget_races(struct region *region)
{
    struct race_shadow *shadow = region->shadows[RACE_SHADOW];
    if (!shadow)
        return;

    free_log(&shadow->log, region);
    free_cells(shadow->cells);
    free(shadow);
    region->shadows[RACE_SHADOW] = NULL;
}

OUT_OF_LINE static struct race_shadow *start_period(struct region *region, uint32_t period_start)
{
    if (!region->shadows[RACE_SHADOW])
        region->shadows[RACE_SHADOW] = allocate(sizeof(struct race_shadow));

    struct race_shadow *shadow = region->shadows[RACE_SHADOW];
    shadow->period_start = period_start;
    shadow->is_by_cell = false;
    clear_log(&shadow->log);
    return shadow;
}

static INLINE uint64_t stamp_of(const struct access *access, uint32_t time)
{
    return (uint64_t)time << 32 | access->instruction->id << ID_SHIFT | thread_of(access, 0);
}

OUT_OF_LINE static void check_by_cell(struct race_checker *races, const struct access *access, struct view view)
{
    struct race_shadow *shadow = access->region->shadows[RACE_SHADOW];
    if (!shadow->is_by_cell)
        stamp_log(shadow, access->region, view);

    uint64_t stamp = stamp_of(access, view.now);
    if (is_strong(access->instruction)) {
        pass_flags(races->order, access);
        stamp |= STRONG;
    }
    check_cells(races, access, view, stamp);
}

static INLINE void check_access(struct race_checker *races, const struct access *access, struct view view,
                                bool needs_cells)
{
    struct race_shadow *shadow = access->region->shadows[RACE_SHADOW];
    if (!shadow || shadow->period_start != view.period_start)
        shadow = start_period(access->region, view.period_start);

    needs_cells |= shadow->is_by_cell || access->kind == ATOMIC || access->instruction->flags & (VOLATILE | RELAXED);
    if (needs_cells || !log_access(&shadow->log, access, stamp_of(access, view.now)))
        check_by_cell(races, access, view);
}

static void on_shared_access(struct observer *observer, const struct access *access)
{
    uint32_t barrier = access->when.last_barrier;
    struct view view = {
        .now = access->when.clock, .period_start = barrier, .turn_start = barrier, .last_barrier = barrier};
    check_access((struct race_checker *)observer, access, view, false);
}

static void start_epoch(struct race_checker *races, struct moment when)
{
    struct view *view = &races->global_view;
    view->now = view->period_start + races->epochs.count;

    const struct epoch *last = races->epochs.count ? LAST(&races->epochs) : NULL;
    if (!last || last->block != when.block)
        view->turn_start = view->now;
    if (!last || last->block != when.block || last->clock < when.last_barrier)
        view->last_barrier = view->now;
    PUSH(&races->epochs, {.block = when.block, .clock = when.clock});

    struct checkers *checkers = races->checker.checkers;
    if (view->now > TIME_LIMIT && !checkers->unsupported)
        checkers->unsupported = format("a run with more than %d blocks and barriers", TIME_LIMIT);
}

static void on_global_access(struct observer *observer, const struct access *access)
{
    struct race_checker *races = (struct race_checker *)observer;
    if (!access->region->is_writable)
        return;

    const struct epoch *last = races->epochs.count ? LAST(&races->epochs) : NULL;
    if (!last || last->block != access->when.block || last->clock != access->when.clock)
        start_epoch(races, access->when);

    check_access(races, access, races->global_view, access->kind == STORE && may_keep_old_value(access->instruction));
}

static void on_block_start(struct observer *observer, struct block *block)
{
    *(struct race_state *)block_state(observer, block) = (struct race_state){0};
}

static void free_shadows(struct observer *observer, struct block *block)
{
    EACH (region, &block->shared)
        if (*region)
            forget_races(*region);
}

static void on_finish(struct observer *observer, struct launch *launch)
{
    struct race_checker *races = (struct race_checker *)observer;
    races->checker.checkers->race_clock = races->global_view.period_start + races->epochs.count;
    CLEAR(&races->epochs);
    free(races);
}

void watch_races(struct checkers *checkers, struct launch *launch)
{
    struct race_checker races = {.checker.observer = {.block_start = on_block_start,
                                                      .shared_access = on_shared_access,
                                                      .global_access = on_global_access,

                                                      .finish = on_finish,
                                                      .block_state_bytes = sizeof(struct race_state),
                                                      .free_block_state = free_shadows},
                                 .order = watch_synchronisation(checkers, launch),
                                 .global_view.period_start = checkers->race_clock + 1};
    add_checker(checkers, launch, &races.checker, sizeof races);
}
