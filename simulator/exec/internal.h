// What the files of the executor share.
#pragma once
#include "exec.h"

#include <setjmp.h>

struct escape {
    jmp_buf buffer;
};

enum { MEMORY_WORK = 6, SCALAR_WORK = 2 }; // against the instruction budget

// What an instruction did last time, which it will probably do again.
struct habit {
    struct region *region;
    enum { UNSTUDIED, ARITHMETIC, ARGUMENT, ONE_WORD, OTHER } kind;
    enum { UNEVEN = -1, ONE_PLACE = 0, SIDE_BY_SIDE = 4 } step; // between the addresses of neighbouring lanes
    const struct habit *leader; // an earlier access in its basic block, through the same unchanged register
};

#define ANNOUNCE(launch, event, ...)                                                                                   \
    EACH (observer_, &(launch)->observers)                                                                             \
        if ((*observer_)->event) (*observer_)->event(*observer_, __VA_ARGS__)

#define TELL(listeners, event, ...)                                                                                    \
    for (struct observer **next_ = (listeners)->items, **end_ = next_ + (listeners)->count; next_ != end_; next_++)    \
    (*next_)->event(*next_, __VA_ARGS__)

static inline void write_lane(const struct frame *frame, struct operand operand, int lane, uint64_t value)
{
    if (!operand.bank) return;
    uint32_t *data = operand_data(frame, operand);
    if (operand.lane_bytes == 0)
        *data = (*data & ~(1u << lane)) | (uint32_t)(value & 1) << lane;
    else if (operand.lane_bytes == 4)
        data[lane] = (uint32_t)value;
    else
        ((uint64_t *)data)[lane] = value;
}

// Keeps the bits that belong to a type, and extends its sign.
static inline uint64_t extend(uint64_t value, enum type type)
{
    int spare = type == PRED ? 63 : (64 - 8 * types[type].bytes) & 63;
    return types[type].is_signed ? (uint64_t)((int64_t)(value << spare) >> spare) : value << spare >> spare;
}

// launch.c
void report_fault(struct warp *warp, const struct instruction *instruction, struct fault fault);
_Noreturn void stop_kernel(struct warp *warp, const struct instruction *instruction, struct fault fault);
// warp.c
void add_path(struct warp *warp, struct path path);
bool run_warp(struct warp *warp); // false if some lanes are only spinning, and want another turn
// calls.c
struct frame *new_frame(struct warp *warp, struct function *function, struct frame *caller);
void free_frame(struct frame *frame);
void call_function(struct warp *warp, const struct instruction *instruction, uint32_t mask);
void leave_function(struct warp *warp, uint32_t mask, bool is_exit);
// printf.c
int device_printf(struct warp *warp, const struct instruction *call, int lane, uint64_t form, uint64_t arguments);
const char *device_string(struct warp *warp, const struct instruction *call, int lane, uint64_t address);
// collectives.c
bool try_collective(struct warp *warp, int path_index, bool force);
// undefined.c
struct undefined undefined_in(const struct frame *frame, struct operand operand);
void track_undefined(struct warp *warp, const struct instruction *instruction, uint32_t mask);
// memory.c
void access_memory(struct warp *warp, const struct instruction *instruction, uint32_t mask);
// quick.c: returns the first instruction that it could not run.
const struct instruction *run_quickly(struct warp *warp, const struct instruction *instruction,
                                      const struct instruction *end);
// vector.c
void choose_vector_forms(struct function *function);
void blend(void *into, const void *from, uint32_t mask, int lane_bytes);
// scalar.c
void compute_by_lane(struct warp *warp, const struct instruction *instruction, uint32_t mask);
uint64_t combine(enum mode mode, enum type type, uint64_t old, uint64_t operand, uint64_t second);
// integer.c and float.c: one lane of one instruction. They return false for a form that they do not know.
bool compute_integer(const struct instruction *instruction, const uint64_t in[4], bool *carry, uint64_t *result);
bool compute_float(const struct instruction *instruction, const uint64_t in[4], uint64_t *result);
uint64_t convert(const struct instruction *instruction, uint64_t value);
bool compare(const struct instruction *instruction, enum type type, uint64_t a, uint64_t b);

static INLINE void begin_access(struct access *access, struct warp *warp, const struct instruction *instruction,
                                uint32_t bytes)
{
    access->instruction = instruction;
    access->site = site_of(warp->running.frame, instruction);
    access->warp = warp;
    access->bytes = bytes;
    access->kind = instruction->opcode == OP_ld ? LOAD : instruction->opcode == OP_st ? STORE : ATOMIC;
    access->continues_request = false;
    access->stored = NULL;
}

static INLINE void announce_access(const struct access *access)
{
    const struct region *region = access->region;
    bool is_settled = region->space == GLOBAL && !region->notes[INIT_NOTE] && !region->notes[RACE_NOTE];
    int event = access->kind != LOAD ? OF_STORES : is_settled ? OF_SETTLED_LOADS : OF_LOADS;
    if (region->space < PARAM) TELL(&access->warp->launch->listeners[event], access, access);
}
