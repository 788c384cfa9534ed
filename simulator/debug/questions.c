// What gdb may ask of a paused device.
//   state                         why it paused, and where every thread of the running block is
//   register THREAD DEPTH NAME    a PTX register of the frame at that call depth
//   address THREAD DEPTH NAME     the generic address of a PTX variable
//   mirror THREAD                 copy all memory, as that thread sees it, to where gdb can read it
//   breakpoints BLOCK [FUNCTION PTX_LINE]...
//   step THREAD MODE
#include "debug.h"

#include <poll.h>
#include <unistd.h>

enum { LINE_LIMIT = 1 << 16 };

static uint64_t next_number(char **rest)
{
    const char *word = strsep(rest, " ");
    return word ? strtoull(word, NULL, 10) : 0;
}

static void write_frames(FILE *out, const struct split *split, const struct instruction *instruction)
{
    for (const struct frame *frame = split->frame; frame; frame = frame->caller) {
        fprintf(out,
                "%s{\"depth\": %d, \"ptx_line\": %d, \"line\": %d, \"function\": ", frame == split->frame ? "" : ", ",
                frame->depth, instruction->ptx_line, instruction->location.line);
        write_json_string(out, frame->function->name);
        fputs(", \"file\": ", out);
        write_json_string(out, instruction->location.file ? instruction->location.file : "");
        fputc('}', out);

        if (frame->caller)
            instruction = frame->call_code->end - 1;
    }
}

static const char *state_name(const struct session *session, int warp, const struct split *split)
{
    bool is_running = split == &session->block->warps[warp].running;
    bool is_held = session->held & (1u << warp);
    if (is_running)
        return is_held ? "breakpoint" : "running";
    return split->state == AT_BARRIER ? "barrier" : "waiting";
}

// One entry for each warp split: the lanes of a warp that are at the same place.
static void write_splits(FILE *out, const struct session *session)
{
    const char *separator = "";
    for (int warp = 0; warp < session->launch->warp_count; warp++) {
        uint32_t left = session->block->warps[warp].live;
        while (left) {
            int lane = __builtin_ctz(left);
            struct position at = position_of(session, warp * LANES + lane);
            if (!at.split) {
                left &= ~(1u << lane);
                continue;
            }

            uint32_t mask = at.split->mask & left;
            left &= ~mask;

            fprintf(out, "%s{\"warp\": %d, \"mask\": %u, \"state\": \"%s\", \"frames\": [", separator, warp, mask,
                    state_name(session, warp, at.split));
            write_frames(out, at.split, at.instruction);
            fputs("]}", out);
            separator = ", ";
        }
    }
}

// The findings that gdb has not shown yet. The last message says what is unsupported, and is usually empty.
static void write_messages(FILE *out, const struct session *session)
{
    const struct checkers *checkers = device_checkers(session->device);
    for (size_t i = session->findings_shown; i < checkers->findings.list.count; i++) {
        const struct finding *finding = &checkers->findings.list.items[i];
        char *text = format("%s: %s", finding_names[finding->kind], finding->message);
        write_json_string(out, text);
        fputs(", ", out);
        free(text);
    }

    char *refusal = checkers->unsupported ? format("unsupported: the simulator cannot run %s.", checkers->unsupported)
                                          : format("%s", "");
    write_json_string(out, refusal);
    free(refusal);
}

static void write_state(FILE *out, const struct session *session, const char *reason)
{
    fprintf(out, "{\"reason\": \"%s\", \"messages\": [", reason);
    write_messages(out, session);
    fputs("], \"launch\": ", out);

    const struct launch *launch = session->launch;
    if (!launch) {
        fputs("null}", out);
        return;
    }
    fprintf(out,
            "{\"number\": %zu, \"grid\": [%u, %u, %u], \"block\": [%u, %u, %u], \"block_number\": %lu, \"thread\": %u, "
            "\"kernel\": \"%s\", \"paths\": [",
            session->launch_count - 1, launch->grid[0], launch->grid[1], launch->grid[2], launch->block[0],
            launch->block[1], launch->block[2], session->block->now.block, session->thread, launch->kernel->name);
    write_splits(out, session);
    fputs("]}}", out);
}

// What is added to a variable's address to make it a generic address.
static uint64_t generic_base(const struct variable *variable, const struct frame *frame)
{
    if (variable->space == SHARED)
        return GENERIC_SHARED;
    if (variable->space == LOCAL || variable->space == CALL)
        return GENERIC_LOCAL + WINDOW_ADDRESS(frame->depth);
    return 0;
}

// Looks in the function first, and then in its module.
static const struct symbol *symbol_named(const struct function *function, const char *name)
{
    char *key = format("0:%s", name);
    const struct symbol *symbol = table_get(&function->names, key);
    free(key);
    return symbol ? symbol : module_find(function->module, function->unit, name);
}

// Answers `register` and `address`. `rest` is DEPTH NAME.
static void write_symbol(FILE *out, const struct position *at, uint32_t thread, bool wants_register, char *rest)
{
    int depth = (int)next_number(&rest);
    const struct frame *frame = at->split->frame;
    while (frame->caller && frame->depth > depth)
        frame = frame->caller;

    const struct symbol *symbol = symbol_named(frame->function, rest ? rest : "");
    if (symbol && wants_register && is_register(symbol->operand))
        fprintf(out, "%lu", read_lane(frame, symbol->operand, (int)(thread % LANES)));
    else if (symbol && !wants_register && symbol->variable)
        fprintf(out, "%lu", generic_base(symbol->variable, frame) + symbol_address(frame->function->module, symbol));
    else
        fputs("null", out);
}

// Copies a region, as one lane sees it, to the file that gdb reads.
static void mirror(const struct session *session, const struct region *region, uint64_t base, uint32_t lane)
{
    if (!region || !region->data)
        return;

    const void *data = region->data + (size_t)lane * region->lane_stride;
    off_t offset = (off_t)(base + region->address - MIRROR_START);
    if (pwrite(session->mirror, data, region->bytes, offset) < 0)
        perror("simgpu: gdb will not see device memory");
}

static void mirror_all(const struct session *session, const struct position *at, uint32_t lane)
{
    for (size_t i = 0; device_region(session->device, i); i++)
        mirror(session, device_region(session->device, i), 0, 0);
    if (!at->split)
        return;

    mirror(session, &session->launch->parameters, 0, 0);
    EACH (shared, &session->block->shared)
        mirror(session, *shared, GENERIC_SHARED, 0);
    for (const struct frame *frame = at->split->frame; frame; frame = frame->caller) {
        mirror(session, &frame->local, GENERIC_LOCAL, lane);
        mirror(session, &frame->call_area, GENERIC_LOCAL, lane);
    }
}

static void set_breakpoints(struct session *session, char *rest)
{
    EACH (breakpoint, &session->breakpoints)
        free(breakpoint->function);
    session->breakpoints.count = 0;

    session->first_block = next_number(&rest);
    while (rest) {
        const char *function = strsep(&rest, " ");
        int ptx_line = (int)next_number(&rest);
        PUSH(&session->breakpoints, {.function = format("%s", function), .ptx_line = ptx_line});
    }
}

// Code with no source line counts as part of the line that called it.
static void start_step(struct session *session, struct position at, uint32_t thread, uint64_t mode)
{
    const struct frame *frame = at.split->frame;
    const struct instruction *instruction = at.instruction;
    struct location from = site_of(frame, instruction)->location;
    while (!instruction->location.file && frame->caller) {
        instruction = frame->call_code->end - 1;
        frame = frame->caller;
    }

    session->stepping =
        (__typeof__(session->stepping)){.mode = mode, .thread = thread, .depth = frame->depth, .from = from};
}

static void answer(FILE *out, struct session *session, const char *reason, char *rest)
{
    const char *verb = strsep(&rest, " ");
    if (strcmp(verb, "state") == 0) {
        write_state(out, session, reason);
        return;
    }
    if (strcmp(verb, "breakpoints") == 0) {
        set_breakpoints(session, rest);
        fputs("null", out);
        return;
    }

    // The other questions are about one thread.
    uint64_t thread = next_number(&rest);
    struct position at = {0};
    if (session->launch && thread < volume(session->launch->block))
        at = position_of(session, thread);

    bool wants_register = strcmp(verb, "register") == 0;
    if (at.split && (wants_register || strcmp(verb, "address") == 0)) {
        write_symbol(out, &at, thread, wants_register, rest);
        return;
    }

    if (strcmp(verb, "mirror") == 0)
        mirror_all(session, &at, thread % LANES);
    else if (at.split && strcmp(verb, "step") == 0)
        start_step(session, at, thread, next_number(&rest));
    fputs("null", out);
}

static void answer_one(struct session *session, const char *reason)
{
    // The extension waits for each answer, so one read is one question.
    static char line[LINE_LIMIT];
    ssize_t count = read(session->control, line, sizeof line);
    if (count <= 0)
        exit(0);
    line[count - 1] = '\0';

    char *text;
    size_t bytes;
    FILE *out = open_memstream(&text, &bytes);
    answer(out, session, reason, line);
    fputc('\n', out);
    fclose(out);

    write_exactly(session->control, text, bytes);
    free(text);
}

// Tells the program to stop in gdb, and answers gdb's questions until the program is let go.
void pause_program(struct session *session, const char *reason)
{
    session->stepping.mode = RUN;
    struct reply reply = {.kind = PAUSE};
    if (!write_exactly(session->program, &reply, sizeof reply))
        exit(0);

    struct pollfd watched[] = {{.fd = session->program, .events = POLLIN}, {.fd = session->control, .events = POLLIN}};
    while (poll(watched, COUNT(watched), -1) > 0 && !watched[0].revents)
        answer_one(session, reason);

    char byte;
    if (!read_exactly(session->program, &byte, 1))
        exit(0);
    session->findings_shown = device_checkers(session->device)->findings.list.count;

    // Every warp that was shown at a breakpoint now moves on from it.
    for (int index = 0; session->launch && index < session->launch->warp_count; index++) {
        const struct warp *warp = &session->block->warps[index];
        session->passed[index] = warp == session->current ? session->reached : warp->held_at;
    }
    session->held = 0;
}
