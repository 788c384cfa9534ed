// What becomes of a function's values. The checkers need it to tell a mistake from code that only looks like one.
#include "parser.h"

struct usage {
    bool is_read, is_computed_with;
    bool matters; // for more than a test of equality that decides a branch
    bool varies;  // between threads
    int writers;
    struct operand unset; // the register that it copies, while nothing has given either a value
    bool is_set;
};

static bool is_arithmetic(const struct instruction *instruction)
{
    static const bool computes[OPCODE_COUNT] = {[OP_add] = true, [OP_sub] = true, [OP_mul] = true, [OP_mad] = true,
                                                [OP_fma] = true, [OP_div] = true, [OP_min] = true, [OP_max] = true};
    return computes[instruction->opcode];
}

static bool raise_flag(bool *flag, bool value)
{
    bool is_new = value && !*flag;
    *flag |= value;
    return is_new;
}

// Returns whether anything was learnt.
static bool study(struct usage *uses, const struct instruction *instruction)
{
    int opcode = instruction->opcode;
    bool copies = opcode == OP_mov || opcode == OP_cvt, is_pure = copies || instruction->type == PRED;
    is_pure |= opcode == OP_setp && (instruction->mode == MODE_eq || instruction->mode == MODE_ne);
    bool matters = !is_pure, varies = is_memory_access(instruction) && instruction->space != PARAM, has_learnt = false;
    bool computes = is_arithmetic(instruction) || opcode == OP_atom || opcode == OP_red;
    for (int i = 0; i < instruction->out_count; i++) {
        if (!is_register(instruction->out[i])) continue;
        matters |= uses[slot_of(instruction->out[i])].matters;
        computes |= copies && uses[slot_of(instruction->out[i])].is_computed_with;
    }
    for (int i = 0; i < instruction->in_count; i++) {
        varies |= instruction->in[i].bank == SPECIAL_REGISTERS;
        if (!is_register(instruction->in[i])) continue;
        struct usage *use = &uses[slot_of(instruction->in[i])];
        use->is_read = true;
        varies |= use->varies;
        has_learnt |= raise_flag(&use->matters, matters);
        has_learnt |= raise_flag(&use->is_computed_with, computes);
    }
    for (int i = 0; i < instruction->out_count; i++) {
        if (!is_register(instruction->out[i])) continue;
        struct usage *use = &uses[slot_of(instruction->out[i])];
        has_learnt |= raise_flag(&use->varies, varies || use->writers > 1 || is_warp_collective(instruction));
    }
    return has_learnt;
}

static void flag_load(const struct usage *uses, struct instruction *load)
{
    bool matters = false;
    for (int i = 0; i < load->out_count; i++) {
        struct usage use = is_register(load->out[i]) ? uses[slot_of(load->out[i])] : (struct usage){0};
        if (!use.is_read && load->elements > 1) load->flags |= SPARE_ELEMENT << i;
        if (use.is_computed_with) load->flags |= COMPUTED_WITH;
        matters |= use.matters;
    }
    if (!matters) load->flags |= ONLY_TESTED;
}

static bool stores_only_marks(const struct usage *uses, const struct function *kernel)
{
    EACH (each, &kernel->instructions) {
        if (each->call || each->opcode == OP_atom || each->opcode == OP_red) return false;
        for (int i = 1; each->opcode == OP_st && i < each->in_count; i++)
            if (each->in[i].bank != CONSTANTS && (!is_register(each->in[i]) || uses[slot_of(each->in[i])].varies))
                return false;
    }
    return true;
}

// A search's `if (level[v] == UNSEEN) level[v] = depth` does the same whichever thread gets there first, provided that
// the winner does nothing that the others would not.
static void flag_marks(const struct usage *uses, struct function *kernel)
{
    if (!kernel->is_kernel || !stores_only_marks(uses, kernel)) return;
    const struct instruction *test = NULL;
    EACH (each, &kernel->instructions) {
        if (each->flags & ONLY_TESTED && each->space == GLOBAL) test = each;
        if (each->opcode == OP_st && test && is_same_address(test, each)) each->flags |= MARKS;
    }
}

// `float sum; for (...) sum += x` reads a register before any instruction that writes it.
static void find_unset(struct usage *uses, struct function *function)
{
    for (int rank = 0; rank < function->ranked_count; rank++) {
        for (const struct instruction *each = function->ranked[rank]->first; each < function->ranked[rank]->end;
             each++) {
            struct operand copied = {0};
            for (int i = 0; i < each->in_count; i++) {
                struct usage *use = is_register(each->in[i]) ? &uses[slot_of(each->in[i])] : NULL;
                if (!use || use->is_set) continue;
                struct operand unset = use->unset.bank ? use->unset : each->in[i];
                if (each->opcode == OP_mov && each->in_count == 1) copied = unset;
                if (!is_arithmetic(each) || !each->location.file) continue;
                PUSH(&function->unset, {unset, each});
                use->is_set = true;
            }
            for (int i = 0; i < each->out_count; i++) {
                if (!is_register(each->out[i])) continue;
                uses[slot_of(each->out[i])].is_set |= !copied.bank;
                uses[slot_of(each->out[i])].unset = copied;
            }
        }
    }
}

void trace_values(struct function *function)
{
    struct usage *uses = allocate((function->register_bytes / SLOT_BYTES + 1) * sizeof *uses);
    EACH (each, &function->instructions)
        for (int i = 0; i < each->out_count; i++)
            if (is_register(each->out[i])) uses[slot_of(each->out[i])].writers++;
    for (bool has_learnt = true; has_learnt;) {
        has_learnt = false;
        EACH (each, &function->instructions) has_learnt |= study(uses, each);
    }
    EACH (each, &function->instructions)
        if (each->opcode == OP_ld) flag_load(uses, each);
    flag_marks(uses, function);
    if (function->is_users) find_unset(uses, function);
    free(uses);
}
