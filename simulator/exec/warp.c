// One warp's turn. A branch can divide its lanes into splits. The split that is earliest in the code runs next, and
// splits that reach the same place merge; this is min-PC reconvergence. Lanes that keep polling memory step aside, so
// that whoever they wait for can run.
#include "internal.h"

void add_split(struct warp *warp, struct split split)
{
    if (!split.mask)
        return;

    for (struct split *other = warp->splits; other < warp->splits + warp->split_count; other++) {
        if (other->code == split.code && other->frame == split.frame && other->state == split.state) {
            other->mask |= split.mask;
            return;
        }
    }
    warp->splits[warp->split_count++] = split;
}

void remove_split(struct warp *warp, int index)
{
    warp->split_count--;
    if (index != warp->split_count)
        warp->splits[index] = warp->splits[warp->split_count];
}

// Sends lanes of the running split to another basic block.
void jump(struct warp *warp, const struct basic_block *target, uint32_t mask)
{
    if (!mask)
        return;

    bool goes_back = target->rank <= warp->running.code->rank;
    bool spins = warp->idle_polling >= POLLING_LIMIT && (goes_back || warp->lets_others_look);

    if (spins && !warp->lets_others_look)
        warp->idle_polling = 0;

    add_split(warp, (struct split){
                        .frame = warp->running.frame, .code = target, .mask = mask, .state = spins ? SPINNING : READY});
}

// Lanes inside a call come before those that have returned from it.
static bool is_earlier(const struct split *a, const struct split *b)
{
    if (a->frame->depth != b->frame->depth)
        return a->frame->depth > b->frame->depth;
    return a->code->rank < b->code->rank;
}

static bool take_earliest_split(struct warp *warp)
{
    struct split *earliest = NULL;
    for (int i = 0; i < warp->split_count; i++)
        if (warp->splits[i].state == READY && (!earliest || is_earlier(&warp->splits[i], earliest)))
            earliest = &warp->splits[i];
    if (!earliest)
        return false;

    warp->running.frame = earliest->frame;
    warp->running.code = earliest->code;
    warp->running.mask = earliest->mask;
    warp->running.state = READY;
    remove_split(warp, (int)(earliest - warp->splits));
    return true;
}

static bool release_collective(struct warp *warp, bool force)
{
    for (int i = 0; i < warp->split_count; i++)
        if (warp->splits[i].state == AT_COLLECTIVE && try_collective(warp, i, force))
            return true;
    return false;
}

static bool wake_spinners(struct warp *warp)
{
    bool has_woken_any = false;
    for (int i = warp->split_count; i--;) {
        struct split split = warp->splits[i];
        if (split.state != SPINNING)
            continue;

        remove_split(warp, i);
        split.state = READY;
        add_split(warp, split);
        has_woken_any = true;
    }
    return has_woken_any;
}

enum warp_outcome run_warp(struct warp *warp)
{
    for (;;) {
        while (warp->held_at || take_earliest_split(warp)) {
            if (run_split(warp))
                return WARP_AT_SYNCTHREADS;
            if (warp->held_at)
                return WARP_HELD;
        }

        if (!warp->split_count)
            return WARP_EXITED;
        if (warp->split_count == 1 && warp->splits[0].state == AT_BARRIER)
            return WARP_AT_BARRIER;

        if (release_collective(warp, false))
            continue;
        if (wake_spinners(warp)) {
            if (warp->lets_others_look)
                warp->idle_polling = 0;
            warp->lets_others_look = false;
            return WARP_SPINS;
        }

        // Any shuffle that is left waits for lanes that will never come. That is reported, and it goes on without them.
        if (!release_collective(warp, true))
            return WARP_AT_BARRIER;
    }
}
