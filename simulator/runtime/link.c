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
static uintptr_t program_base, program_start, program_end;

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

void take_trace(uint32_t trace[TRACE_DEPTH], const void *exact)
{
    void *frames[TRACE_DEPTH + 16];
    int count = backtrace(frames, COUNT(frames)), kept = 0;
    memset(trace, 0, TRACE_DEPTH * sizeof *trace);
    for (int i = 0; i < count && kept < TRACE_DEPTH; i++) {
        // A return address belongs to the instruction after the call, which may be on the next line.
        uintptr_t address = (uintptr_t)frames[i] - (frames[i] != exact);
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
        send_request("exit", (struct request){DO_EXIT}, NULL);
}

static void need(bool has_worked)
{
    if (has_worked)
        return;
    fflush(NULL);
    _exit(2);
}

static void move_rows(const struct reply *reply)
{
    struct rows rows = reply->rows;
    struct extent extent = reply->extent;
    bool is_store = reply->kind == STORE_ROWS;
    lift_guards();
    bool exists = !overruns_buffer(rows.address, span_bytes(rows, extent));
    for (int pass = 0; pass < 1 + exists; pass++) {
        for (uint64_t row = 0; row < extent.height * extent.depth; row++) {
            uint8_t *start =
                as_pointer(rows.address + row / extent.height * rows.slice_pitch + row % extent.height * rows.pitch);
            if (pass == 0)
                exists = exists && is_host_memory(start, extent.width, is_store);
            else
                need(is_store ? read_exactly(device, start, extent.width) : write_exactly(device, start, extent.width));
        }
        if (pass == 0)
            need(write_exactly(device, &exists, 1));
    }
}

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
            set_guards(payload, reply.payload_bytes / sizeof(struct guard));
            continue;
        }
        if (reply.kind == FETCH_ROWS || reply.kind == STORE_ROWS)
            move_rows(&reply);
        if (reply.kind == PRINT)
            fwrite(payload, 1, reply.payload_bytes, stdout), fflush(stdout);
        if (reply.kind == CALL_BACK) {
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
    need(write_exactly(device, &request, sizeof request) &&
         write_exactly(device, details->payload, request.payload_bytes));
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
    struct exchange details = {call};
    cudaError_t error = exchange(request, &details);
    if (value)
        *value = details.values[0];
    return error;
}

cudaError_t send_text(const char *call, struct request request, const char *text)
{
    request.payload_bytes = strlen(text);
    return exchange(request, &(struct exchange){call, text});
}

// NVIDIA's own libraries stop at some private call of the driver's, which means nothing to a student.
static const char *calling_library(void)
{
    void *frames[TRACE_DEPTH];
    Dl_info caller;
    for (int i = backtrace(frames, COUNT(frames)); i--;) {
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
    send_text("", (struct request){DO_REFUSE}, what);
    _exit(2);
}
