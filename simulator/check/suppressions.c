// Conflicts that are no mistake. Every exception that the race checker makes is a row of the table at the end of this
// file.
#include "race.h"

// Idioms are found by looking at the code around an instruction.
enum idiom {
    GUESSES = 1 << 0,      // a load that only saves an atomic on the same address, which decides for itself
    MARKS = 1 << 1,        // a store, after a test of the same address, of a value that is the same in every thread
    MAY_KEEP_OLD = 1 << 2, // a store of the lesser, or the greater, of the cell's value and another
    UPDATES = 1 << 3,      // a volatile store of a value that varies, after a volatile load of the same address
};

// Whether the first thread to make a mark does nothing that the others would not.
static bool stores_only_marks(const struct function *kernel)
{
    EACH (each, &kernel->instructions)
        if (each->call || is_atomic(each) || (each->opcode == OP_st && !(each->facts & STORES_UNIFORM)))
            return false;
    return kernel->is_kernel;
}

// The nearest load of the same address before an instruction, with no barrier between. NULL if there is none.
static const struct instruction *earlier_load(const struct instruction *from, const struct instruction *access)
{
    enum { DISTANCE_LIMIT = 200 };
    const struct instruction *first = access->function->instructions.items;
    for (const struct instruction *load = from; load > first && access - load < DISTANCE_LIMIT;) {
        load--;
        if (load->opcode == OP_bar)
            break;
        if (load->opcode == OP_ld && is_same_address(load, access))
            return load;
    }
    return NULL;
}

static bool chooses_loaded_value(const struct instruction *store, const struct instruction *load)
{
    for (const struct instruction *choice = load; choice < store; choice++) {
        bool chooses = choice->opcode == OP_min || choice->opcode == OP_max || choice->opcode == OP_selp;
        if (chooses && is_same_operand(choice->out[0], store->in[1]))
            return is_same_operand(choice->in[0], load->out[0]) || is_same_operand(choice->in[1], load->out[0]);
    }
    return false;
}

static void find_idioms(struct function *function)
{
    uint8_t *idioms = function->idioms = arena_allocate(&function->module->arena, function->instructions.count);
    bool only_marks = stores_only_marks(function);

    EACH (write, &function->instructions) {
        const struct instruction *load =
            is_memory_access(write) && write->opcode != OP_ld ? earlier_load(write, write) : NULL;
        if (!load)
            continue;

        bool claims_cell = load->facts & ONLY_COMPARED && write->facts & DECIDES_BRANCH;
        if (is_atomic(write) && (write->mode == MODE_min || write->mode == MODE_max || claims_cell))
            for (const struct instruction *guess = load; guess; guess = earlier_load(guess, write))
                idioms[guess - function->instructions.items] |= GUESSES;
        if (is_atomic(write))
            continue;

        uint8_t *idiom = &idioms[write - function->instructions.items];
        if (only_marks && load->facts & ONLY_COMPARED && load->space == GLOBAL)
            *idiom |= MARKS;
        if (chooses_loaded_value(write, load))
            *idiom |= MAY_KEEP_OLD;
        if (write->flags & load->flags & VOLATILE && !is_poll(load) && !(write->facts & STORES_UNIFORM))
            *idiom |= UPDATES;
    }
}

// This fills in the function's idioms when first asked, so the block must have taken its turn.
static bool has_idiom(const struct instruction *instruction, enum idiom idiom)
{
    struct function *function = instruction->function;
    if (!function->idioms)
        find_idioms(function);
    return function->idioms[instruction - function->instructions.items] & idiom;
}

bool may_keep_old_value(const struct instruction *store)
{
    return has_idiom(store, MAY_KEEP_OLD);
}

static bool is_store_of_same_value(const struct conflict *conflict)
{
    return conflict->leaves_value;
}

static bool is_volatile(const struct instruction *instruction)
{
    return instruction->flags & VOLATILE;
}

// In shared memory, volatile is how old code leans on lanes running in step. Only waiting for a flag is sound there.
static bool is_sound_in_shared_memory(const struct instruction *earlier, const struct instruction *later)
{
    if (earlier->opcode == OP_ld || later->opcode == OP_ld)
        return !is_volatile(earlier) && !is_volatile(later);
    return !is_volatile(earlier) || !is_volatile(later);
}

// A volatile read that only decides a branch is of a flag. Any other is of data, and that must be ordered after its
// writer.
static bool is_sound_read(const struct conflict *conflict)
{
    const struct instruction *read = conflict->access->instruction;
    const struct instruction *write = conflict->earlier;
    if (write->opcode == OP_ld)
        return true;

    bool is_of_data = !(read->facts & DECIDES_BRANCH);
    if (is_atomic(read)) {
        bool only_reads = (read->mode == MODE_add || read->mode == MODE_or) && !(read->facts & RESULT_UNUSED);
        bool is_stored = is_volatile(write) || write->mode == MODE_exch;
        return !(only_reads && is_of_data && is_stored && conflict->is_behind_flag);
    }

    if (!is_volatile(read))
        return true;
    if (!is_volatile(write))
        return !(is_of_data && conflict->is_behind_flag);
    return !is_of_data && (!conflict->is_behind_flag || write->facts & STORES_UNIFORM);
}

static bool is_sound_pair_of_strong_accesses(const struct conflict *conflict)
{
    const struct access *access = conflict->access;
    const struct instruction *earlier = conflict->earlier;
    const struct instruction *later = access->instruction;
    if (!is_strong(earlier) || !is_strong(later))
        return false;
    if (earlier->is_from_toolkit && later->is_from_toolkit && (is_volatile(earlier) || is_volatile(later)))
        return true;

    // atomicAdd_block is atomic only among the threads of one block.
    if ((earlier->flags | later->flags) & BLOCK_SCOPE && conflict->past.block != access->when.block)
        return false;

    if (conflict->is_polled || is_poll(earlier))
        return true;
    if (access->region->space == SHARED)
        return is_sound_in_shared_memory(earlier, later);
    if (access->kind == STORE)
        return earlier->opcode == OP_ld || !has_idiom(later, UPDATES);
    return is_sound_read(conflict);
}

static bool is_after_observed_write(const struct conflict *conflict)
{
    return conflict->is_flag_itself && conflict->is_polled && is_strong(conflict->earlier) &&
           conflict->earlier->opcode != OP_ld;
}

static bool is_guess(const struct instruction *read, const struct instruction *write)
{
    return read->opcode == OP_ld && is_atomic(write) && (write->mode == MODE_cas || has_idiom(read, GUESSES));
}

static bool is_guess_for_atomic(const struct conflict *conflict)
{
    const struct instruction *later = conflict->access->instruction;
    return is_guess(conflict->earlier, later) || is_guess(later, conflict->earlier);
}

static bool is_test(const struct instruction *read, const struct instruction *write)
{
    return read->opcode == OP_ld && read->facts & ONLY_COMPARED && has_idiom(write, MARKS);
}

static bool is_test_for_mark(const struct conflict *conflict)
{
    const struct instruction *later = conflict->access->instruction;
    return is_test(conflict->earlier, later) || is_test(later, conflict->earlier);
}

static bool is_unused(const struct instruction *load, const struct conflict *conflict)
{
    uint32_t element_bytes = types[load->type].bytes;
    uint32_t element = conflict->offset % access_bytes(load) / element_bytes;
    return conflict->cell_bytes <= element_bytes && load->unused_elements >> element & 1;
}

static bool is_on_unused_element(const struct conflict *conflict)
{
    return is_unused(conflict->earlier, conflict) || is_unused(conflict->access->instruction, conflict);
}

static bool is_widened(const struct instruction *wide, const struct instruction *narrow)
{
    bool could_be_widened = wide->opcode == OP_ld || wide->mode == MODE_cas;
    return wide->is_from_toolkit && is_strong(wide) && could_be_widened && access_bytes(wide) == 4 &&
           access_bytes(narrow) < 4;
}

static bool is_beside_widened_atomic(const struct conflict *conflict)
{
    const struct instruction *later = conflict->access->instruction;
    return is_widened(conflict->earlier, later) || is_widened(later, conflict->earlier);
}

static bool is_within_library(const struct conflict *conflict)
{
    const struct instruction *site = conflict->access->site;
    return site->is_from_toolkit && !site->location.file && !conflict->earlier->location.file;
}

static const struct suppression {
    bool (*applies)(const struct conflict *);
    bool needs_turn; // because it looks for idioms
    const char *reason;
} suppressions[] = {
    {is_store_of_same_value, false, "Storing the value that a cell already has changes nothing for anyone."},
    {is_sound_pair_of_strong_accesses, false, "Atomics and flags are made for threads to share with no other order."},
    {is_after_observed_write, false, "A block that has waited for a write to a flag may go on to reset the flag."},
    {is_on_unused_element, false, "The compiler widens a load over a field that it does not need."},
    {is_beside_widened_atomic, false,
     "The toolkit's atomic on a byte works on the whole word, and puts the neighbours back as they were."},
    {is_within_library, false, "Thrust and CUB work in place in ways that only the data make safe."},
    {is_guess_for_atomic, true,
     "A plain read may guess a value for a later atomic, which notices if the guess is stale."},
    {is_test_for_mark, true,
     "A search's `if (level[v] == UNSEEN) level[v] = depth` does the same whichever thread is first."},
};

bool is_harmless(const struct conflict *conflict)
{
    for (const struct suppression *each = suppressions; each < suppressions + COUNT(suppressions); each++) {
        if (each->needs_turn && conflict->access->warp)
            take_turn(conflict->access->warp->block);
        if (each->applies(conflict))
            return true;
    }
    return false;
}
