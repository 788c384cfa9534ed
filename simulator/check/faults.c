// Puts the executor's faults into words: bad addresses, failed asserts, kernels that never end, and wrong warp masks.
#include "check.h"

struct fault_watcher {
    struct observer observer;
    struct checkers *checkers;
};

char *describe_region(const struct checkers *checkers, const struct region *region)
{
    if (region->space == GLOBAL || region->space == CONSTANT)
        return checkers->describe_allocation(checkers->owner, region);
    struct words size = size_words((double)region->bytes);
    if (region->space == PARAM) return format("the kernel's arguments (%s)", size.text);
    if (region->space != SHARED) return format("the thread's local arrays (%s)", size.text);
    if (!region->variable) return format("the dynamic shared memory (%s, the third number in <<<>>>)", size.text);
    char *name = demangle(region->variable->name), *text = format("the shared variable `%s` (%s)", name, size.text);
    free(name);
    return text;
}

static char *describe_target(const struct checkers *checkers, const struct fault *fault)
{
    const struct region *region = fault->region;
    int bytes = access_bytes(fault->instruction);
    if (!region && (fault->space == SHARED || fault->space == LOCAL))
        return format("far outside any %s array. Check the index.", fault->space == SHARED ? "shared" : "local");
    if (!region) return checkers->describe_address(checkers->owner, fault->address, bytes);
    char *what = describe_region(checkers, region), *text;
    int64_t offset = (int64_t)(fault->address - region->address);
    if (fault->kind == MISALIGNED)
        text =
            format("at byte %ld of %s. That is misaligned: the address must be a multiple of %d.", offset, what, bytes);
    else if (offset < 0)
        text = format("from %ld bytes before the start of %s. Check for a negative index.", -offset, what);
    else if ((uint64_t)offset + bytes <= region->bytes)
        text = format("in %s, which a kernel may only read.", what);
    else
        text = format("at byte %ld, past the end of %s. Check the index and the size.", offset, what);
    free(what);
    return text;
}

static void report_address(struct checkers *checkers, const struct fault *fault, const char *who)
{
    const struct instruction *instruction = fault->instruction;
    if (!is_memory_access(instruction) && fault->space == GLOBAL) {
        add_finding(&checkers->findings, MEMORY, fault->site->location, "call",
                    "%s gave printf a string that is not in device memory, or that has no end.", who);
        return;
    }
    if (!is_memory_access(instruction)) {
        add_finding(&checkers->findings, MEMORY, fault->site->location, "call",
                    "%s called through a pointer that leads to no device function.", who);
        return;
    }
    char *target = describe_target(checkers, fault);
    add_finding(&checkers->findings, MEMORY, fault->site->location, "address", "%s %s %d byte%s %s", who,
                instruction->opcode == OP_ld ? "read" : "wrote", access_bytes(instruction),
                plural(access_bytes(instruction)), target);
    free(target);
}

static const char *hang_advice(const struct warp *warp)
{
    bool polls = false;
    for (const struct instruction *each = warp->running.block->first; each < warp->running.block->end; each++)
        polls |= each->opcode == OP_atom || (each->opcode == OP_ld && each->flags & (VOLATILE | RELAXED));
    if (polls && warp->launch->block_number + 1 < volume(warp->launch->grid))
        return "Is it waiting for a lock that is never released, or for another block? That block may not start until "
               "this one ends: use a second kernel.";
    return "Does the loop's variable move towards its end? Is the thread waiting for something that never comes?";
}

static void on_fault(struct observer *observer, const struct fault *fault)
{
    struct checkers *checkers = ((struct fault_watcher *)observer)->checkers;
    struct findings *findings = &checkers->findings;
    const struct launch *launch = fault->warp->launch;
    struct location at = fault->site->location;
    if (fault->kind == UNWRITTEN_USED || (fault->kind > UNSUPPORTED && is_repeat(findings, SYNC, at, "mask"))) return;
    checkers->culprit = fault->warp->index * LANES + fault->lane;
    char *kernel = demangle(launch->kernel->name);
    char *who = format("in %s, %s", kernel, thread_words(launch, launch->block_number, checkers->culprit).text);
    switch (fault->kind) {
    case BAD_ADDRESS:
    case MISALIGNED: report_address(checkers, fault, who); break;
    case TRAPPED: add_finding(findings, API, at, "trap", "%s trapped, which ends the kernel.", who); break;
    case ASSERT_FAILED:
        add_finding(findings, API, at, "assert", "%s failed the assertion `%s`.", who, fault->text);
        break;
    case STACK_OVERFLOW:
        add_finding(findings, MEMORY, at, "stack", "%s overflowed its stack, %d calls deep. Does the recursion end?",
                    who, CALL_DEPTH_LIMIT);
        break;
    case OVER_BUDGET:
        add_finding(findings, HANG, at, "budget",
                    "%s was still running here when the kernel had used up its instruction budget. %s", who,
                    hang_advice(fault->warp));
        break;
    case UNSUPPORTED:
        free(checkers->unsupported);
        checkers->unsupported =
            format("%s%s, in %s at %s", fault->text ? "" : "the instruction ",
                   fault->text ? fault->text : fault->instruction->spelling, kernel, place_words(at).text);
        break;
    case LANE_OUTSIDE_MASK:
        add_finding(findings, SYNC, at, "mask",
                    "%s ran a warp operation whose mask 0x%08lx leaves out its own lane, %d.", who, fault->address,
                    fault->lane);
        break;
    case LANES_NEVER_ARRIVE:
        add_finding(
            findings, SYNC, at, "mask",
            "%s waits at a warp operation for the lanes 0x%08lx, but some of them never come to it. Move it out "
            "of the branch, or name only the lanes that take the branch.",
            who, fault->address);
        break;
    default:
        add_finding(findings, SYNC, at, "mask",
                    "%s used a value that this shuffle read from a lane that took no part in it. Such a value is "
                    "undefined: keep all 32 lanes running, and give the spare ones a neutral value.",
                    who);
    }
    free(who);
    free(kernel);
}

static void on_finish(struct observer *observer, struct launch *launch)
{
    free(observer);
}

struct observer *watch_faults(struct checkers *checkers)
{
    struct fault_watcher watcher = {{.fault = on_fault, .finish = on_finish}, checkers};
    return duplicate(&watcher, sizeof watcher);
}
