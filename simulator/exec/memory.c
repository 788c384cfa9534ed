// Loads, stores and atomics. Every lane's address must lie inside a region and be aligned, or the kernel stops.
#include "internal.h"

enum { ACCESS_LIMIT_BYTES = 32, POLL_WORK = 5 };

struct region *shared_region(struct launch *launch, uint64_t window)
{
    const struct module *module = launch->kernel->module;
    if (window >= module->shared_windows.count) return NULL;
    while (launch->shared.count <= window) PUSH(&launch->shared, NULL);
    struct region **region = &launch->shared.items[window];
    if (!*region) {
        const struct variable *variable = module->shared_windows.items[window];
        uint64_t bytes = variable ? MIN(variable->bytes, WINDOW_MIDDLE) : launch->dynamic_shared_bytes;
        *region = allocate(sizeof **region);
        **region =
            (struct region){WINDOW_ADDRESS(window), bytes, allocate(bytes), .space = SHARED, .variable = variable};
    }
    return *region;
}

static struct region *local_region(struct frame *frame, uint64_t address)
{
    uint64_t depth = (address % CALL_AREA_OFFSET >> WINDOW_BITS) - 1;
    while (frame && (uint64_t)frame->depth != depth) frame = frame->caller;
    return !frame ? NULL : address >= CALL_AREA_OFFSET ? &frame->call_area : &frame->local;
}

// The region that an address was meant for; `*origin` is what the address of its first byte would be.
static struct region *region_for(struct launch *launch, struct frame *frame, enum space space, uint64_t address,
                                 uint64_t *origin)
{
    uint64_t window = 0;
    if (space == GENERIC && address >> 32 == GENERIC_SHARED >> 32) space = SHARED, window = GENERIC_SHARED;
    if (space == GENERIC && address >> 32 == GENERIC_LOCAL >> 32) space = LOCAL, window = GENERIC_LOCAL;
    struct region *region;
    if (space == SHARED)
        region = shared_region(launch, ((uint32_t)address >> WINDOW_BITS) - 1ull);
    else if (space == LOCAL || space == CALL)
        region = local_region(frame, address - window);
    else if (address >> 32 == PARAM_ADDRESS >> 32)
        region = &launch->parameters;
    else
        region = launch->find_region(launch->owner, address);
    if (region) *origin = region->address + window;
    return region;
}

uint8_t *thread_memory(struct warp *warp, struct frame *frame, int lane, uint64_t address, uint64_t bytes)
{
    uint64_t origin = 0;
    const struct region *region = region_for(warp->launch, frame, GENERIC, address, &origin);
    if (!region || address - origin > region->bytes || bytes > region->bytes - (address - origin)) return NULL;
    return region->data + (size_t)lane * region->lane_stride + (address - origin);
}

// Fills in the offsets and their shape. False if any lane is outside the region or misaligned.
static INLINE bool locate(struct access *access, const void *addresses, int lane_bytes, uint64_t bias)
{
    uint32_t *restrict offsets = access->offsets, mask = access->mask, bytes = access->bytes, far = 0;
    int first = __builtin_ctz(mask);
    if (lane_bytes == 4) {
        EACH_LANE (lane) offsets[lane] = ((const uint32_t *)addresses)[lane] + (uint32_t)bias;
    } else if (mask == ALL_LANES) {
        uint64_t any = 0;
        EACH_LANE (lane) {
            uint64_t offset = ((const uint64_t *)addresses)[lane] + bias;
            offsets[lane] = (uint32_t)offset;
            any |= offset;
        }
        far = any >> 32;
    } else {
        EACH_LANE (lane) {
            uint64_t offset = ((const uint64_t *)addresses)[lane] + bias;
            offsets[lane] = (uint32_t)offset;
            far |= (uint32_t)(offset >> 32) & -(mask >> lane & 1);
        }
    }
    uint32_t start = offsets[first], lowest = start, highest = start, any = 0, uneven = 0;
    if (mask != ALL_LANES)
        EACH_LANE (lane) offsets[lane] = mask >> lane & 1 ? offsets[lane] : start;
    EACH_LANE (lane) {
        lowest = MIN(lowest, offsets[lane]);
        highest = MAX(highest, offsets[lane]);
        any |= offsets[lane];
        uneven |= offsets[lane] ^ (start + lane * bytes);
    }
    access->lowest = lowest;
    access->highest = highest;
    access->shape = lowest == highest ? UNIFORM : uneven || start != lowest ? SCATTERED : CONTIGUOUS;
    // Pinned host memory may itself start at an odd address.
    uint32_t skew = access->region->address & (bytes - 1);
    if (skew) {
        any = 0;
        EACH_LANE (lane) any |= offsets[lane] + skew;
    }
    return !far && !(any & (bytes - 1)) && (uint64_t)highest + bytes <= access->region->bytes;
}

static inline uint8_t *lane_data(const struct access *access, uint32_t lane)
{
    return access->region->data + (size_t)lane * access->region->lane_stride + access->offsets[lane];
}

static inline bool is_whole_register(const struct instruction *instruction, struct operand operand)
{
    return operand.bank && operand.lane_bytes == types[instruction->type].bytes;
}

#define GATHER(type)                                                                                                   \
    do {                                                                                                               \
        type *restrict lanes = into, value;                                                                            \
        if (access->shape == UNIFORM) {                                                                                \
            memcpy(&value, data + access->lowest, sizeof value);                                                       \
            EACH_LANE (lane) lanes[lane] = value;                                                                      \
        } else if (access->shape == CONTIGUOUS && access->bytes == sizeof value) {                                     \
            memcpy(lanes, data + access->lowest, LANES * sizeof value);                                                \
        } else {                                                                                                       \
            _Pragma("GCC unroll 8") EACH_LANE (lane) memcpy(&lanes[lane], data + access->offsets[lane], sizeof value); \
        }                                                                                                              \
    } while (0)

static INLINE void load(const struct access *access, const struct frame *frame)
{
    const struct instruction *instruction = access->instruction;
    size_t size = types[instruction->type].bytes;
    for (int element = 0; element < instruction->elements; element++) {
        struct operand out = instruction->out[element];
        if (!is_whole_register(instruction, out) || access->region->lane_stride) {
            EACH_ACTIVE (lane, access->mask) {
                uint64_t value = 0;
                memcpy(&value, lane_data(access, lane) + element * size, size);
                write_lane(frame, out, (int)lane, extend(value, instruction->type));
            }
            continue;
        }
        _Alignas(64) uint64_t spare[LANES];
        void *into = access->mask == ALL_LANES ? operand_data(frame, out) : spare;
        const uint8_t *data = access->region->data + element * size;
        if (size == 4)
            GATHER(uint32_t);
        else
            GATHER(uint64_t);
        if (into == spare) blend(operand_data(frame, out), spare, access->mask, (int)size);
    }
}

static const uint8_t *pack(const struct access *access, const struct frame *frame, uint8_t *packed)
{
    const struct instruction *instruction = access->instruction;
    if (instruction->elements == 1 && is_whole_register(instruction, instruction->in[1]))
        return operand_data(frame, instruction->in[1]);
    size_t size = types[instruction->type].bytes;
    EACH_ACTIVE (lane, access->mask) {
        for (int element = 0; element < instruction->elements; element++) {
            uint64_t value = read_lane(frame, instruction->in[1 + element], (int)lane);
            memcpy(packed + (size_t)lane * access->bytes + element * size, &value, size);
        }
    }
    return packed;
}

static inline void store(const struct access *access)
{
    size_t bytes = access->bytes;
    if (access->shape == CONTIGUOUS && !access->region->lane_stride)
        memcpy(access->region->data + access->lowest, access->stored, LANES * bytes);
    else if (bytes == 4)
        EACH_ACTIVE (lane, access->mask) memcpy(lane_data(access, lane), access->stored + (size_t)lane * 4, 4);
    else
        EACH_ACTIVE (lane, access->mask) memcpy(lane_data(access, lane), access->stored + lane * bytes, bytes);
}

// Returns whether memory changed.
static bool update(const struct access *access, const struct frame *frame)
{
    const struct instruction *instruction = access->instruction;
    bool changed = false;
    EACH_ACTIVE (lane, access->mask) {
        uint64_t old = 0;
        memcpy(&old, lane_data(access, lane), access->bytes);
        uint64_t new =
            combine(instruction->mode, instruction->type, old, read_lane(frame, instruction->in[1], (int)lane),
                    read_lane(frame, instruction->in[2], (int)lane));
        changed |= memcmp(&old, &new, access->bytes) != 0;
        memcpy(lane_data(access, lane), &new, access->bytes);
        write_lane(frame, instruction->out[0], (int)lane, old);
    }
    // One that changes nothing is probably polling, and costs its true time, so that an endless wait is soon stopped.
    access->warp->launch->work += (uint64_t)__builtin_popcount(access->mask) * (changed ? 1 : POLL_WORK);
    return changed;
}

static uint64_t lane_address(const struct frame *frame, const struct instruction *instruction, int lane,
                             uint64_t displacement)
{
    uint64_t address = read_lane(frame, instruction->in[0], lane) + displacement;
    return instruction->space == SHARED ? (uint32_t)address : address;
}

// The lanes point into several regions, or one is at fault. Keeps those that go with the first lane.
static uint32_t lanes_in_region(const struct access *access, uint64_t origin, uint64_t displacement)
{
    const struct instruction *instruction = access->instruction;
    const struct region *region = access->region;
    uint32_t inside = 0;
    EACH_ACTIVE (lane, access->mask) {
        uint64_t address = lane_address(access->warp->running.frame, instruction, (int)lane, displacement);
        bool fits = region && address - origin < region->bytes && access->bytes <= region->bytes - (address - origin);
        bool is_forbidden = region && access->kind != LOAD && (region->space == CONSTANT || region->space == PARAM);
        if (fits && !is_forbidden && address % access->bytes == 0) inside |= 1u << lane;
        if (inside) continue;
        struct fault fault = {.kind = fits && !is_forbidden ? MISALIGNED : BAD_ADDRESS,
                              .lane = (int)lane,
                              .region = region,
                              .address = region ? address - origin + region->address : address,
                              .space = region ? region->space : instruction->space};
        stop_kernel(access->warp, instruction, fault);
    }
    return inside;
}

VECTORISED void access_memory(struct warp *warp, const struct instruction *instruction, uint32_t mask)
{
    struct launch *launch = warp->launch;
    struct frame *frame = warp->running.frame;
    struct access access;
    begin_access(&access, warp, instruction, access_bytes(instruction));
    uint64_t displacement = instruction->displacement;
    if (instruction->variable && (instruction->space == LOCAL || instruction->space == CALL))
        displacement += WINDOW_ADDRESS(frame->depth);
    if (instruction->flags & RELEASE) ANNOUNCE(launch, fence, warp, instruction, mask);

    for (uint32_t left = mask; left; left &= ~access.mask, access.continues_request = true) {
        // An instruction nearly always goes back to the region that it used last.
        struct region *unused = NULL, **recent = instruction->id < launch->habit_count
                                                     ? &launch->habits[instruction->id].region
                                                     : &unused;
        uint64_t address = lane_address(frame, instruction, __builtin_ctz(left), displacement), origin = 0;
        if (*recent && address - (*recent)->address < (*recent)->bytes) {
            access.region = *recent;
            origin = access.region->address;
        } else {
            access.region = region_for(launch, frame, instruction->space, address, &origin);
            if (access.region && !access.region->lane_stride && origin == access.region->address)
                *recent = access.region;
        }
        const void *addresses = operand_data(frame, instruction->in[0]);
        bool is_writable = access.region && access.region->space != CONSTANT && access.region->space != PARAM;
        access.mask = left;
        if (!access.region || !(is_writable || access.kind == LOAD) ||
            !locate(&access, addresses, instruction->in[0].lane_bytes, displacement - origin)) {
            access.mask = lanes_in_region(&access, origin, displacement);
            EACH_LANE (lane) {
                int source = access.mask >> lane & 1 ? lane : __builtin_ctz(access.mask);
                access.offsets[lane] = lane_address(frame, instruction, source, displacement) - origin;
            }
            uint32_t offsets[LANES];
            locate(&access, memcpy(offsets, access.offsets, sizeof offsets), 4, 0);
        }

        _Alignas(64) uint8_t packed[LANES * ACCESS_LIMIT_BYTES];
        access.stored = access.kind == STORE ? pack(&access, frame, packed) : NULL;
        announce_access(&access);
        if (access.kind == LOAD) {
            load(&access, frame);
            warp->idle_polls += (instruction->flags & (VOLATILE | RELAXED)) != 0;
        } else if (access.kind == STORE) {
            store(&access);
            if (!access.region->lane_stride) warp->idle_polls = 0;
        } else {
            warp->idle_polls = update(&access, frame) ? 0 : warp->idle_polls + 1;
        }
    }
}
