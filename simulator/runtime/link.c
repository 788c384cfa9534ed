// The runtime's side of the socket: one request at a time, serving the device's needs until it is done.
#include "runtime.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <unistd.h>

static int device = -1;
static pid_t owner;
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static _Thread_local bool in_call;
static _Atomic uint64_t calls;
static uintptr_t program_base;  // where the program is loaded
static uintptr_t program_start; // of its code
static uintptr_t program_end;

// The first object is the program itself.
static int find_program(struct dl_phdr_info *object, size_t size, void *unused)
{
    program_base = object->dlpi_addr;
    for (const ElfW(Phdr) *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum; segment++) {
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
            continue;

        program_start = program_base + segment->p_vaddr;
        program_end = program_start + segment->p_memsz;
    }
    return 1;
}

// Records the callers that are in the program itself. `exact` is the address of a faulting instruction, or NULL.
void take_trace(uint32_t trace[TRACE_DEPTH], const void *exact)
{
    void *frames[TRACE_DEPTH + 16];
    int count = backtrace(frames, COUNT(frames));
    memset(trace, 0, TRACE_DEPTH * sizeof *trace);

    int kept = 0;
    for (int i = 0; i < count && kept < TRACE_DEPTH; i++) {
        // A return address belongs to the instruction after the call, which may be on the next line.
        uintptr_t address = (uintptr_t)frames[i];
        if (frames[i] != exact)
            address--;

        if (address >= program_start && address < program_end)
            trace[kept++] = address - program_base;
    }
}

__attribute__((constructor)) static void connect_device(void)
{
    const char *number = getenv(SOCKET_VARIABLE);
    if (!number)
        return;

    device = (int)strtol(number, NULL, 10);
    owner = getpid();

    // The connection is this process's alone: a program that it starts inherits neither the socket nor its number.
    fcntl(device, F_SETFD, FD_CLOEXEC);
    unsetenv(SOCKET_VARIABLE);

    dl_iterate_phdr(find_program, NULL);
    uint32_t trace[TRACE_DEPTH];
    take_trace(trace, NULL); // loads the unwinder, which a signal handler must not

    catch_signals();
    map_mirror();
}

__attribute__((destructor)) static void say_goodbye(void)
{
    if (getpid() == owner && !in_call)
        send_request("exit", (struct request){.command = DO_EXIT}, NULL);
}

// Ends the program if the device has gone, or has told it to stop.
static void need(bool has_worked)
{
    if (has_worked)
        return;
    fflush(NULL);
    _exit(2);
}

static uint8_t *row_start(const struct reply *reply, uint64_t number)
{
    uint64_t slice = number / reply->extent.height;
    uint64_t row = number % reply->extent.height;
    return as_pointer(reply->rows.address + slice * reply->rows.slice_pitch + row * reply->rows.pitch);
}

// The host's half of a copy. It first tells the device whether all the rows exist, and moves them only if they do.
static void move_rows(const struct reply *reply)
{
    uint64_t row_count = reply->extent.height * reply->extent.depth;
    uint64_t width = reply->extent.width;
    bool is_store = reply->kind == STORE_ROWS;
    lift_guards();

    bool exists = !overruns_buffer(reply->rows.address, span_bytes(reply->rows, reply->extent));
    for (uint64_t row = 0; exists && row < row_count; row++)
        exists = is_host_memory(row_start(reply, row), width, is_store);
    need(write_exactly(device, &exists, 1));
    if (!exists)
        return;

    for (uint64_t row = 0; row < row_count; row++) {
        if (is_store)
            need(read_exactly(device, row_start(reply, row), width));
        else
            need(write_exactly(device, row_start(reply, row), width));
    }
}

// Does what the device asks for, until the request is done or a debugger pauses it.
static struct reply await_reply(struct exchange *details)
{
    for (;;) {
        struct reply reply;
        need(read_exactly(device, &reply, sizeof reply) && reply.kind != STOP);
        void *payload = reply.payload_bytes ? allocate(reply.payload_bytes) : NULL;
        need(read_exactly(device, payload, reply.payload_bytes));

        if (reply.kind == DONE || reply.kind == PAUSE) {
            details->answer = payload;
            details->answer_bytes = reply.payload_bytes;
            return reply;
        }

        if (reply.kind == SET_GUARDS) {
            set_guards(payload, reply.payload_bytes / sizeof(struct guard)); // which keeps the payload
            continue;
        }

        if (reply.kind == FETCH_ROWS || reply.kind == STORE_ROWS) {
            move_rows(&reply);
        } else if (reply.kind == PRINT) {
            fwrite(payload, 1, reply.payload_bytes, stdout);
            fflush(stdout);
        } else if (reply.kind == CALL_BACK) {
            lift_guards();
            run_callback(reply.values[0]);
            need(write_exactly(device, "\1", 1));
        }
        free(payload);
    }
}

struct reply resume_device(struct exchange *details)
{
    need(write_exactly(device, "\1", 1));
    return await_reply(details);
}

void lock_link(void)
{
    pthread_mutex_lock(&lock);
}

void unlock_link(void)
{
    pthread_mutex_unlock(&lock);
}

bool is_in_call(void)
{
    return in_call;
}

uint64_t call_count(void)
{
    return calls;
}

bool is_connected(void)
{
    return device >= 0 && getpid() == owner;
}

// Sends one request and waits for its result. Every call that reaches the device goes through here.
cudaError_t exchange(struct request request, struct exchange *details)
{
    if (device < 0)
        die("This is the simulated GPU's runtime. Start the program with `build/simgpu run`.");
    if (getpid() != owner)
        return cudaErrorInitializationError; // as on a card, a forked child has no device
    if (in_call)
        return cudaErrorNotPermitted; // nor has a callback

    snprintf(request.call, sizeof request.call, "%s", details->call);
    if (details->trace)
        memcpy(request.trace, details->trace, sizeof request.trace);
    else
        take_trace(request.trace, NULL);

    lock_link();
    in_call = true;
    calls++;

    need(write_exactly(device, &request, sizeof request));
    need(write_exactly(device, details->payload, request.payload_bytes));
    struct reply reply = await_reply(details);
    if (reply.kind == PAUSE)
        reply = pause_for_debugger(details);
    restore_guards();

    calls++;
    in_call = false;
    unlock_link();

    memcpy(details->values, reply.values, sizeof reply.values);
    return details->is_for_driver ? reply.error : remember_error(reply.error);
}

cudaError_t send_request(const char *call, struct request request, uint64_t *value)
{
    struct exchange details = {.call = call};
    cudaError_t error = exchange(request, &details);
    if (value)
        *value = details.values[0];
    return error;
}

cudaError_t send_text(const char *call, struct request request, const char *text)
{
    request.payload_bytes = strlen(text);
    return exchange(request, &(struct exchange){.call = call, .payload = text});
}

// NVIDIA's own libraries stop at some private call of the driver's, which means nothing to a student.
static const char *calling_library(void)
{
    void *frames[TRACE_DEPTH];
    Dl_info caller;
    for (int i = backtrace(frames, COUNT(frames)) - 1; i >= 0; i--) {
        const char *name = dladdr(frames[i], &caller) ? base_name(caller.dli_fname) : "";
        if ((starts_with(name, "libcu") && !starts_with(name, "libcuda")) || starts_with(name, "libnpp"))
            return name;
    }
    return NULL;
}

_Noreturn void refuse_call(const char *what)
{
    const char *library = starts_with(what, "the driver function") ? calling_library() : NULL;
    if (library)
        what = format("NVIDIA's library %s", library);

    send_text("", (struct request){.command = DO_REFUSE}, what);
    _exit(2);
}
