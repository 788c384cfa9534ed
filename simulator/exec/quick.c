// The quick way through a basic block, for a full warp. Most of its instructions are vector arithmetic, or accesses of
// one word a lane, all to one place or all side by side, in the same region as last time. This does those in one loop.
#include "internal.h"

typedef uint32_t __attribute__((vector_size(32), aligned(4), may_alias)) eight_words;
typedef uint64_t __attribute__((vector_size(32), aligned(8), may_alias)) four_addresses;
enum { PIECES = LANES / 8, LEADER_DISTANCE = 256 };

static bool is_one_word(const struct instruction *instruction)
{
    struct operand data = instruction->opcode == OP_ld ? instruction->out[0] : instruction->in[1];
    return (instruction->opcode == OP_ld || instruction->opcode == OP_st) && types[instruction->type].bytes == 4 &&
           instruction->elements == 1 && data.lane_bytes == 4 && instruction->in[0].lane_bytes &&
           !instruction->guard.bank && !(instruction->flags & (VOLATILE | RELAXED));
}

// Where a whole argument of the kernel lies among the others, or -1 if the instruction does not just load one.
static int64_t argument_offset(const struct launch *launch, const struct instruction *instruction)
{
    uint32_t bytes = instruction->out[0].lane_bytes;
    if (instruction->opcode != OP_ld || instruction->space != PARAM || !instruction->variable ||
        instruction->guard.bank || instruction->elements != 1 || !bytes || bytes != types[instruction->type].bytes)
        return -1;
    uint64_t offset = instruction->variable->address - PARAM_ADDRESS + instruction->displacement;
    return offset % bytes || offset >= launch->parameters.bytes / bytes * bytes ? -1 : (int64_t)offset;
}

static INLINE void load_argument(const struct frame *frame, const struct instruction *instruction, const uint8_t *from)
{
    uint64_t pair = 0;
    if (instruction->out[0].lane_bytes == 8) {
        memcpy(&pair, from, 8);
    } else {
        memcpy(&pair, from, 4);
        pair |= pair << 32;
    }
    four_addresses *lanes = operand_data(frame, instruction->out[0]);
    for (int i = 0; i < instruction->out[0].lane_bytes; i++) lanes[i] = pair + (four_addresses){0};
}

static bool is_same(struct operand a, struct operand b)
{
    return a.bank == b.bank && a.offset == b.offset;
}

__attribute__((noinline)) static void study(const struct warp *warp, const struct instruction *instruction,
                                            struct habit *habit)
{
    habit->kind = instruction->vector_form && !instruction->guard.bank ? ARITHMETIC
                  : argument_offset(warp->launch, instruction) >= 0    ? ARGUMENT
                  : is_one_word(instruction)                           ? ONE_WORD
                                                                       : OTHER;
    if (habit->kind != ONE_WORD) return;
    for (const struct instruction *earlier = instruction;
         earlier-- > warp->running.block->first && instruction - earlier < LEADER_DISTANCE;) {
        for (int i = 0; i < earlier->out_count; i++)
            if (is_same(earlier->out[i], instruction->in[0])) return;
        if (is_one_word(earlier) && is_same(earlier->in[0], instruction->in[0]))
            habit->leader = &warp->launch->habits[earlier->id];
    }
}

static INLINE int find_step(const void *addresses, int lane_bytes)
{
    const uint32_t *words = addresses;
    uint32_t step = words[0] == words[lane_bytes / 4] ? ONE_PLACE : SIDE_BY_SIDE;
    four_addresses uneven = {0};
    if (lane_bytes == 4) {
        eight_words wanted = words[0] + ((eight_words){0, 4, 8, 12, 16, 20, 24, 28} & -(step / 4));
        for (int i = 0; i < PIECES; i++, wanted += 8 * step)
            uneven |= (four_addresses)(((const eight_words *)addresses)[i] ^ wanted);
    } else {
        four_addresses wanted = *(const uint64_t *)addresses + ((four_addresses){0, 4, 8, 12} & -(uint64_t)(step / 4));
        for (int i = 0; i < 2 * PIECES; i++, wanted += 4ul * step)
            uneven |= ((const four_addresses *)addresses)[i] ^ wanted;
    }
    return uneven[0] | uneven[1] | uneven[2] | uneven[3] ? UNEVEN : (int)step;
}

static INLINE void set_offsets(struct access *access, uint32_t offset, uint32_t step)
{
    eight_words offsets = offset + (eight_words){0, 1, 2, 3, 4, 5, 6, 7} * step;
    for (int i = 0; i < PIECES; i++, offsets += 8 * step) ((eight_words *)access->offsets)[i] = offsets;
    access->lowest = offset;
    access->highest = offset + (LANES - 1) * step;
    access->shape = step ? CONTIGUOUS : UNIFORM;
}

// Returns false if the access must take the long way.
static INLINE bool move_words(struct access *access, const struct frame *frame, uint64_t address, uint32_t step)
{
    const struct instruction *instruction = access->instruction;
    const struct region *region = access->region;
    uint64_t offset = address - region->address;
    if (offset >> 32 || offset + (LANES - 1ul) * step + sizeof(uint32_t) > region->bytes || address % sizeof(uint32_t))
        return false;
    set_offsets(access, offset, step);
    eight_words *cells = (eight_words *)(region->data + offset);
    if (instruction->opcode == OP_ld) {
        access->kind = LOAD;
        announce_access(access);
        eight_words *lanes = operand_data(frame, instruction->out[0]);
        uint32_t first;
        memcpy(&first, cells, sizeof first);
        for (int i = 0; step && i < PIECES; i++) lanes[i] = cells[i];
        for (int i = 0; !step && i < PIECES; i++) lanes[i] = first + (eight_words){0};
        return true;
    }
    access->kind = STORE;
    access->stored = operand_data(frame, instruction->in[1]);
    announce_access(access);
    for (int i = 0; step && i < PIECES; i++) cells[i] = ((const eight_words *)access->stored)[i];
    if (!step) memcpy(cells, access->stored + (LANES - 1) * sizeof(uint32_t), sizeof(uint32_t));
    access->warp->idle_polls = 0;
    return true;
}

VECTORISED const struct instruction *run_quickly(struct warp *warp, const struct instruction *instruction,
                                                 const struct instruction *end)
{
    struct launch *launch = warp->launch;
    const struct frame *frame = warp->running.frame;
    if (end[-1].id >= launch->habit_count) return instruction;
    struct access access;
    begin_access(&access, warp, instruction, sizeof(uint32_t));
    access.mask = ALL_LANES;
    uint64_t work = 0;
    for (struct habit *habit = &launch->habits[instruction->id]; instruction < end; instruction++, habit++) {
        if (habit->kind == UNSTUDIED) study(warp, instruction, habit);
        if (habit->kind == OTHER) break;
        const void *first = operand_data(frame, instruction->in[0]);
        if (habit->kind == ARITHMETIC) {
            instruction->vector_form(operand_data(frame, instruction->out[0]), first,
                                     operand_data(frame, instruction->in[1]), operand_data(frame, instruction->in[2]));
            continue;
        }
        if (habit->kind == ARGUMENT) {
            load_argument(frame, instruction,
                          launch->arguments +
                              (instruction->variable->address - PARAM_ADDRESS + instruction->displacement));
            work += MEMORY_WORK;
            continue;
        }
        int lane_bytes = instruction->in[0].lane_bytes,
            step = habit->leader ? habit->leader->step : find_step(first, lane_bytes);
        uint64_t address =
            (lane_bytes == 4 ? *(const uint32_t *)first : *(const uint64_t *)first) + instruction->displacement;
        habit->step = step;
        access.instruction = instruction;
        access.site = site_of(frame, instruction);
        access.region = habit->region;
        work += MEMORY_WORK;
        if (step == UNEVEN || !access.region ||
            !(step ? move_words(&access, frame, address, SIDE_BY_SIDE)
                   : move_words(&access, frame, address, ONE_PLACE)))
            access_memory(warp, instruction, ALL_LANES);
        if (frame->undefined) end = instruction + 1;
    }
    launch->work += work;
    return instruction;
}
