// Runs one kernel launch: blocks in ascending order, a warp at a time. It announces what happens to observers, and
// knows nothing of what they check or count.
#pragma once
#include "ptx/ptx.h"

#define ALL_LANES UINT32_MAX
#define EACH_LANE(lane) for (int lane = 0; lane < LANES; lane++)
#define EACH_ACTIVE(lane, mask)                                                                                        \
    for (uint32_t left_ = (mask), lane; left_ && (lane = __builtin_ctz(left_), true); left_ &= left_ - 1)

// Loops over lanes are compiled once for each instruction set, and the loader picks one.
#if defined(__x86_64__) && !defined(PORTABLE)
#define VECTORISED_FOR(feature) __attribute__((target_clones(feature, "default")))
#else
#define VECTORISED_FOR(feature)
#endif
#define VECTORISED VECTORISED_FOR("avx2")
#define INLINE inline __attribute__((always_inline)) // so that it is compiled for its caller's instruction set

enum { WARP_LIMIT = 32, THREAD_LIMIT = WARP_LIMIT * LANES, CALL_DEPTH_LIMIT = 250 };
enum note { INIT_NOTE, RACE_NOTE, CACHE_NOTE, NOTE_COUNT };

// Memory with bounds: an allocation, a shared array or a stack frame.
struct region {
    uint64_t address, bytes;
    uint8_t *data;
    uint32_t lane_stride; // each thread has a local region to itself
    enum space space;
    const struct variable *variable;
    bool is_on_host;         // pinned memory, which a kernel reaches over the link
    void *notes[NOTE_COUNT]; // for observers
};

// The lanes of a register whose values mean nothing, and the shuffle or load that they came from.
struct undefined {
    uint32_t lanes;
    const struct instruction *origin;
};

struct frame {
    struct function *function;
    struct frame *caller;
    const struct basic_block *call_block; // in the caller
    const struct instruction *site;       // the nearest call from the user's own code
    uint8_t *banks[BANK_COUNT];
    struct region local, call_area;
    uint32_t lanes;              // that have not returned yet
    struct undefined *undefined; // by register slot; NULL until there is one
    int depth;
};

// Lanes of one warp that are at the same place. A waiting path has run its block up to the last instruction.
struct path {
    struct frame *frame;
    const struct basic_block *block;
    uint32_t mask;
    enum { READY, SPINNING, AT_BARRIER, AT_COLLECTIVE } state;
};

struct warp {
    _Alignas(64) uint8_t specials[SPECIAL_COUNT * SPECIAL_BYTES];
    struct launch *launch;
    int index, path_count;
    uint32_t threads, live, carry; // lanes that exist, that have not exited, and their carry flags
    struct path running, paths[LANES];
    struct frame *root;
    int idle_polls;
    const struct instruction *held_at; // a step observer sets this to end the warp's turn before that instruction
};

// One memory instruction's work on one region. It is announced before memory changes.
struct access {
    _Alignas(64) uint32_t offsets[LANES]; // an inactive lane repeats an active one's
    const struct instruction *instruction, *site;
    struct warp *warp;
    struct region *region;
    uint32_t mask, bytes, lowest, highest;
    enum { LOAD, STORE, ATOMIC } kind;
    enum { SCATTERED, UNIFORM, CONTIGUOUS } shape; // contiguous: all 32 lanes, in order
    const uint8_t *stored;                         // `bytes` for each lane
    bool continues_request;                        // the instruction has already touched another region
};

// The first seven stop the kernel.
enum fault_kind {
    NO_FAULT,
    BAD_ADDRESS,
    MISALIGNED,
    TRAPPED,
    ASSERT_FAILED,
    STACK_OVERFLOW,
    OVER_BUDGET,
    UNSUPPORTED,
    LANE_OUTSIDE_MASK,
    LANES_NEVER_ARRIVE,
    UNDEFINED_SHUFFLE,
    UNWRITTEN_USED
};

struct fault {
    enum fault_kind kind;
    const struct instruction *instruction, *site;
    struct warp *warp;
    int lane;
    uint64_t address; // or the mask of a shuffle
    enum space space;
    const struct region *region; // the shared array or stack frame that was meant, if that is known
    const char *text;
};

// Any member may be NULL.
struct observer {
    void (*block_start)(struct observer *, struct launch *);
    void (*basic_block)(struct observer *, const struct warp *, const struct basic_block *, uint32_t mask);
    void (*access)(struct observer *, const struct access *);
    void (*barrier)(struct observer *, struct launch *); // about to open; the warps' paths show who waits where
    void (*warp_sync)(struct observer *, const struct warp *, uint32_t mask);
    void (*fence)(struct observer *, const struct warp *, const struct instruction *, uint32_t mask);
    void (*fault)(struct observer *, const struct fault *);
    void (*step)(struct observer *, struct warp *, const struct instruction *); // before each instruction
    void (*finish)(struct observer *, struct launch *);                         // frees the observer
    // Settled loads are from global memory on which neither checker keeps a note: all written, and never by a kernel.
    enum { HEARS_ALL_LOADS, IGNORES_SETTLED_LOADS, IGNORES_LOADS } hearing;
};

struct observers {
    struct observer **items;
    size_t count, capacity;
};
enum { OF_BLOCKS, OF_STORES, OF_LOADS, OF_SETTLED_LOADS, FREQUENT_EVENTS };

struct launch {
    struct function *kernel;
    uint32_t grid[3], block[3], dynamic_shared_bytes;
    uint8_t *arguments;
    uint64_t block_limit;                // run only this many blocks; 0 for all
    uint64_t block_budget, total_budget; // in instructions, with memory accesses counting more
    void *owner;
    struct region *(*find_region)(void *owner, uint64_t address);
    void (*print)(void *owner, const struct instruction *site, const char *text);
    struct observers observers;

    // While it runs.
    uint64_t block_number, work, block_deadline;
    uint32_t block_index[3];
    int warp_count;
    struct warp *warps;
    struct observers listeners[FREQUENT_EVENTS]; // those of the observers that want each
    LIST(struct region *) shared;                // by window; NULL until used
    struct region parameters;
    struct habit *habits; // by instruction id
    size_t habit_count;
    LIST(struct frame *) spare_frames;
    bool is_stepping;
    enum fault_kind stopped_by;
    struct escape *escape;
};

enum fault_kind run_launch(struct launch *launch);
void mark_undefined(struct frame *frame, struct operand result,
                    struct undefined value); // a fault follows if it is used

// The bytes that one thread sees at a generic address, or NULL.
uint8_t *thread_memory(struct warp *warp, struct frame *frame, int lane, uint64_t address, uint64_t bytes);
struct region *shared_region(struct launch *launch, uint64_t window);

static inline void *operand_data(const struct frame *frame, struct operand operand)
{
    return frame->banks[operand.bank] + operand.offset;
}

static inline uint32_t read_predicate(const struct frame *frame, struct operand operand)
{
    return *(uint32_t *)operand_data(frame, operand) ^ -(uint32_t)operand.negated;
}

static inline uint64_t read_lane(const struct frame *frame, struct operand operand, int lane)
{
    if (!operand.bank) return 0;
    const void *data = operand_data(frame, operand);
    if (operand.lane_bytes == 0) return read_predicate(frame, operand) >> lane & 1;
    return operand.lane_bytes == 4 ? ((const uint32_t *)data)[lane] : ((const uint64_t *)data)[lane];
}

static inline uint64_t volume(const uint32_t size[3])
{
    return (uint64_t)size[0] * size[1] * size[2];
}

static inline void unflatten(uint64_t number, const uint32_t size[3], uint32_t index[3])
{
    index[0] = number % size[0];
    index[1] = number / size[0] % size[1];
    index[2] = number / size[0] / size[1];
}

// The instruction to blame: one inside the toolkit's headers stands for the user's call that led there.
static inline const struct instruction *site_of(const struct frame *frame, const struct instruction *instruction)
{
    return instruction->location.file || !frame->site ? instruction : frame->site;
}
