// Finds the registers that a function computes with before any instruction has written them. That is how
// `float sum; for (...) sum += x;` looks in PTX.
#include "parser.h"

struct setting {
    bool is_set;
    struct operand copy_of; // the register that it copies, while nothing has given either a value
};

// Records an instruction's uses of unset registers, and marks its results as set. A copy of an unset register is
// not reported, but stays unset.
static void follow(struct setting *settings, struct function *function, const struct instruction *instruction)
{
    struct operand copied = {0};
    for (int i = 0; i < instruction->in_count; i++) {
        struct operand source = instruction->in[i];
        if (!is_register(source) || settings[source.slot].is_set)
            continue;

        struct setting *setting = &settings[source.slot];
        struct operand unset = setting->copy_of.bank ? setting->copy_of : source;
        if (instruction->opcode == OP_mov && instruction->in_count == 1)
            copied = unset;

        if (is_arithmetic(instruction) && instruction->location.file) {
            PUSH(&function->unset, {.operand = unset, .user = instruction});
            setting->is_set = true;
        }
    }

    for (int i = 0; i < instruction->out_count; i++) {
        if (!is_register(instruction->out[i]))
            continue;

        struct setting *setting = &settings[instruction->out[i].slot];
        setting->is_set |= !copied.bank;
        setting->copy_of = copied;
    }
}

void find_unset_registers(struct function *function)
{
    struct setting *settings = allocate(function->register_count * sizeof *settings);
    for (int rank = 0; rank < function->ranked_count; rank++) {
        const struct basic_block *block = function->ranked[rank];
        for (const struct instruction *instruction = block->first; instruction < block->end; instruction++)
            follow(settings, function, instruction);
    }
    free(settings);
}
