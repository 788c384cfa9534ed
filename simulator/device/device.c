// The life of a device: one request at a time, each handed to its command's function.
#include "internal.h"

enum { REQUEST_WORK = 5000 };

static cudaError_t do_exit(struct device *device, const struct request *request)
{
    // Work that nobody waited for still runs, so that it is checked; but what it prints is lost, as on a card.
    device->has_drained = true;
    wait_for_device(device);
    if (device->unflushed.count && !device->sticky)
        add_finding(&device->checkers.findings, STREAM, device->first_print, "printf",
                    "what this printf wrote is lost: the program ended without waiting for the kernel. Call "
                    "cudaDeviceSynchronize() before main returns.");
    return cudaSuccess;
}

static const struct {
    handler *run;
    bool works_after_fault;
} commands[COMMAND_COUNT] = {
    [DO_LOAD_MODULE] = {do_load_module, true},
    [DO_FIND_KERNEL] = {do_find_kernel, true},
    [DO_FIND_VARIABLE] = {do_find_variable, true},
    [DO_GET_PROPERTIES] = {do_get_properties, true},
    [DO_GET_ATTRIBUTE] = {do_get_attribute, true},
    [DO_ALLOCATE] = {do_allocate},
    [DO_FREE] = {do_free},
    [DO_DESCRIBE_POINTER] = {do_describe_pointer},
    [DO_COPY] = {do_copy},
    [DO_FILL] = {do_copy},
    [DO_LAUNCH] = {do_launch},
    [DO_GET_KERNEL_ATTRIBUTES] = {do_get_kernel_attributes},
    [DO_SET_KERNEL_ATTRIBUTE] = {do_set_kernel_attribute},
    [DO_GET_OCCUPANCY] = {do_get_occupancy},
    [DO_CREATE_STREAM] = {do_create_stream},
    [DO_DESTROY_STREAM] = {do_destroy_stream},
    [DO_WAIT_FOR_STREAM] = {do_wait_for_stream},
    [DO_STREAM_WAIT_EVENT] = {do_stream_wait_event},
    [DO_CALL_BACK] = {do_call_back},
    [DO_CREATE_EVENT] = {do_create_event},
    [DO_DESTROY_EVENT] = {do_destroy_event},
    [DO_RECORD_EVENT] = {do_record_event},
    [DO_WAIT_FOR_EVENT] = {do_wait_for_event},
    [DO_GET_ELAPSED] = {do_get_elapsed},
    [DO_WAIT_FOR_DEVICE] = {do_wait_for_device},
    [DO_PROCEED] = {do_proceed, true},
    [DO_SET_STACK] = {do_set_stack},
    [DO_TIME_ON_HOST] = {do_time_on_host, true},
    [DO_RESET] = {do_reset, true},
    [DO_CHECK] = {do_check},
    [DO_NOTICE_ERROR] = {do_notice_error, true},
    [DO_OPEN_RANGE] = {do_open_range, true},
    [DO_CLOSE_RANGE] = {do_close_range, true},
    [DO_TOUCH] = {do_touch, true},
    [DO_CRASH] = {do_crash, true},
    [DO_REFUSE] = {do_refuse, true},
    [DO_EXIT] = {do_exit, true},
};

struct device *device_new(struct device_options options)
{
    struct device *device = allocate(sizeof *device);
    if (!options.memory_limit_bytes)
        options.memory_limit_bytes = (uint64_t)options.card->memory_gib << 30;
    device->options = options;
    device->model.card = *options.card;
    device->record = (struct record){.card = &device->model.card, .findings = &device->checkers.findings};
    device->stack_limit = DEFAULT_STACK_BYTES;
    device->carveout_percent = cudaSharedmemCarveoutDefault;
    new_stream(device, true);
    return device;
}

struct checkers *device_checkers(struct device *device)
{
    fill_gaps(device);
    return &device->checkers;
}

void refuse(struct device *device, const char *form, ...)
{
    va_list arguments;
    va_start(arguments, form);
    if (!device->checkers.unsupported)
        device->checkers.unsupported = format_list(form, arguments);
    va_end(arguments);
}

static bool read_request(struct device *device)
{
    struct request *request = &device->request;
    if (!read_exactly(device->socket, request, sizeof *request))
        return false;
    if (request->command >= COMMAND_COUNT || request->payload_bytes > PAYLOAD_LIMIT_BYTES)
        return false;
    request->call[sizeof request->call - 1] = '\0';
    free(device->payload);
    device->payload = allocate(request->payload_bytes + 1);
    return read_exactly(device->socket, device->payload, request->payload_bytes);
}

bool device_serve(struct device *device, int socket)
{
    device->socket = socket;
    if (device->is_gone || !read_request(device))
        return false;
    const struct request *request = &device->request;
    device->request_number++;
    device->reply = (struct reply){DONE};
    if (request->command != DO_TOUCH)
        device->touch_repeats = 0;

    cudaError_t error = cudaSuccess;
    if (!device->sticky || commands[request->command].works_after_fault)
        error = commands[request->command].run(device, request);
    if (error && (request->command == DO_LAUNCH || request->command == DO_COPY || request->command == DO_FILL))
        device->checkers.has_lost_work = true;
    trim_queue(device);
    device->reply.error = device->sticky && !commands[request->command].works_after_fault ? device->sticky : error;

    device->work += REQUEST_WORK;
    bool is_endless = device->options.work_limit && device->work > device->options.work_limit && !device->sticky;
    if (is_endless)
        add_finding(&device->checkers.findings, HANG, site_location(current_site(device)), "calls",
                    "the program was still making CUDA calls when it had used up its budget. Does this loop end?");
    if (is_endless || device->checkers.unsupported)
        device->reply = (struct reply){STOP};
    if (device->options.debugger)
        device->options.debugger->before_reply(device->options.debugger);
    send_guards(device);
    return send_reply(device, device->reply, device->reply_payload) && device->reply.kind != STOP;
}

struct record *device_finish(struct device *device, bool has_exited_well)
{
    device->is_gone = true;
    report_failures(device);
    // A program that gives up has a better excuse than one that leaks.
    if (has_exited_well && device->has_drained && !device->sticky)
        report_leaks(device);
    update_timeline(&device->timeline, &device->model.card);
    name_feature(&device->checkers.unsupported);
    device->record.unsupported = device->checkers.unsupported;
    // Only the record is of use from here on.
    EACH (allocation, &device->on_device)
        release_allocation(device, *allocation);
    EACH (allocation, &device->on_host)
        release_allocation(device, *allocation);
    return &device->record;
}

void device_free(struct device *device)
{
    EACH (each, &device->record.operations) {
        free_pending(*each);
        CLEAR(&(*each)->task.after);
    }
    forget_launches(device);
    EACH (module, &device->modules)
        module_free(*module);
    EACH (stream, &device->streams)
        CLEAR(&(*stream)->clock);
    EACH (event, &device->events)
        CLEAR(&event->clock);
    findings_free(&device->checkers.findings);
    void *lists[] = {device->record.operations.items,
                     device->record.printed.items,
                     device->timeline.tasks.items,
                     device->failures.items,
                     device->modules.items,
                     device->kernels.items,
                     device->on_device.items,
                     device->on_host.items,
                     device->streams.items,
                     device->slots.items,
                     device->events.items,
                     device->host_clock.items,
                     device->queue.items,
                     device->recent.items,
                     device->open_ranges.items,
                     device->unflushed.items,
                     device->payload,
                     device->checkers.unsupported};
    for (size_t i = 0; i < COUNT(lists); i++)
        free(lists[i]);
    table_free(&device->sites);
    arena_free(&device->arena);
    free(device);
}
