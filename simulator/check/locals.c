// A thread's own variables: one array that runs into the next, and values that are computed with before they are set.
// Merely copying an unset value, as with a struct that is partly filled, is no finding.
#include "internal.h"

struct local_checker {
    struct checker checker;
    struct checker *tracker;
};

struct local_state {
    LIST(struct frames_at_depth {
        LIST(uint32_t) written[WARP_LIMIT]; // for each byte, the lanes that have written it
    })
    depths;
};

static uint32_t *written_lanes(struct observer *observer, const struct warp *warp, const struct frame *frame)
{
    struct local_state *state = block_state(observer, warp->block);
    while (state->depths.count <= (size_t)frame->depth)
        APPEND(&state->depths);

    struct frames_at_depth *frames = &state->depths.items[frame->depth];
    while (frames->written[warp->index].count < frame->local.bytes)
        PUSH(&frames->written[warp->index], 0);
    return frames->written[warp->index].items;
}

static void mark_unset(struct local_checker *locals, struct warp *warp, struct frame *frame, struct operand result,
                       const struct instruction *site, uint32_t lanes)
{
    struct cause cause = {
        .kind = UNSET_VARIABLE, .site = site_of(frame, site), .warp_index = warp->index, .mask = lanes};
    mark_undefined(frame, result, (struct undefined){lanes, keep_cause(locals->tracker, warp->block, &cause)});
}

static void on_frame_start(struct observer *observer, struct warp *warp, struct frame *frame)
{
    uint32_t *written = written_lanes(observer, warp, frame);
    for (uint64_t byte = 0; byte < frame->local.bytes; byte++)
        written[byte] &= ~frame->lanes;

    EACH (unset, &frame->function->unset)
        mark_unset((struct local_checker *)observer, warp, frame, unset->operand, unset->user, frame->lanes);
}

static bool leaves_array(struct local_checker *locals, const struct access *access)
{
    const struct function *function = access->instruction->function;
    if (!function->arrays)
        return false;

    struct array_bounds array = function->arrays[access->instruction - function->instructions.items];
    bool is_inside = access->lowest >= array.start && access->lowest + access->pattern->span <= array.end;
    if (!array.end || is_inside)
        return false;

    EACH_ACTIVE (lane, access->pattern->mask) {
        uint32_t offset = offset_of(access, lane);
        if (offset >= array.start && offset < array.end)
            continue;

        blame(&locals->checker, MEMORY, "local", culprit_of(access, lane), "%s",
              offset < array.start
                  ? "went before the start of a local array, into another variable. Check for a negative index."
                  : "went past the end of a local array, into another variable. Check the index and the size.");
        return true;
    }
    return false;
}

static void check_load(struct local_checker *locals, const struct access *access, const uint32_t *written)
{
    const struct instruction *load = access->instruction;
    uint32_t size = types[load->type].bytes;

    for (int element = 0; element < load->elements; element++) {
        uint32_t unset = access->pattern->mask;
        for (uint32_t byte = element * size; byte < (element + 1) * size && unset; byte++) {
            if (access->pattern->shape == UNIFORM)
                unset &= ~written[access->lowest + byte];
            else
                EACH_ACTIVE (lane, unset)
                    unset &= ~(written[offset_of(access, lane) + byte] & 1u << lane);
        }

        if (unset)
            mark_unset(locals, access->warp, access->warp->running.frame, load->out[element], load, unset);
    }
}

static void note_store(const struct access *access, uint32_t *written)
{
    const struct pattern *pattern = access->pattern;
    for (uint32_t byte = 0; byte < pattern->bytes; byte++) {
        if (pattern->shape == UNIFORM)
            written[access->lowest + byte] |= pattern->mask;
        else
            EACH_ACTIVE (lane, pattern->mask)
                written[offset_of(access, lane) + byte] |= 1u << lane;
    }
}

static void on_access(struct observer *observer, const struct access *access)
{
    struct local_checker *locals = (struct local_checker *)observer;
    bool is_outside = leaves_array(locals, access);

    const struct frame *owner = access->warp->running.frame;
    while (access->region != &owner->local)
        owner = owner->caller;
    if (!owner->function->is_users)
        return;

    uint32_t *written = written_lanes(observer, access->warp, owner);
    const struct instruction *instruction = access->instruction;
    if (access->kind != LOAD)
        note_store(access, written);
    else if (instruction->facts & COMPUTED_WITH && !instruction->is_from_toolkit && !is_outside)
        check_load(locals, access, written);
}

static void free_state(struct observer *observer, struct block *block)
{
    struct local_state *state = block_state(observer, block);
    EACH (frames, &state->depths)
        for (int warp = 0; warp < WARP_LIMIT; warp++)
            CLEAR(&frames->written[warp]);
    CLEAR(&state->depths);
}

void watch_locals(struct checkers *checkers, struct launch *launch, struct checker *tracker)
{
    const struct function *kernel = launch->kernel;
    if (!kernel->local_bytes && !kernel->unset.count && !kernel->has_calls)
        return;

    struct local_checker locals = {.checker.observer = {.frame_start = on_frame_start,
                                                        .local_access = on_access,
                                                        .block_state_bytes = sizeof(struct local_state),
                                                        .free_block_state = free_state},
                                   .tracker = tracker};
    add_checker(checkers, launch, &locals.checker, sizeof locals);
}
