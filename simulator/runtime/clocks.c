// Stands in front of the C library's clocks, to notice a program that times a kernel with them. Such a program is
// timing the simulator. The clocks themselves are unchanged.
#include "runtime.h"

#include <dlfcn.h>
#include <sys/time.h>
#include <time.h>

// What this thread has done, in this order.
static _Thread_local enum { NOTHING, READ_CLOCK, LAUNCHED } progress;
static _Atomic bool has_told_device;

void note_launch(void)
{
    if (progress == READ_CLOCK)
        progress = LAUNCHED;
}

static void note_reading(void)
{
    bool has_timed_kernel = progress == LAUNCHED && !is_in_call();
    progress = READ_CLOCK;
    if (!has_timed_kernel || has_told_device)
        return;

    has_told_device = true;
    exchange((struct request){.command = DO_TIME_ON_HOST},
             &(struct exchange){.call = "the clock", .is_for_driver = true});
}

#define CALL_C_LIBRARY(name, ...)                                                                                      \
    static __typeof__(name) *_Atomic real;                                                                             \
    if (!real)                                                                                                         \
        real = dlsym(RTLD_NEXT, #name);                                                                                \
    note_reading();                                                                                                    \
    return real(__VA_ARGS__)

int simgpu_clock_gettime(clockid_t clock_id, struct timespec *time)
{
    CALL_C_LIBRARY(clock_gettime, clock_id, time);
}

int simgpu_gettimeofday(struct timeval *restrict time, void *restrict zone)
{
    CALL_C_LIBRARY(gettimeofday, time, zone);
}

clock_t simgpu_clock(void)
{
    CALL_C_LIBRARY(clock);
}

// The rest of this library has NVIDIA's symbol version. These have none, so that they match any of the C library's.
__asm__(".symver simgpu_clock_gettime, clock_gettime@@\n"
        ".symver simgpu_gettimeofday, gettimeofday@@\n"
        ".symver simgpu_clock, clock@@");
