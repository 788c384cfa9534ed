// A thread's own variables: one array that runs into the next, and values that are computed with before they are set.
// Merely copying an unset value, as with a struct that is partly filled, is no finding.
#include "check.h"

struct local_watcher {
    struct observer observer;
    struct checkers *checkers;
    LIST(struct frames_at_depth {
        LIST(uint32_t) written[WARP_LIMIT]; // for each byte, the lanes that have written it
    })
    depths;
    LIST(const struct instruction *) unset_loads;
};

static uint32_t *written_lanes(struct local_watcher *watcher, const struct warp *warp, const struct frame *frame)
{
    while (watcher->depths.count <= (size_t)frame->depth) PUSH(&watcher->depths, {0});
    struct frames_at_depth *frames = &watcher->depths.items[frame->depth];
    while (frames->written[warp->index].count < frame->local.bytes) PUSH(&frames->written[warp->index], 0);
    return frames->written[warp->index].items;
}

static void report(struct local_watcher *watcher, enum finding_kind kind, const struct warp *warp,
                   const struct instruction *site, int lane, const char *deed)
{
    struct checkers *checkers = watcher->checkers;
    if (is_repeat(&checkers->findings, kind, site->location, "local")) return;
    checkers->culprit = warp->index * LANES + lane;
    char *kernel = demangle(warp->launch->kernel->name);
    add_finding(&checkers->findings, kind, site->location, "local", "in %s, %s %s", kernel,
                thread_words(warp->launch, warp->launch->block_number, checkers->culprit).text, deed);
    free(kernel);
}

static void on_basic_block(struct observer *observer, const struct warp *warp, const struct basic_block *block,
                           uint32_t mask)
{
    struct frame *frame = warp->running.frame;
    if (block != frame->function->blocks.items || block->loop_size) return;
    uint32_t *written = written_lanes((struct local_watcher *)observer, warp, frame);
    for (uint64_t byte = 0; byte < frame->local.bytes; byte++) written[byte] &= ~mask;
    EACH (unset, &frame->function->unset) mark_undefined(frame, unset->operand, (struct undefined){mask, unset->user});
}

static bool leaves_array(struct local_watcher *watcher, const struct access *access)
{
    const struct function *function = access->warp->running.frame->function;
    if (!function->arrays) return false;
    struct array_bounds array = function->arrays[access->instruction - function->instructions.items];
    EACH_ACTIVE (lane, array.end ? access->mask : 0) {
        if (access->offsets[lane] >= array.start && access->offsets[lane] < array.end) continue;
        report(watcher, MEMORY, access->warp, access->site, (int)lane,
               access->offsets[lane] < array.start
                   ? "went before the start of a local array, into another variable. Check for a negative index."
                   : "went past the end of a local array, into another variable. Check the index and the size.");
        return true;
    }
    return false;
}

static void check_load(struct local_watcher *watcher, const struct access *access, const uint32_t *written)
{
    const struct instruction *load = access->instruction;
    uint32_t size = types[load->type].bytes;
    for (int element = 0; element < load->elements; element++) {
        uint32_t unset = access->mask;
        EACH_ACTIVE (lane, access->mask)
            for (uint32_t byte = 0; byte < size && unset >> lane & 1; byte++)
                unset &= ~(written[access->offsets[lane] + element * size + byte] & 1u << lane);
        if (!unset) continue;
        mark_undefined(access->warp->running.frame, load->out[element], (struct undefined){unset, load});
        bool is_known = false;
        EACH (known, &watcher->unset_loads) is_known |= *known == load;
        if (!is_known) PUSH(&watcher->unset_loads, load);
    }
}

static void on_access(struct observer *observer, const struct access *access)
{
    if (access->region->space != LOCAL) return;
    struct local_watcher *watcher = (struct local_watcher *)observer;
    const struct frame *owner = access->warp->running.frame;
    while (access->region != &owner->local) owner = owner->caller;
    bool is_outside = leaves_array(watcher, access);
    if (!owner->function->is_users) return;
    uint32_t *written = written_lanes(watcher, access->warp, owner);
    const struct instruction *instruction = access->instruction;
    if (access->kind != LOAD && access->shape == UNIFORM)
        for (uint32_t byte = 0; byte < access->bytes; byte++) written[access->lowest + byte] |= access->mask;
    else if (access->kind != LOAD)
        EACH_ACTIVE (lane, access->mask)
            for (uint32_t byte = 0; byte < access->bytes; byte++) written[access->offsets[lane] + byte] |= 1u << lane;
    else if (instruction->flags & COMPUTED_WITH && !instruction->is_from_toolkit && !is_outside)
        check_load(watcher, access, written);
}

static void on_fault(struct observer *observer, const struct fault *fault)
{
    struct local_watcher *watcher = (struct local_watcher *)observer;
    bool is_local = fault->instruction->opcode != OP_ld;
    EACH (load, &watcher->unset_loads) is_local |= *load == fault->instruction;
    if (fault->kind == UNWRITTEN_USED && is_local)
        report(watcher, INIT, fault->warp, fault->site, fault->lane,
               "computed with a local variable that it had never set. Such variables and arrays start as rubbish: give "
               "it a first value, as in `sum = 0`.");
}

static void on_finish(struct observer *observer, struct launch *launch)
{
    struct local_watcher *watcher = (struct local_watcher *)observer;
    EACH (frames, &watcher->depths)
        for (int warp = 0; warp < WARP_LIMIT; warp++) CLEAR(&frames->written[warp]);
    CLEAR(&watcher->depths);
    CLEAR(&watcher->unset_loads);
    free(watcher);
}

struct observer *watch_locals(struct checkers *checkers, const struct function *kernel)
{
    bool is_needed = kernel->local_bytes || kernel->unset.count;
    EACH (instruction, &kernel->instructions) is_needed |= instruction->call != NULL;
    if (!is_needed) return NULL;
    struct local_watcher watcher = {{.basic_block = on_basic_block,
                                     .access = on_access,
                                     .fault = on_fault,
                                     .finish = on_finish,
                                     .hearing = IGNORES_SETTLED_LOADS},
                                    checkers};
    return duplicate(&watcher, sizeof watcher);
}
