// Telling a long kernel from one that will never end.
//
// A kernel makes progress when a block ends, or when a loop comes closer to its end. For a loop's test, such as i < n,
// "closer" means that its two sides are nearer to each other than ever before, and are closing fast enough to meet
// within hours. The tests are looked at only now and then. A kernel hangs if it does launch->stall_limit work with no
// progress.
#include "internal.h"

#include <math.h>

enum { LOOK_INTERVAL = 1 << 22, LOOPS_PER_FRAME = 256 };
#define LONGEST_RUN 1e13 // units of work, which take several hours

static uint64_t look_interval(const struct launch *launch)
{
    return MIN(LOOK_INTERVAL, launch->stall_limit);
}

static bool is_cancelled(const struct launch *launch)
{
    return launch->is_cancelled && *launch->is_cancelled;
}

// The interpreter calls check_progress when the block's work reaches this point.
void set_checkpoint(struct block *block)
{
    const struct launch *launch = block->launch;
    uint64_t allowance = look_interval(launch);
    if (launch->work_limit)
        allowance = MIN(allowance, launch->work_limit - MIN(launch->work, launch->work_limit));

    if (is_cancelled(launch))
        allowance = 0;

    block->next_checkpoint = block->charged_work + allowance;
}

void count_finished(struct launch *launch, uint64_t blocks, uint64_t work)
{
    launch->blocks_finished += blocks;
    launch->work += work;
    launch->executor->last_progress = launch->work;

    if (launch->show_progress && launch->work - launch->executor->last_shown > LOOK_INTERVAL) {
        launch->executor->last_shown = launch->work;
        launch->show_progress(launch->owner, launch);
    }
}

static double number_in(const struct frame *frame, struct operand operand, enum type type, int lane)
{
    union {
        uint64_t bits;
        float single;
        double twice;
    } value = {read_lane(frame, operand, lane)};

    if (type == F32)
        return value.single;
    if (type == F64)
        return value.twice;

    uint64_t whole = extend(value.bits, type);
    return types[type].is_signed ? (double)(int64_t)whole : (double)whole;
}

// When an outer loop moves on, the loops inside it start afresh.
static void forget_inner_tests(struct block *block, struct loop_test outer)
{
    size_t kept = 0;
    EACH (test, &block->loop_tests)
        if (test->thread != outer.thread || test->depth <= outer.depth)
            block->loop_tests.items[kept++] = *test;
    block->loop_tests.count = kept;
}

static bool has_come_closer(struct block *block, struct loop_test test)
{
    EACH (known, &block->loop_tests) {
        if (known->comparison != test.comparison || known->thread != test.thread || known->depth != test.depth)
            continue;

        double speed = (known->distance - test.distance) / (double)(test.work - known->work);
        if (!(test.distance < known->distance))
            return false;

        *known = test;
        if (speed * LONGEST_RUN < test.distance)
            return false;

        forget_inner_tests(block, test);
        return true;
    }

    PUSH(&block->loop_tests, test);
    return false;
}

static int nesting_depth(const struct basic_block *loop)
{
    return loop ? 1 + nesting_depth(loop->outer_loop) : 0;
}

// Looks at the tests that belong to one loop, and not to the loops inside it.
static bool is_loop_advancing(struct warp *warp, const struct frame *frame, const struct basic_block *loop, int lane)
{
    bool is_advancing = false;
    for (int rank = loop->rank; rank < loop->rank + loop->loop_size; rank++) {
        const struct basic_block *code = frame->function->ranked[rank];
        for (const struct instruction *each = code->first; code->loop == loop && each < code->end; each++) {
            if (each->opcode != OP_setp || !(each->facts & DECIDES_LOOP))
                continue;

            double left = number_in(frame, each->in[0], each->type, lane);
            double right = number_in(frame, each->in[1], each->type, lane);
            bool is_unsigned = !types[each->type].is_signed && !types[each->type].is_float;
            if (is_unsigned && right == 0 && (each->mode == MODE_ge || each->mode == MODE_lt))
                continue; // its result never changes

            struct loop_test test = {.comparison = each,
                                     .thread = warp->index * LANES + lane,
                                     .depth = frame->depth * LOOPS_PER_FRAME + nesting_depth(loop),
                                     .distance = fabs(left - right),
                                     .work = warp->block->launch->work};
            is_advancing |= has_come_closer(warp->block, test);
        }
    }
    return is_advancing;
}

static bool is_split_advancing(struct warp *warp, const struct split *split)
{
    bool is_advancing = false;
    const struct basic_block *code = split->code;
    for (const struct frame *frame = split->frame; frame; code = frame->call_code, frame = frame->caller)
        for (const struct basic_block *loop = code->loop; loop; loop = loop->outer_loop)
            is_advancing |= is_loop_advancing(warp, frame, loop, first_lane(split->mask));
    return is_advancing;
}

static bool is_block_advancing(struct block *block)
{
    bool is_advancing = false;
    EACH_ACTIVE (index, block->live_warps) {
        struct warp *warp = &block->warps[index];
        for (int i = 0; i < warp->split_count; i++)
            is_advancing |= is_split_advancing(warp, &warp->splits[i]);
    }
    return is_advancing;
}

static void look_for_progress(struct warp *running)
{
    struct launch *launch = running->block->launch;
    bool is_advancing = is_split_advancing(running, &running->running);
    is_advancing |= is_block_advancing(running->block);
    EACH (block, &launch->suspended)
        if (*block != running->block)
            is_advancing |= is_block_advancing(*block);

    launch->executor->last_look = launch->work;
    if (is_advancing)
        launch->executor->last_progress = launch->work;
    if (launch->show_progress)
        launch->show_progress(launch->owner, launch);
}

// Whether a split is in a loop that polls, or calls a function that does.
static bool is_waiting(const struct split *split)
{
    const struct basic_block *code = split->code;
    const struct frame *frame = split->frame;
    for (; !code->loop && frame->caller; frame = frame->caller)
        code = frame->call_code;

    for (int i = 0; code->loop && i < code->loop->loop_size; i++) {
        const struct basic_block *part = frame->function->ranked[code->loop->rank + i];
        for (const struct instruction *each = part->first; each < part->end; each++) {
            const struct function *callee = each->call ? each->call->callee : NULL;
            if (is_poll(each) || (callee && callee->predecoded && callee->predecoded->may_poll))
                return true;
        }
    }
    return false;
}

// Called at a checkpoint, and when a block is suspended. `instruction` and `lane` are blamed if the kernel must stop.
void check_progress(struct warp *warp, const struct instruction *instruction, int lane)
{
    struct block *block = warp->block;
    struct launch *launch = block->launch;
    take_turn(block);

    launch->work += block->work - block->charged_work;
    block->charged_work = block->work;
    if ((launch->work_limit && launch->work > launch->work_limit) || is_cancelled(launch))
        stop_kernel(warp, instruction, (struct fault){.kind = OVER_BUDGET, .lane = lane});

    const struct executor *executor = launch->executor;
    if (launch->work - MAX(executor->last_look, executor->last_progress) >= look_interval(launch))
        look_for_progress(warp);

    if (launch->work - executor->last_progress > launch->stall_limit)
        stop_kernel(warp, instruction,
                    (struct fault){.kind = is_waiting(&warp->running) ? ENDLESS_WAIT : ENDLESS_LOOP, .lane = lane});

    set_checkpoint(block);
}
