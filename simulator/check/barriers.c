// Barriers that a block's threads do not reach together. A thread may exit before a barrier, but it may not wait at
// another one, or go round this one and carry on with the code behind it.
#include "check.h"

struct barrier_watcher {
    struct observer observer;
    struct checkers *checkers;
    uint32_t last_stores[WARP_LIMIT][LANES]; // 1 + the id of each thread's last store in the kernel's own body
    uint32_t exited[WARP_LIMIT];             // lanes that have been looked at
    const struct instruction *cleared_barrier, *cleared_store;
    bool has_opened; // a barrier of this block
    enum { UNREAD, MAY_RETURN, NEVER_RETURNS } source;
};

static const struct basic_block *block_holding(const struct function *function, const struct instruction *instruction)
{
    const struct basic_block *block = function->blocks.items;
    while (instruction >= block->end) block++;
    return block;
}

static bool leads_to(const struct function *function, const struct basic_block *from, const struct basic_block *to)
{
    bool *seen = allocate(function->blocks.count);
    LIST(const struct basic_block *) queue = {0};
    PUSH(&queue, from);
    for (size_t i = 0; i < queue.count; i++) {
        const struct basic_block *block = queue.items[i];
        for (int edge = 0; edge <= block->target_count; edge++) {
            const struct basic_block *next = edge < block->target_count ? block->targets[edge] : block->next;
            if (!next || seen[next - function->blocks.items]) continue;
            seen[next - function->blocks.items] = true;
            PUSH(&queue, next);
        }
    }
    bool leads = seen[to - function->blocks.items];
    CLEAR(&queue);
    free(seen);
    return leads;
}

// `if (outside) { out[i] = 0; return; }` compiles to the same PTX as a branch round the barrier, because the compiler
// merges that store with the kernel's last one. Only the source can tell the two apart.
static bool returns_after_work(const struct function *kernel, struct location barrier)
{
    const struct instruction *first = kernel->instructions.items;
    while (first < LAST(&kernel->instructions) && !first->location.file) first++;
    bool returns = false;
    char previous = 0;
    for (struct location at = first->location; at.file == barrier.file && at.line < barrier.line; at.line++) {
        char *line = source_line(at);
        for (const char *c = line; c && *c && !starts_with(c, "//"); c++) {
            returns |= previous == ';' && starts_with(c, "return");
            if (*c != ' ' && *c != '\t') previous = *c;
        }
        free(line);
    }
    return returns;
}

static struct location last_line(const struct function *kernel)
{
    struct location last = {0};
    EACH (instruction, &kernel->instructions)
        if (instruction->opcode == OP_ret && instruction->location.line > last.line) last = instruction->location;
    return last;
}

// `if (t < stride) { ...; __syncthreads(); }` in a loop lets the idle threads run off the kernel's end, which in PTX is
// just like an early return. If the source has no `return`, it was not one.
static bool never_returns(const struct function *kernel)
{
    enum { HEADING_LINES = 2 };
    struct location at = kernel->instructions.items[0].location, last = last_line(kernel);
    bool is_kernel = false, returns = false;
    for (at.line -= HEADING_LINES; at.file && at.file == last.file && at.line <= last.line; at.line++) {
        char *line = source_line(at);
        if (line && strstr(line, "//")) *strstr(line, "//") = '\0';
        is_kernel |= line && strstr(line, "__global__");
        returns |= is_kernel && line && strstr(line, "return");
        free(line);
    }
    return is_kernel && !returns;
}

static struct location place_of(const struct path *path)
{
    return site_of(path->frame, path->block->end - 1)->location;
}

static void report(struct barrier_watcher *watcher, const struct warp *warp, uint32_t other, const char *did,
                   struct location where)
{
    const struct launch *launch = warp->launch;
    const struct path *path = warp->paths;
    if (is_repeat(&watcher->checkers->findings, SYNC, place_of(path), "barrier")) return;
    watcher->checkers->culprit = warp->index * LANES + __builtin_ctz(path->mask);
    char *kernel = demangle(launch->kernel->name);
    add_finding(&watcher->checkers->findings, SYNC, place_of(path), "barrier",
                "in %s, %s waits at this barrier, but %s %s %s. All threads of a block must come to the same "
                "__syncthreads(): move it out of the branch or loop that only some of them take.",
                kernel, thread_words(launch, launch->block_number, watcher->checkers->culprit).text,
                thread_words(launch, launch->block_number, other).text, did, place_words(where).text);
    free(kernel);
}

static void check_exited(struct barrier_watcher *watcher, const struct warp *waiting, const struct warp *warp)
{
    const struct function *kernel = warp->launch->kernel;
    const struct basic_block *barrier = waiting->paths[0].block;
    for (const struct frame *frame = waiting->paths[0].frame; frame->caller; frame = frame->caller)
        barrier = frame->call_block;
    uint32_t gone = warp->threads & ~warp->live & ~watcher->exited[warp->index];
    if (gone && watcher->has_opened) {
        if (watcher->source == UNREAD) watcher->source = never_returns(kernel) ? NEVER_RETURNS : MAY_RETURN;
        if (watcher->source == NEVER_RETURNS) {
            report(watcher, waiting, warp->index * LANES + __builtin_ctz(gone), "went round it and ran on to",
                   last_line(kernel));
            gone = 0;
        }
    }
    EACH_ACTIVE (lane, gone) {
        uint32_t id = watcher->last_stores[warp->index][lane];
        const struct instruction *store = id ? kernel->module->instructions.items[id - 1] : NULL;
        if (!store || (store == watcher->cleared_store && barrier->first == watcher->cleared_barrier)) continue;
        const struct basic_block *behind = block_holding(kernel, store);
        if (behind != barrier && leads_to(kernel, barrier, behind) && !leads_to(kernel, behind, barrier) &&
            !returns_after_work(kernel, barrier->end[-1].location)) {
            report(watcher, waiting, warp->index * LANES + lane, "went round it and ran on to", store->location);
            break;
        }
        watcher->cleared_store = store;
        watcher->cleared_barrier = barrier->first;
    }
    watcher->exited[warp->index] = ~warp->live;
}

static void on_barrier(struct observer *observer, struct launch *launch)
{
    struct barrier_watcher *watcher = (struct barrier_watcher *)observer;
    const struct warp *first = launch->warps;
    while (!first->live) first++;
    struct location place = place_of(first->paths);
    for (const struct warp *warp = launch->warps; warp < launch->warps + launch->warp_count; warp++) {
        if (warp->live != warp->threads) check_exited(watcher, first, warp);
        for (const struct path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
            // The compiler may have made two copies of one line.
            if (place_of(path).line == place.line && place_of(path).file == place.file) continue;
            report(watcher, first, warp->index * LANES + __builtin_ctz(path->mask), "waits at the one at",
                   place_of(path));
            watcher->has_opened = true;
            return;
        }
    }
    watcher->has_opened = true;
}

VECTORISED static void on_access(struct observer *observer, const struct access *access)
{
    if (access->warp->running.frame->caller) return;
    uint32_t *stores = ((struct barrier_watcher *)observer)->last_stores[access->warp->index];
    uint32_t mask = access->mask, id = access->instruction->id + 1;
    EACH_LANE (lane) stores[lane] = mask >> lane & 1 ? id : stores[lane];
}

static void on_block_start(struct observer *observer, struct launch *launch)
{
    struct barrier_watcher *watcher = (struct barrier_watcher *)observer;
    memset(watcher->last_stores, 0, launch->warp_count * sizeof watcher->last_stores[0]);
    memset(watcher->exited, 0, sizeof watcher->exited);
    watcher->has_opened = false;
}

static void on_finish(struct observer *observer, struct launch *launch)
{
    free(observer);
}

struct observer *watch_barriers(struct checkers *checkers)
{
    struct barrier_watcher watcher = {{.block_start = on_block_start,
                                       .access = on_access,
                                       .barrier = on_barrier,
                                       .finish = on_finish,
                                       .hearing = IGNORES_LOADS},
                                      checkers};
    return duplicate(&watcher, sizeof watcher);
}
