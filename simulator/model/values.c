// What a compiler can tell about a register from the instructions that write it.
#include "internal.h"

enum { ALIGNED_BITS = 4, SEARCH_DEPTH = 8 };

struct definition *find_definitions(const struct function *function)
{
    struct definition *slots = allocate(function->register_count * sizeof *slots);
    EACH (instruction, &function->instructions) {
        for (int i = 0; i < instruction->in_count; i++)
            if (is_register(instruction->in[i]))
                slots[instruction->in[i].slot].reads++;

        for (int i = 0; i < instruction->out_count; i++) {
            if (!is_register(instruction->out[i]))
                continue;

            struct definition *slot = &slots[instruction->out[i].slot];
            slot->by = instruction;
            if (!slot->writes)
                slot->first = instruction;
            slot->writes++;
        }
    }
    return slots;
}

// Its low 32 bits, or 0 if it is no constant.
int32_t constant_of(const struct function *function, struct operand operand)
{
    return operand.bank == CONSTANTS ? (int32_t)function->constants.items[operand.offset / sizeof(uint64_t)] : 0;
}

// Whether an operand follows from constants and the kernel's arguments alone.
bool is_fixed(const struct definition *slots, struct operand operand, int depth)
{
    if (!is_register(operand))
        return operand.bank != SPECIAL_REGISTERS;

    const struct instruction *maker = slots[operand.slot].by;
    if (slots[operand.slot].writes != 1 || !depth)
        return false;
    if (is_memory_access(maker) && maker->space != PARAM && maker->space != CONSTANT)
        return false;

    for (int i = 0; i < maker->in_count; i++)
        if (!is_fixed(slots, maker->in[i], depth - 1))
            return false;
    return true;
}

// What a loop of one block adds to a register in each iteration, or 0.
int32_t step_of(const struct function *function, const struct basic_block *loop, const struct definition *slots,
                struct operand operand)
{
    if (!is_register(operand) || slots[operand.slot].writes != 2)
        return 0;

    const struct instruction *add = slots[operand.slot].by;
    bool is_step =
        add >= loop->first && add < loop->end && add->opcode == OP_add && is_same_operand(add->in[0], operand);
    return is_step ? constant_of(function, add->in[1]) : 0;
}

// Whether an operand may follow from something that the loop loads.
bool is_loaded(const struct basic_block *loop, const struct definition *slots, struct operand operand, int depth)
{
    const struct instruction *maker = is_register(operand) ? slots[operand.slot].by : NULL;
    if (!depth || !maker || maker < loop->first || maker >= loop->end)
        return false;

    for (int i = 0; i < maker->in_count; i++)
        if (is_loaded(loop, slots, maker->in[i], depth - 1))
            return true;
    return maker->opcode == OP_ld;
}

static int zeros_at_depth(const struct function *function, const struct definition *slots, struct operand operand,
                          int depth);

// How many low bits of an instruction's result are sure to be zero, apart from a constant that was added.
static int zeros_of_result(const struct function *function, const struct definition *slots,
                           const struct instruction *maker, int depth)
{
    int first = zeros_at_depth(function, slots, maker->in[0], depth);
    int32_t constant = constant_of(function, maker->in[1]);
    int scaled = constant ? first + __builtin_ctz(constant) : 0;

    switch (maker->opcode) {
    case OP_mov:
    case OP_cvt:
    case OP_cvta: return first;
    case OP_shl: return first + (constant & 31);
    case OP_mul: return scaled;
    case OP_and: return constant ? MAX(first, __builtin_ctz(constant)) : 0;
    case OP_mad: {
        int addend = zeros_at_depth(function, slots, maker->in[2], depth);
        return MIN(scaled, addend);
    }
    case OP_add:
    case OP_sub:
    case OP_or: {
        int second = zeros_at_depth(function, slots, maker->in[1], depth);
        return MIN(first, second);
    }
    default: return 0;
    }
}

static int zeros_at_depth(const struct function *function, const struct definition *slots, struct operand operand,
                          int depth)
{
    if (!is_register(operand))
        return operand.bank == SPECIAL_REGISTERS ? 0 : ALIGNED_BITS;

    const struct definition *slot = &slots[operand.slot];
    if (!depth || !slot->writes || slot->writes > 2)
        return 0;

    int zeros = zeros_of_result(function, slots, slot->first, depth - 1);
    if (slot->writes == 1)
        return zeros;

    // A loop's counter.
    bool is_step = slot->by->opcode == OP_add && is_same_operand(slot->by->in[0], operand);
    int32_t step = is_step ? constant_of(function, slot->by->in[1]) : 0;
    return step ? MIN(zeros, __builtin_ctz(step)) : 0;
}

// The operand is some constant plus a multiple of this many bytes, up to 16: always, or before its loop steps it.
int known_alignment(const struct function *function, const struct definition *slots, struct operand operand,
                    bool is_before_loop)
{
    int zeros = is_before_loop ? zeros_of_result(function, slots, slots[operand.slot].first, SEARCH_DEPTH)
                               : zeros_at_depth(function, slots, operand, SEARCH_DEPTH);
    return 1 << MIN(zeros, ALIGNED_BITS);
}
