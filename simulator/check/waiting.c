// Notes a block that waits for a later one. Blocks start in ascending order, so an earlier block is sure to be running
// or done. A later one may be unable to start until the waiting block ends.
#include "internal.h"

struct wait_checker {
    struct checker checker;
    struct map latest_writers; // by address: the highest block that has signalled there while another was waiting
    struct arena arena;
};

// A loop that has a test of its own as well, such as a search that stops early, ends whatever other blocks do.
static bool is_only_way_out(const struct instruction *poll)
{
    const struct function *function = poll->function;
    const struct basic_block *loop = basic_block_of(poll)->loop;

    int tests = 0;
    for (int i = 0; loop && i < loop->loop_size; i++) {
        const struct basic_block *code = function->ranked[loop->rank + i];
        for (const struct instruction *each = code->first; each < code->end; each++)
            tests += each->opcode == OP_setp;
    }
    return tests == 1;
}

static void on_access(struct observer *observer, const struct access *access)
{
    struct wait_checker *waits = (struct wait_checker *)observer;
    const struct instruction *instruction = access->instruction;
    if (!waits->checker.launch->suspended.count || !is_strong(instruction))
        return;

    const bool *has_waited = block_state(observer, access->warp->block);
    EACH_ACTIVE (lane, access->pattern->mask) {
        uint64_t address = access->region->address + offset_of(access, lane);
        uint64_t *latest = map_get(&waits->latest_writers, address);

        if (access->kind != LOAD && !is_poll(instruction)) {
            if (!latest) {
                latest = arena_allocate(&waits->arena, sizeof *latest);
                map_put(&waits->latest_writers, address, latest);
            }
            *latest = MAX(*latest, access->when.block);
        } else if (is_poll(instruction) && *has_waited && latest && *latest > access->when.block &&
                   !takes_lock(instruction) && is_only_way_out(instruction)) {
            add_note(&waits->checker.checkers->findings, access->site->location, "later block",
                     "a block waits here for a later block. That works only while the later one can start, and CUDA "
                     "does not promise that it can. A cooperative launch does, and a second kernel needs no promise.");
        }
    }
}

static void on_block_start(struct observer *observer, struct block *block)
{
    *(bool *)block_state(observer, block) = false;
}

static void on_block_resumed(struct observer *observer, struct block *block)
{
    *(bool *)block_state(observer, block) = true;
}

static void on_finish(struct observer *observer, struct launch *launch)
{
    struct wait_checker *waits = (struct wait_checker *)observer;
    map_free(&waits->latest_writers);
    arena_free(&waits->arena);
    free(waits);
}

// A kernel that draws a ticket with an atomic, and waits for its number, waits only for blocks that are already
// running.
static bool may_wait_for_any_block(const struct function *kernel)
{
    bool has_polls = false;
    EACH (function, &kernel->reached) {
        EACH (instruction, &(*function)->instructions) {
            if (is_atomic(instruction) && !is_poll(instruction) && instruction->facts & BOUNDS_LOOP)
                return false;
            has_polls |= is_poll(instruction);
        }
    }
    return has_polls;
}

// A cooperative launch promises that all its blocks run at once, and a library's kernel knows what it is doing.
void watch_waiting(struct checkers *checkers, struct launch *launch)
{
    if (launch->workspace || !launch->kernel->is_users || !may_wait_for_any_block(launch->kernel))
        return;

    struct wait_checker waits = {.checker.observer = {.block_start = on_block_start,
                                                      .block_resumed = on_block_resumed,
                                                      .global_access = on_access,
                                                      .finish = on_finish,
                                                      .block_state_bytes = sizeof(bool)}};
    add_checker(checkers, launch, &waits.checker, sizeof waits);
}
