// Finds the instructions of a kernel whose results depend only on its arguments and on threadIdx, such as the address
// of tile[threadIdx.x]. Every block gets the same results from those, so the executor computes them once for each warp,
// and not again for each block. This is loop-invariant code motion, for the loop over the grid.
#include "parser.h"

static bool is_invariant(const bool *invariants, struct operand operand)
{
    if (is_register(operand))
        return invariants[operand.slot];
    if (operand.bank != SPECIAL_REGISTERS)
        return true;

    uint32_t special = operand.offset / SPECIAL_BYTES;
    return !is_clock(operand) && (special < CTAID_X || special > CTAID_Z);
}

// Where a whole argument of the kernel lies among the others, or -1 if the instruction does not just load one.
int64_t argument_offset(const struct instruction *load)
{
    if (load->opcode != OP_ld || load->space != PARAM || !load->variable || load->elements != 1)
        return -1;

    uint32_t bytes = load->out[0].lane_bytes;
    if (!bytes || bytes != types[load->type].bytes)
        return -1;

    uint64_t offset = load->variable->address - PARAM_ADDRESS + load->displacement;
    bool is_inside = offset % bytes == 0 && offset < load->function->parameter_bytes / bytes * bytes;
    return is_inside ? (int64_t)offset : -1;
}

// These are integer arithmetic and copies, which have no effect but their result, and cannot fail.
static bool can_be_moved(const struct instruction *instruction)
{
    static const bool is_plain[OPCODE_COUNT] = {
        [OP_mov] = true, [OP_cvta] = true, [OP_cvt] = true,  [OP_add] = true, [OP_sub] = true, [OP_mul] = true,
        [OP_mad] = true, [OP_shl] = true,  [OP_shr] = true,  [OP_and] = true, [OP_or] = true,  [OP_xor] = true,
        [OP_not] = true, [OP_setp] = true, [OP_selp] = true, [OP_div] = true, [OP_rem] = true};

    if (instruction->guard.bank || instruction->out_count != 1 || !is_register(instruction->out[0]))
        return false;
    if (instruction->opcode == OP_ld)
        return argument_offset(instruction) >= 0;

    // A local address names its block as well as its thread.
    return is_plain[instruction->opcode] && !(instruction->flags & CARRY_OUT) && instruction->space != LOCAL;
}

void find_invariants(struct function *kernel)
{
    int *writer_counts = count_writers(kernel);
    bool *invariants = allocate(kernel->register_count);

    for (int rank = 0; rank < kernel->ranked_count; rank++) {
        for (struct instruction *each = kernel->ranked[rank]->first; each < kernel->ranked[rank]->end; each++) {
            bool is_found = can_be_moved(each) && writer_counts[each->out[0].slot] == 1;
            for (int i = 0; i < each->in_count; i++)
                is_found &= is_invariant(invariants, each->in[i]);
            if (!is_found)
                continue;

            each->facts |= INVARIANT;
            invariants[each->out[0].slot] = true;
        }
    }

    free(writer_counts);
    free(invariants);
}
