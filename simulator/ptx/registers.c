// Register allocation. PTX gives nearly every value a register of its own, so one warp's registers can be larger than
// the host's L1 cache. But most values are made and used up within one basic block, and no other warp runs meanwhile.
// Those become temporaries, which share a few places among all warps. The rest are packed together.
#include "parser.h"

struct lifetime {
    const struct basic_block *block; // where it was first seen
    const struct instruction *last_use;
    uint8_t lane_bytes;
    bool is_lasting;       // it cannot be a temporary
    bool is_invariant;     // it keeps its value from one block to the next
    bool is_read_too_soon; // on some path from the function's start, before it is written
    uint8_t bank;          // NO_BANK until it has a place
    uint32_t offset;
};

// Puts the registers that an instruction reads, or writes, into `found`. Returns how many there are.
static int sources_of(struct instruction *instruction, struct operand **found)
{
    int count = 0;
    if (is_register(instruction->guard))
        found[count++] = &instruction->guard;
    for (int i = 0; i < instruction->in_count; i++)
        if (is_register(instruction->in[i]))
            found[count++] = &instruction->in[i];
    return count;
}

static int results_of(struct instruction *instruction, struct operand **found)
{
    int count = 0;
    for (int i = 0; i < instruction->out_count; i++)
        if (is_register(instruction->out[i]))
            found[count++] = &instruction->out[i];
    return count;
}

// Lanes may wait at a barrier or a shuffle while others run, and a loop's test is looked at later, to see if it hangs.
static bool needs_lasting_operands(const struct instruction *instruction)
{
    if (instruction->opcode == OP_setp)
        return instruction->facts & DECIDES_LOOP;
    return ends_basic_block(instruction) && instruction->opcode != OP_bra;
}

static void note_instruction(struct lifetime *lifetimes, const struct basic_block *block,
                             struct instruction *instruction)
{
    struct operand *operands[OPERAND_LIMIT];
    int source_count = sources_of(instruction, operands);
    int count = source_count + results_of(instruction, operands + source_count);

    for (int i = 0; i < count; i++) {
        struct lifetime *lifetime = &lifetimes[operands[i]->slot];
        bool is_result = i >= source_count;

        // A temporary is written once, for all the running lanes, and is then read in the same basic block.
        if (is_result)
            lifetime->is_lasting |= lifetime->block || instruction->guard.bank;
        else
            lifetime->is_lasting |= lifetime->block != block;
        lifetime->is_invariant |= is_result && instruction->facts & INVARIANT;
        lifetime->is_lasting |= lifetime->is_invariant || needs_lasting_operands(instruction);

        lifetime->block = block;
        lifetime->last_use = instruction;
        lifetime->lane_bytes = operands[i]->lane_bytes;
    }
}

static void place_temporaries(struct lifetime *lifetimes, const struct basic_block *block)
{
    const struct lifetime *holders[TEMPORARY_LIMIT] = {0};
    for (struct instruction *instruction = block->first; instruction < block->end; instruction++) {
        struct operand *results[OPERAND_LIMIT];
        for (int i = results_of(instruction, results); i--;) {
            struct lifetime *lifetime = &lifetimes[results[i]->slot];
            if (lifetime->is_lasting)
                continue;

            // A result never takes the place of one of its own sources.
            int place = 0;
            while (place < TEMPORARY_LIMIT && holders[place] && holders[place]->last_use >= instruction)
                place++;
            if (place == TEMPORARY_LIMIT)
                continue;

            holders[place] = lifetime;
            lifetime->bank = TEMPORARIES;
            lifetime->offset = place * WIDEST_REGISTER_BYTES;
        }
    }
}

// The registers that a basic block needs from before it, given those that are needed after it. `bits` has one bit for
// each of the registers that are being looked at, and 0 for the others.
static uint64_t needed_before(const struct basic_block *block, const uint64_t *bits, uint64_t needed)
{
    for (struct instruction *instruction = block->end; instruction-- > block->first;) {
        struct operand *operands[OPERAND_LIMIT];
        for (int i = instruction->guard.bank ? 0 : results_of(instruction, operands); i--;)
            needed &= ~bits[operands[i]->slot];
        for (int i = sources_of(instruction, operands); i--;)
            needed |= bits[operands[i]->slot];
    }
    return needed;
}

// Liveness analysis, for up to 64 registers at once. Returns those that are live at the function's start.
static uint64_t live_at_start(const struct function *function, const uint64_t *bits)
{
    uint64_t *live = allocate(function->ranked_count * sizeof *live);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (int rank = function->ranked_count; rank--;) {
            const struct basic_block *block = function->ranked[rank];
            uint64_t needed = 0;
            for (int i = 0; i <= block->target_count; i++)
                if (successor(block, i))
                    needed |= live[successor(block, i)->rank];

            needed = needed_before(block, bits, needed);
            has_changed |= needed != live[rank];
            live[rank] = needed;
        }
    }

    uint64_t at_start = live[0];
    free(live);
    return at_start;
}

// A register that is read too soon is cleared at each start, so that no result depends on which thread had it before.
static void find_early_reads(const struct function *function, struct lifetime *lifetimes)
{
    uint64_t *bits = allocate(function->register_count * sizeof *bits);
    for (uint32_t first = 0, end = 0; first < function->register_count; first = end) {
        for (int taken = 0; end < function->register_count && taken < 64; end++)
            if (lifetimes[end].is_lasting && !lifetimes[end].is_invariant)
                bits[end] = 1ull << taken++;

        uint64_t live = live_at_start(function, bits);
        for (uint32_t slot = first; slot < end; slot++) {
            lifetimes[slot].is_read_too_soon = live & bits[slot];
            bits[slot] = 0;
        }
    }
    free(bits);
}

static void pack_registers(struct function *function, struct lifetime *lifetimes, bool those_read_too_soon)
{
    for (struct lifetime *lifetime = lifetimes; lifetime < lifetimes + function->register_count; lifetime++) {
        if (lifetime->bank || lifetime->is_read_too_soon != those_read_too_soon)
            continue;

        lifetime->bank = REGISTERS;
        lifetime->offset = function->register_bytes;
        function->register_bytes += MAX(REGISTER_ALIGNMENT, LANES * lifetime->lane_bytes);
    }
}

void place_registers(struct function *function)
{
    struct lifetime *lifetimes = allocate(function->register_count * sizeof *lifetimes);
    EACH (block, &function->blocks)
        for (struct instruction *instruction = block->first; instruction < block->end; instruction++)
            note_instruction(lifetimes, block, instruction);

    EACH (block, &function->blocks)
        place_temporaries(lifetimes, block);
    find_early_reads(function, lifetimes);

    function->register_bytes = 0;
    pack_registers(function, lifetimes, true);
    function->cleared_bytes = function->register_bytes;
    pack_registers(function, lifetimes, false);

    EACH (instruction, &function->instructions) {
        struct operand *operands[OPERAND_LIMIT];
        int source_count = sources_of(instruction, operands);
        for (int i = source_count + results_of(instruction, operands + source_count); i--;) {
            operands[i]->bank = lifetimes[operands[i]->slot].bank;
            operands[i]->offset = lifetimes[operands[i]->slot].offset;
        }
    }
    free(lifetimes);
}
