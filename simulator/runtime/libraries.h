// What the runtime offers the stand-ins for NVIDIA's other libraries, so that messages name the library's own call.
#pragma once
#include <stddef.h>

// Ends the program with no mark, since the simulator cannot run `what`.
_Noreturn void simgpu_refuse(const char *what);

// Puts on record why a call returned `status`. That is the library's code, and does not become the runtime's last
// error.
void simgpu_note_failure(const char *call, int status, const char *reason);

// Device memory that the record shows as allocated by `call`, or NULL. It goes back to cudaFree.
void *simgpu_allocate_for(const char *call, size_t bytes);
