// Reading from a lane that takes no part in a shuffle, or from a shared cell that nothing has written, is common and
// harmless as long as the value goes nowhere. So such values are followed through the registers, and reported if used.
#include "internal.h"

struct undefined undefined_in(const struct frame *frame, struct operand operand)
{
    struct undefined found =
        frame->undefined && is_register(operand) ? frame->undefined[slot_of(operand)] : (struct undefined){0};
    return found.lanes ? found : (struct undefined){0};
}

void mark_undefined(struct frame *frame, struct operand result, struct undefined value)
{
    if (!value.lanes || !is_register(result)) return;
    if (!frame->undefined)
        frame->undefined = allocate((frame->function->register_bytes / SLOT_BYTES + 1) * sizeof *frame->undefined);
    value.lanes |= frame->undefined[slot_of(result)].lanes;
    frame->undefined[slot_of(result)] = value;
}

static void merge(struct undefined *into, struct undefined more, uint32_t mask)
{
    if (more.lanes & mask) *into = (struct undefined){into->lanes | (more.lanes & mask), more.origin};
}

// A spare shuffled value often decides a branch that leads nowhere, so only its reaching shared or global memory
// counts.
static bool is_use(const struct instruction *instruction, const struct instruction *origin)
{
    if (origin->opcode == OP_shfl)
        return is_memory_access(instruction) && instruction->space != LOCAL && instruction->space != CALL;
    return is_memory_access(instruction) || instruction->guard.bank || instruction->opcode == OP_brx ||
           instruction->opcode == OP_bar || (is_warp_collective(instruction) && instruction->opcode != OP_shfl);
}

// The lanes whose result depends on one operand. The compiler turns `a && b` and `a ? b : c` into code that computes
// both.
static uint32_t lanes_swayed(const struct frame *frame, const struct instruction *instruction, int operand)
{
    if (instruction->opcode == OP_selp && instruction->in_count == 3 && operand < 2)
        return read_predicate(frame, instruction->in[2]) ^ -(uint32_t)operand;
    if (instruction->type != PRED || instruction->in_count != 2 ||
        (instruction->opcode != OP_and && instruction->opcode != OP_or))
        return ALL_LANES;
    struct operand other = instruction->in[!operand];
    return (read_predicate(frame, other) ^ -(uint32_t)(instruction->opcode == OP_or)) |
           undefined_in(frame, other).lanes;
}

void track_undefined(struct warp *warp, const struct instruction *instruction, uint32_t mask)
{
    struct frame *frame = warp->running.frame;
    struct undefined value = {0};
    for (int i = 0; i < instruction->in_count; i++)
        merge(&value, undefined_in(frame, instruction->in[i]), mask & lanes_swayed(frame, instruction, i));
    merge(&value, undefined_in(frame, instruction->guard), warp->running.mask);
    if (value.lanes && is_use(instruction, value.origin))
        report_fault(warp, value.origin,
                     (struct fault){.kind = value.origin->opcode == OP_shfl ? UNDEFINED_SHUFFLE : UNWRITTEN_USED,
                                    .lane = __builtin_ctz(value.lanes)});
    for (int i = 0; i < instruction->out_count; i++) {
        // A shuffle marks its own result, and still has to read its source, which may be the same register.
        bool is_collective = is_warp_collective(instruction);
        if (!is_register(instruction->out[i]) ||
            (is_collective && instruction->out[i].offset == instruction->in[0].offset))
            continue;
        frame->undefined[slot_of(instruction->out[i])].lanes &= ~mask;
        if (!is_collective) mark_undefined(frame, instruction->out[i], value);
    }
}
