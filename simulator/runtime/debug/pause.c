// Where a program waits while gdb looks at the device. This is the runtime's only file with line information.
#include "runtime/runtime.h"

#include <sys/mman.h>

enum { SPARE_FRAMES = 8 };

static struct exchange *paused;
static struct reply latest;

// The program still cannot touch device memory through this mapping, but gdb can read it.
void map_mirror(void)
{
    const char *number = getenv(MIRROR_VARIABLE);
    if (number &&
        mmap(as_pointer(MIRROR_START), MIRROR_END - MIRROR_START, PROT_NONE,
             MAP_SHARED | MAP_NORESERVE | MAP_FIXED_NOREPLACE, (int)strtol(number, NULL, 10), 0) == MAP_FAILED)
        perror("simgpu: gdb will not see device memory");
}

// gdb has a hidden breakpoint on this line, so its own `next` and `step` run from one pause to the next.
__attribute__((noinline)) static void waiting_for_the_gpu(void)
{
    // clang-format off
    do __asm__ volatile("nop"); while ((latest = resume_device(paused)).kind == PAUSE);
    // clang-format on
}

// The device's frames are shown in the place of these, so that `frame` and `up` have something to select.
static void add_frames(int count)
{
    if (count)
        add_frames(count - 1);
    else
        waiting_for_the_gpu();
}

struct reply pause_for_debugger(struct exchange *details)
{
    paused = details;
    add_frames(SPARE_FRAMES);
    return latest;
}
