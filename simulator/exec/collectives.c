// Shuffles, votes, matches and __syncwarp. Each names a mask of lanes and waits for them, even if they come to the
// same kind of instruction by way of another branch.
#include "internal.h"

struct group {
    uint32_t lanes, undefined;
    uint32_t members[LANES];
    uint64_t values[LANES];
};

static const struct instruction *waiting_at(const struct path *path)
{
    return path->block->end - 1;
}

// Returns the lanes that the path's masks name.
static uint32_t join(struct group *group, const struct path *path)
{
    const struct instruction *instruction = waiting_at(path);
    uint32_t named = 0;
    EACH_ACTIVE (lane, path->mask) {
        named |= group->members[lane] = read_lane(path->frame, instruction->in[instruction->in_count - 1], (int)lane);
        group->values[lane] = read_lane(path->frame, instruction->in[0], (int)lane);
    }
    group->lanes |= path->mask;
    group->undefined |= undefined_in(path->frame, instruction->in[0]).lanes & path->mask;
    return named;
}

static void shuffle(const struct path *path, const struct group *group)
{
    const struct instruction *instruction = waiting_at(path);
    struct frame *frame = path->frame;
    struct undefined undefined = {0, undefined_in(frame, instruction->in[0]).origin};
    EACH_ACTIVE (each, path->mask) {
        int lane = (int)each, step = (int)read_lane(frame, instruction->in[1], lane) & 31;
        int control = (int)read_lane(frame, instruction->in[2], lane), segment = control >> 8 & 31;
        int limit = (lane & segment) | (control & 31 & ~segment), mode = instruction->mode;
        int source = mode == MODE_up     ? lane - step
                     : mode == MODE_down ? lane + step
                     : mode == MODE_bfly ? lane ^ step
                                         : (lane & segment) | (step & ~segment);
        bool in_range = mode == MODE_up ? source >= limit : source <= limit;
        if (!in_range) source = lane;
        bool takes_part = source == lane || (group->lanes & group->members[lane]) >> source & 1;
        if (!takes_part || !undefined.origin) undefined.origin = instruction;
        undefined.lanes |= (uint32_t)(!takes_part || group->undefined >> source & 1) << lane;
        write_lane(frame, instruction->out[0], lane, takes_part ? group->values[source] : 0);
        write_lane(frame, instruction->out[1], lane, in_range);
    }
    mark_undefined(frame, instruction->out[0], undefined);
}

static void poll_lanes(const struct path *path, const struct group *group)
{
    const struct instruction *instruction = waiting_at(path);
    EACH_ACTIVE (lane, path->mask) {
        uint32_t members = (group->members[lane] & group->lanes) | 1u << lane, same = 0, yes = 0;
        uint64_t total = group->values[lane];
        EACH_ACTIVE (other, members) {
            same |= (uint32_t)(group->values[other] == group->values[lane]) << other;
            yes |= (uint32_t)(group->values[other] & 1) << other;
            if (instruction->opcode == OP_redux && other != lane)
                total = combine(instruction->mode, instruction->type, total, group->values[other], 0);
        }
        int mode = instruction->mode;
        uint64_t result = total;
        if (instruction->opcode == OP_match) result = mode == MODE_any || same == members ? same : 0;
        if (instruction->opcode == OP_vote)
            result = mode == MODE_ballot ? yes
                     : mode == MODE_any  ? yes != 0
                     : mode == MODE_all  ? yes == members
                                         : same == members;
        write_lane(path->frame, instruction->out[0], (int)lane, result);
        write_lane(path->frame, instruction->out[1], (int)lane, same == members);
    }
}

static void perform(struct warp *warp, const struct path *path, const struct group *group)
{
    const struct instruction *instruction = waiting_at(path);
    warp->running = *path;
    EACH_ACTIVE (lane, path->mask) {
        uint32_t members = group->members[lane];
        enum fault_kind kind = !(members >> lane & 1)                 ? LANE_OUTSIDE_MASK
                               : members & warp->live & ~group->lanes ? LANES_NEVER_ARRIVE
                                                                      : NO_FAULT;
        if (!kind) continue;
        report_fault(warp, instruction, (struct fault){.kind = kind, .lane = (int)lane, .address = members});
        break;
    }
    if (instruction->opcode == OP_shfl)
        shuffle(path, group);
    else if (instruction->opcode != OP_syncwarp)
        poll_lanes(path, group);
}

bool try_collective(struct warp *warp, int path_index, bool force)
{
    struct group group;
    group.lanes = group.undefined = 0;
    const struct instruction *first = waiting_at(&warp->paths[path_index]);
    uint32_t named = join(&group, &warp->paths[path_index]);
    for (int i = 0; i < warp->path_count; i++) {
        const struct path *path = &warp->paths[i];
        if (path->state != AT_COLLECTIVE || !(path->mask & named & ~group.lanes)) continue;
        if (waiting_at(path)->opcode != first->opcode || waiting_at(path)->mode != first->mode) continue;
        named |= join(&group, path);
        i = -1;
    }
    if (named & warp->live & ~group.lanes && !force) return false;

    for (int i = warp->path_count; i--;) {
        struct path path = warp->paths[i];
        if (!(path.mask & group.lanes) || path.state != AT_COLLECTIVE) continue;
        perform(warp, &path, &group);
        warp->paths[i] = warp->paths[--warp->path_count];
        add_path(warp, (struct path){path.frame, path.block->next, path.mask, READY});
    }
    for (uint32_t left = first->opcode == OP_syncwarp ? group.lanes : 0; left;) {
        int lane = __builtin_ctz(left);
        uint32_t together = (group.members[lane] & group.lanes) | 1u << lane;
        ANNOUNCE(warp->launch, warp_sync, warp, together);
        left &= ~together;
    }
    return true;
}
