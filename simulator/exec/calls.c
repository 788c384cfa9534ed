// Calls. The lanes that call together share a new frame, and each goes back to the caller when it returns.
#include "internal.h"

enum { PRINTF_WORK = 300, CALL_WORK = 40 };

struct frame *new_frame(struct warp *warp, struct function *function, struct frame *caller)
{
    if (!function->is_prepared) choose_vector_forms(function);
    struct frame *frame = NULL;
    if (caller)
        EACH (spare, &warp->launch->spare_frames)
            if (!(*spare)->lanes && (*spare)->function == function) frame = *spare;
    uint32_t local_bytes = round_up(function->local_bytes, 16),
             stride = local_bytes + round_up(function->call_bytes, 16);
    if (!frame) {
        frame = allocate(sizeof *frame);
        frame->local.data = allocate((size_t)LANES * stride + function->register_bytes + SLOT_BYTES);
        if (caller) PUSH(&warp->launch->spare_frames, frame);
    }
    uint8_t *data = frame->local.data, *registers = data + (size_t)LANES * stride;
    registers += -(uintptr_t)registers % SLOT_BYTES;
    int depth = caller ? caller->depth + 1 : 0;
    free(frame->undefined);
    *frame = (struct frame){
        .function = function,
        .caller = caller,
        .depth = depth,
        .banks = {registers, registers, (uint8_t *)function->constants.items, warp->specials},
        .local = {WINDOW_ADDRESS(depth), function->local_bytes, data, stride, LOCAL},
        .call_area = {WINDOW_ADDRESS(depth) + CALL_AREA_OFFSET, function->call_bytes, data + local_bytes, stride, CALL},
    };
    return frame;
}

void free_frame(struct frame *frame)
{
    free(frame->local.data);
    free(frame->undefined);
    free(frame);
}

static uint8_t *call_variable(const struct frame *frame, const struct variable *variable, uint32_t lane)
{
    return frame->call_area.data + (size_t)lane * frame->call_area.lane_stride + (variable->address - CALL_AREA_OFFSET);
}

static void pass(const struct frame *to, const struct variable *target, const struct frame *from,
                 const struct variable *source, uint32_t mask)
{
    if (!target || !source) return;
    EACH_ACTIVE (lane, mask)
        memcpy(call_variable(to, target, lane), call_variable(from, source, lane), MIN(target->bytes, source->bytes));
}

// printf and assert are the driver's; malloc, free and device-side launches are not simulated.
static void call_builtin(struct warp *warp, const struct instruction *instruction, const char *name, uint32_t lane)
{
    const struct frame *frame = warp->running.frame;
    const struct call *call = instruction->call;
    uint64_t arguments[2] = {0};
    for (int i = 0; i < MIN(call->argument_count, 2); i++)
        memcpy(&arguments[i], call_variable(frame, call->arguments[i], lane), MIN(8, call->arguments[i]->bytes));
    if (strcmp(name, "vprintf") == 0) {
        warp->launch->work += PRINTF_WORK;
        int count = device_printf(warp, instruction, (int)lane, arguments[0], arguments[1]);
        if (call->result)
            memcpy(call_variable(frame, call->result, lane), &count, MIN(sizeof count, call->result->bytes));
    } else if (strcmp(name, "__assertfail") == 0) {
        const char *condition = device_string(warp, instruction, (int)lane, arguments[0]);
        stop_kernel(warp, instruction, (struct fault){.kind = ASSERT_FAILED, .lane = (int)lane, .text = condition});
    } else {
        const char *what = arena_keep(&frame->function->module->arena, format("the device function %s", name));
        stop_kernel(warp, instruction, (struct fault){.kind = UNSUPPORTED, .lane = (int)lane, .text = what});
    }
}

static void enter(struct warp *warp, const struct instruction *instruction, struct function *callee, uint32_t mask)
{
    struct frame *caller = warp->running.frame;
    int first = __builtin_ctz(mask);
    if (!callee->body) {
        EACH_ACTIVE (lane, mask) call_builtin(warp, instruction, callee->name, lane);
        add_path(warp, (struct path){caller, warp->running.block->next, mask, READY});
        return;
    }
    if (!function_decode(callee))
        stop_kernel(warp, instruction, (struct fault){.kind = UNSUPPORTED, .lane = first, .text = callee->error});
    if (caller->depth == CALL_DEPTH_LIMIT)
        stop_kernel(warp, instruction, (struct fault){.kind = STACK_OVERFLOW, .lane = first});
    warp->launch->work += CALL_WORK;
    struct frame *frame = new_frame(warp, callee, caller);
    frame->lanes = mask;
    frame->call_block = warp->running.block;
    frame->site = site_of(caller, instruction);
    for (size_t i = 0; i < MIN(callee->parameters.count, (size_t)instruction->call->argument_count); i++)
        pass(frame, callee->parameters.items[i], caller, instruction->call->arguments[i], mask);
    add_path(warp, (struct path){frame, callee->blocks.items, mask, READY});
}

void call_function(struct warp *warp, const struct instruction *instruction, uint32_t mask)
{
    if (instruction->call->callee) {
        enter(warp, instruction, instruction->call->callee, mask);
        return;
    }
    const struct frame *frame = warp->running.frame;
    const struct module *module = frame->function->module;
    while (mask) {
        int first = __builtin_ctz(mask);
        uint64_t address = read_lane(frame, instruction->in[0], first), index = (address - FUNCTION_ADDRESS) / 16;
        if (index >= module->functions.count || module->functions.items[index]->is_kernel)
            stop_kernel(warp, instruction, (struct fault){.kind = BAD_ADDRESS, .lane = first, .address = address});
        uint32_t together = 0;
        EACH_ACTIVE (lane, mask)
            together |= (uint32_t)(read_lane(frame, instruction->in[0], (int)lane) == address) << lane;
        enter(warp, instruction, module->functions.items[index], together);
        mask &= ~together;
    }
}

void leave_function(struct warp *warp, uint32_t mask, bool is_exit)
{
    struct frame *frame = warp->running.frame;
    if (is_exit || !frame->caller) {
        for (; frame; frame = frame->caller) frame->lanes &= ~mask;
        warp->live &= ~mask;
        return;
    }
    pass(frame->caller, frame->call_block->end[-1].call->result, frame, frame->function->result, mask);
    frame->lanes &= ~mask;
    add_path(warp, (struct path){frame->caller, frame->call_block->next, mask, READY});
}
