// Services for the stand-ins for NVIDIA's other libraries.
#include "libraries.h"

#include "runtime.h"

_Noreturn void simgpu_refuse(const char *what)
{
    refuse_call(what);
}

// Sending the status makes it the runtime's last error, so the earlier one is put back afterwards.
void simgpu_note_failure(const char *call, int status, const char *reason)
{
    cudaError_t earlier = cudaGetLastError();
    send_text(call, (struct request){.command = DO_CHECK, .which = status}, reason);
    cudaGetLastError();
    remember_error(earlier);
}

void *simgpu_allocate_for(const char *call, size_t bytes)
{
    uint64_t address = 0;
    cudaError_t error =
        send_request(call, (struct request){.command = DO_ALLOCATE, .which = DEVICE_MEMORY, .bytes = bytes}, &address);
    return error ? NULL : as_pointer(address);
}
