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

static void write_splits(FILE *out, const struct session *session)
{
    const char *separator = "";
    for (int warp = 0; warp < session->launch->warp_count; warp++) {
        for (uint32_t left = session->block->warps[warp].live; left;) {
            struct position at = position_of(session, warp * LANES + __builtin_ctz(left));
            uint32_t mask = at.split ? at.split->mask & left : left & -left;
            left &= ~mask;
            if (!at.split)
                continue;
            const struct warp *owner = &session->block->warps[warp];
            bool is_running = at.split == &owner->running;
            const char *state = is_running                      ? (session->held >> warp & 1 ? "breakpoint" : "running")
                                : at.split->state == AT_BARRIER ? "barrier"
                                                                : "waiting";
            fprintf(out, "%s{\"warp\": %d, \"mask\": %u, \"state\": \"%s\", \"frames\": [", separator, warp, mask,
                    state);
            write_frames(out, at.split, at.instruction);
            fputs("]}", out);
            separator = ", ";
        }
    }
}

static void write_state(FILE *out, const struct session *session, const char *reason)
{
    const struct checkers *checkers = device_checkers(session->device);
    fprintf(out, "{\"reason\": \"%s\", \"messages\": [", reason);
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

static void write_symbol(FILE *out, const struct position *at, uint32_t thread, bool wants_register, char *rest)
{
    const struct frame *frame = at->split->frame;
    for (int depth = (int)next_number(&rest); frame->caller && frame->depth > depth;)
        frame = frame->caller;
    char *key = format("0:%s", rest ? rest : "");
    const struct symbol *symbol = table_get(&frame->function->names, key);
    if (!symbol)
        symbol = module_find(frame->function->module, frame->function->unit, key + strlen("0:"));
    free(key);
    const struct variable *variable = symbol ? symbol->variable : NULL;
    if (symbol && wants_register && is_register(symbol->operand)) {
        fprintf(out, "%lu", read_lane(frame, symbol->operand, (int)(thread % LANES)));
    } else if (variable && !wants_register) {
        uint64_t base = variable->space == SHARED ? GENERIC_SHARED
                        : variable->space == LOCAL || variable->space == CALL
                            ? GENERIC_LOCAL + WINDOW_ADDRESS(frame->depth)
                            : 0;
        fprintf(out, "%lu", base + symbol_address(frame->function->module, symbol));
    } else {
        fputs("null", out);
    }
}

static void mirror(const struct session *session, const struct region *region, uint64_t base, uint32_t lane)
{
    if (region && region->data &&
        pwrite(session->mirror, region->data + (size_t)lane * region->lane_stride, region->bytes,
               (off_t)(base + region->address - MIRROR_START)) < 0)
        perror("simgpu: gdb will not see device memory");
}

static void mirror_all(const struct session *session, const struct position *at, uint32_t lane)
{
    const struct region *region;
    for (size_t i = 0; (region = device_region(session->device, i)); i++)
        mirror(session, region, 0, 0);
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
    for (const char *function; (function = strsep(&rest, " "));)
        PUSH(&session->breakpoints, {format("%s", function), (int)next_number(&rest)});
}

static void answer(FILE *out, struct session *session, const char *reason, char *rest)
{
    const char *verb = strsep(&rest, " ");
    if (strcmp(verb, "state") == 0) {
        write_state(out, session, reason);
        return;
    }
    if (strcmp(verb, "breakpoints") == 0)
        set_breakpoints(session, rest);
    uint64_t thread = strcmp(verb, "breakpoints") == 0 ? UINT64_MAX : next_number(&rest);
    struct position at = session->launch && thread < volume(session->launch->block) ? position_of(session, thread)
                                                                                    : (struct position){0};
    if (strcmp(verb, "mirror") == 0)
        mirror_all(session, &at, thread % LANES);
    if (at.split && strcmp(verb, "step") == 0) {
        const struct frame *frame = at.split->frame;
        struct location from = site_of(frame, at.instruction)->location;
        while (!at.instruction->location.file && frame->caller)
            at.instruction = frame->call_code->end - 1, frame = frame->caller;
        session->stepping = (__typeof__(session->stepping)){next_number(&rest), thread, frame->depth, from};
    }
    if (at.split && (strcmp(verb, "register") == 0 || strcmp(verb, "address") == 0))
        write_symbol(out, &at, thread, *verb == 'r', rest);
    else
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

void pause_program(struct session *session, const char *reason)
{
    session->stepping.mode = RUN;
    struct pollfd watched[] = {{session->program, POLLIN}, {session->control, POLLIN}};
    if (!write_exactly(session->program, &(struct reply){PAUSE}, sizeof(struct reply)))
        exit(0);
    while (poll(watched, COUNT(watched), -1) > 0 && !watched[0].revents)
        answer_one(session, reason);
    char byte;
    if (!read_exactly(session->program, &byte, 1))
        exit(0);
    session->findings_shown = device_checkers(session->device)->findings.list.count;
    // Every warp that was shown at a breakpoint now moves on from it.
    for (int warp = 0; session->launch && warp < session->launch->warp_count; warp++)
        session->passed[warp] =
            &session->block->warps[warp] == session->current ? session->reached : session->block->warps[warp].held_at;
    session->held = 0;
}
