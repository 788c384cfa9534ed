// Which local array is an access meant for? nvcc packs a function's arrays into one variable, but takes the address of
// each as that variable plus a constant. Every register gets the array that its value was computed from.
#include "parser.h"

// What a register points into: one of the first three, or FIRST_ARRAY plus the array's offset in the frame.
enum { NO_ARRAY, SEVERAL, WHOLE_FRAME, FIRST_ARRAY };

static uint32_t array_in(const uint32_t *arrays, struct operand operand)
{
    return is_register(operand) ? arrays[operand.slot] : NO_ARRAY;
}

// The array that an instruction's result points into, from what is known so far about its sources.
static uint32_t result_array(const struct function *function, const uint32_t *arrays, const struct instruction *each)
{
    if (is_memory_access(each) || each->out[0].lane_bytes != 8)
        return NO_ARRAY;
    if (each->variable)
        return starts_with(each->variable->name, "__local_depot") ? WHOLE_FRAME : NO_ARRAY;

    uint32_t a = array_in(arrays, each->in[0]);
    uint32_t b = array_in(arrays, each->in[1]);
    if (!a && !b && !array_in(arrays, each->in[2]))
        return NO_ARRAY;

    if (each->opcode == OP_add && a == WHOLE_FRAME && each->in[1].bank == CONSTANTS) {
        uint64_t offset = function->constants.items[each->in[1].offset / sizeof(uint64_t)];
        return offset < function->local_bytes ? FIRST_ARRAY + offset : SEVERAL;
    }

    if (each->opcode == OP_cvta || each->opcode == OP_mov)
        return a;

    // A pointer plus a number stays in its array.
    bool adds_number = each->opcode == OP_add && (!a || !b);
    return adds_number && a + b >= FIRST_ARRAY ? a + b : SEVERAL;
}

// A register that sometimes holds another pointer shows only once the arrays have spread, so that is a second pass.
static void spread(const struct function *function, uint32_t *arrays, bool is_strict)
{
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        EACH (each, &function->instructions) {
            uint32_t array = result_array(function, arrays, each);
            if (!array && !is_strict)
                continue;

            for (int i = 0; i < each->out_count; i++) {
                if (!is_register(each->out[i]))
                    continue;

                uint32_t *known = &arrays[each->out[i].slot];
                if (*known == array || *known == SEVERAL)
                    continue;

                *known = *known ? SEVERAL : array;
                has_changed = true;
            }
        }
    }
}

// An array ends where the next one starts, or at the end of the frame.
static struct array_bounds bounds_of(const struct function *function, const uint32_t *arrays, uint32_t array)
{
    struct array_bounds bounds = {.start = array - FIRST_ARRAY, .end = function->local_bytes};
    size_t count = function->register_count;
    for (size_t slot = 0; slot < count; slot++)
        if (arrays[slot] > array)
            bounds.end = MIN(bounds.end, arrays[slot] - FIRST_ARRAY);
    return bounds;
}

// Fills in function->arrays, which has the bounds of each access whose array is known.
void trace_arrays(struct function *function)
{
    if (!function->local_bytes || !function->is_users)
        return;

    uint32_t *arrays = allocate(function->register_count * sizeof *arrays);
    spread(function, arrays, false);
    spread(function, arrays, true);

    function->arrays =
        arena_allocate(&function->module->arena, function->instructions.count * sizeof *function->arrays);
    EACH (each, &function->instructions) {
        uint32_t array = is_memory_access(each) ? array_in(arrays, each->in[0]) : NO_ARRAY;
        if (array >= FIRST_ARRAY)
            function->arrays[each - function->instructions.items] = bounds_of(function, arrays, array);
    }
    free(arrays);
}
