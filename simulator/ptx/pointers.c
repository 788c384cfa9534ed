// Which of a kernel's pointer arguments can a store go through? Memory that a kernel only reads cannot race within it,
// and need not be watched. Every register gets the set of arguments that its value may have been computed from.
#include "parser.h"

static uint64_t origin_of(const uint64_t *origins, const struct instruction *instruction, int index)
{
    struct operand operand = instruction->in[index];
    if (is_register(operand))
        return origins[operand.slot];
    const struct variable *variable = instruction->variable;
    return variable && (variable->space == GLOBAL || variable->space == CONSTANT) ? THROUGH_VARIABLE : 0;
}

static uint64_t result_origin(const uint64_t *origins, const struct instruction *instruction, int result)
{
    if (instruction->out[result].lane_bytes != 8 || instruction->type == F64)
        return 0;
    if (instruction->opcode == OP_ld && instruction->space == PARAM && instruction->variable) {
        uint64_t word = (instruction->variable->address - PARAM_ADDRESS + instruction->displacement) / 8 + result;
        return types[instruction->type].bytes < 8 ? 0 : word < 62 ? 1ull << word : THROUGH_ANYTHING;
    }
    if (is_memory_access(instruction))
        return types[instruction->type].bytes == 8 ? THROUGH_ANYTHING : 0;
    if (instruction->opcode == OP_mov && instruction->in_count > 1)
        return THROUGH_ANYTHING; // built from halves
    uint64_t origin = 0;
    for (int i = 0; i < instruction->in_count; i++)
        origin |= origin_of(origins, instruction, i);
    return origin;
}

void trace_pointers(struct function *function)
{
    if (!function->is_kernel)
        return;
    uint64_t *origins = allocate(function->register_count * sizeof *origins);
    for (bool changed = true; changed;) {
        changed = false;
        EACH (instruction, &function->instructions) {
            for (int i = 0; i < instruction->out_count; i++) {
                if (!is_register(instruction->out[i]))
                    continue;
                uint64_t *origin = &origins[instruction->out[i].slot];
                uint64_t wider = *origin | result_origin(origins, instruction, i);
                changed |= wider != *origin;
                *origin = wider;
            }
        }
    }
    EACH (instruction, &function->instructions) {
        const struct call *call = instruction->call;
        if (call && (!call->callee || call->callee->body))
            function->stored_through |= THROUGH_ANYTHING;
        if (!is_memory_access(instruction) || (instruction->space != GENERIC && instruction->space != GLOBAL))
            continue;
        uint64_t origin = origin_of(origins, instruction, 0);
        if (!origin && instruction->space == GLOBAL)
            origin = THROUGH_ANYTHING;
        *(instruction->opcode == OP_ld ? &function->loaded_through : &function->stored_through) |= origin;
    }
    free(origins);
}
