// What ptxas does with loads: it merges neighbours in shared memory, and unrolls loops to get more of them in flight.
#include "internal.h"

enum { SHORT_LOOP_LIMIT = 40, UNROLLING_LIMIT = 512 }; // PTX instructions

// Loads of neighbouring shared words through one register become one load of 8 or 16 bytes, if the address is sure to
// be aligned. A row of a tile whose width is known only at run time is not.
static void merge_neighbours(const struct function *function, const struct basic_block *block, struct cost *costs,
                             const struct definition *slots)
{
    for (const struct instruction *lead = block->first; lead < block->end; lead++) {
        int bytes = access_bytes(lead);
        if (lead->opcode != OP_ld || lead->space != SHARED || lead->flags & VOLATILE || bytes < 4 || bytes > 8)
            continue;
        if (costs[lead - block->first].is_merged_away || lead->displacement % (2L * bytes))
            continue;
        int alignment = known_alignment(function, slots, lead->in[0], false);
        if (alignment < 2 * bytes)
            continue;
        const struct instruction *parts[4] = {lead};
        const struct instruction *rewrite = is_register(lead->in[0]) ? slots[lead->in[0].slot].by : NULL;
        for (const struct instruction *other = lead + 1; other < MIN(block->end, lead + UNROLLING_LIMIT); other++) {
            if (other == rewrite || (other->opcode == OP_st && other->space == SHARED))
                break;
            int64_t gap = other->displacement - lead->displacement;
            if (other->opcode == OP_ld && other->space == SHARED && access_bytes(other) == bytes && gap > 0 &&
                gap < alignment && gap % bytes == 0 && is_same_operand(other->in[0], lead->in[0]))
                parts[gap / bytes] = other;
        }
        int count = !parts[1] ? 1 : parts[2] && parts[3] && lead->displacement % 16 == 0 ? 4 : 2;
        for (int i = 0; i < count && count > 1; i++) {
            costs[parts[i] - block->first].merged_bytes = count * bytes;
            costs[parts[i] - block->first].displacement = (uint32_t)parts[i]->displacement;
            costs[parts[i] - block->first].is_merged_away = i > 0;
        }
    }
}

// The comparison that ends a loop of one block, or NULL.
static const struct instruction *test_of(const struct basic_block *block, const struct definition *slots)
{
    if (block->loop_size != 1 || !is_register(block->end[-1].guard))
        return NULL;
    const struct instruction *test = slots[block->end[-1].guard.slot].by;
    return test && test->opcode == OP_setp ? test : NULL;
}

// A short loop that only reads, and that counts in fours because nvcc has unrolled it, gets four trips' loads in
// flight.
static void unroll_loads(const struct function *function, const struct basic_block *block, struct cost *costs,
                         const struct definition *slots)
{
    const struct instruction *test = test_of(block, slots);
    if (!test || block->end - block->first > SHORT_LOOP_LIMIT)
        return;
    // The test may be of the counter plus something fixed.
    const struct definition *tested = is_register(test->in[0]) ? &slots[test->in[0].slot] : NULL;
    const struct instruction *sum = tested && tested->writes == 1 && tested->by->opcode == OP_add ? tested->by : test;
    if (labs(step_of(function, block, slots, sum->in[0])) != UNROLLING &&
        labs(step_of(function, block, slots, sum->in[1])) != UNROLLING)
        return;
    for (const struct instruction *other = block->first; other < block->end; other++)
        if (is_memory_access(other) && other->opcode != OP_ld)
            return;
    for (const struct instruction *load = block->first; load < block->end; load++)
        costs[load - block->first].is_unrolled = load->opcode == OP_ld && !is_loaded(block, slots, load->in[0], 8);
}

static bool has_constant_trips(const struct function *function, const struct basic_block *block,
                               const struct definition *slots)
{
    const struct instruction *test = test_of(block, slots);
    if (!test || test->in[1].bank != CONSTANTS || !step_of(function, block, slots, test->in[0]))
        return false;
    const struct instruction *start = slots[test->in[0].slot].first;
    return start->opcode == OP_mov && start->in[0].bank == CONSTANTS;
}

// ptxas unrolls a loop with a constant count, and can then merge the loads of trips that walk along a shared array.
static void merge_across_trips(const struct function *function, const struct basic_block *block, struct cost *costs,
                               const struct definition *slots)
{
    if (!has_constant_trips(function, block, slots) || block->end - block->first > UNROLLING_LIMIT)
        return;
    for (const struct instruction *other = block->first; other < block->end; other++)
        if (is_memory_access(other) && other->opcode != OP_ld && other->space == SHARED)
            return;
    for (const struct instruction *load = block->first; load < block->end; load++) {
        if (load->opcode != OP_ld || load->space != SHARED || load->flags & VOLATILE || access_bytes(load) < 4)
            continue;
        int32_t step = step_of(function, block, slots, load->in[0]), covered = 0;
        for (const struct instruction *other = block->first; other < block->end; other++)
            if (other->opcode == OP_ld && other->space == SHARED && is_same_operand(other->in[0], load->in[0]) &&
                llabs(other->displacement - load->displacement) < MIN(step, 16))
                covered += access_bytes(other);
        if (step <= 0 || covered < MIN(step, 16) || access_bytes(load) >= 16)
            continue;
        if (known_alignment(function, slots, load->in[0], true) < 16)
            continue;
        struct cost *cost = &costs[load - block->first];
        cost->merged_bytes = 16;
        cost->is_merged_away = cost->merges_across_trips = true;
    }
}

// `costs` are those of the block's own instructions.
void combine_loads(const struct function *function, const struct basic_block *block, struct cost *costs,
                   const struct definition *slots)
{
    merge_neighbours(function, block, costs, slots);
    merge_across_trips(function, block, costs, slots);
    unroll_loads(function, block, costs, slots);
}
