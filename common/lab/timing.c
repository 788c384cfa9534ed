// Times regions with events, the same way on a GPU and on the simulator. There a region is also marked in the
// device's own record, and the grader reads its time from that.
#include "exchange.h"
#include "lab.h"

#include <dlfcn.h>
#include <math.h>
#include <time.h>

enum { REPEAT_LIMIT = 31, ROUND_LIMIT = 3, FEWEST_CAREFUL_REPEATS = 3, ROUND_TRIP_TRIES = 5 };
#define WIDE_SPREAD 0.1
#define WARM_UP_MS 300.0 // an idle card runs at a fraction of its clock rate, and takes a while to speed up

static const char *current_region;
static cudaEvent_t start, stop, all_done;
static float times_ms[REPEAT_LIMIT];
static int time_count, round_count;

// A real card is timed with several repeats, and with more care than the simulator needs.
static struct {
    bool is_needed;
    double warm_at_ms;   // by the host's clock
    float round_trip_ms; // that waiting for the device adds between two events
    void *filler;        // larger than the L2 cache
    size_t filler_bytes;
} care;

bool lab_is_simulated(void)
{
    return dlsym(RTLD_DEFAULT, "simgpu_open_lab_range");
}

static void tell_simulator(const char *function, const char *name)
{
    void (*tell)(const char *) = dlsym(RTLD_DEFAULT, function);
    if (tell) tell(name);
}

void lab_mark(const char *name)
{
    tell_simulator("simgpu_open_lab_range", name);
    tell_simulator("simgpu_close_lab_range", name);
}

// Closing a range when none is open leaves no trace in the record, but tells the simulator that this is a lab.
void lab_close_ranges(void)
{
    tell_simulator("simgpu_close_lab_range", NULL);
}

static float time_between(cudaEvent_t first, cudaEvent_t second)
{
    float time_ms;
    CUDA_CHECK(cudaEventSynchronize(second));
    CUDA_CHECK(cudaEventElapsedTime(&time_ms, first, second));
    return time_ms;
}

// Every region starts with a cold L2 cache, as every launch does on the simulator.
void lab_start(void)
{
    CUDA_CHECK(cudaDeviceSynchronize());
    if (care.is_needed) {
        CUDA_CHECK(cudaMemset(care.filler, 0, care.filler_bytes));
        CUDA_CHECK(cudaDeviceSynchronize());
    }

    tell_simulator("simgpu_open_lab_range", current_region);
    CUDA_CHECK(cudaEventRecord(start, NULL));
}

// `stop` follows the work on the device, with no trip to the host in between. But it does not wait for a non-blocking
// stream, so `all_done` is recorded once the whole device is idle, and counts if it comes later than that trip
// explains.
void lab_stop(void)
{
    CUDA_CHECK(cudaGetLastError());
    if (care.is_needed) CUDA_CHECK(cudaEventRecord(stop, NULL));
    CUDA_CHECK(cudaDeviceSynchronize());
    CUDA_CHECK(cudaEventRecord(all_done, NULL));
    tell_simulator("simgpu_close_lab_range", current_region);

    float time_ms = time_between(start, all_done);
    if (care.is_needed) {
        float direct_ms = time_between(start, stop);
        bool has_side_work = time_ms - direct_ms > 2 * care.round_trip_ms;
        time_ms = has_side_work ? time_ms - care.round_trip_ms : direct_ms;
    }

    if (time_count >= 0) times_ms[time_count] = time_ms;
    if (time_count >= 0 || lab_host_clock_ms() >= care.warm_at_ms) time_count++;
}

static void prepare_care(void)
{
    int l2_bytes;
    CUDA_CHECK(cudaDeviceGetAttribute(&l2_bytes, cudaDevAttrL2CacheSize, 0));
    care.filler_bytes = 2 * (size_t)l2_bytes;
    CUDA_CHECK(cudaMalloc(&care.filler, care.filler_bytes));

    care.round_trip_ms = INFINITY;
    for (int i = 0; i < ROUND_TRIP_TRIES; i++) {
        CUDA_CHECK(cudaEventRecord(stop, NULL));
        CUDA_CHECK(cudaDeviceSynchronize());
        CUDA_CHECK(cudaEventRecord(all_done, NULL));

        float trip_ms = time_between(stop, all_done);
        if (trip_ms < care.round_trip_ms) care.round_trip_ms = trip_ms;
    }

    // Only a program's first region finds the card idle.
    if (care.warm_at_ms == 0) care.warm_at_ms = lab_host_clock_ms() + WARM_UP_MS;
}

static void begin_region(const char *region, long repeats)
{
    current_region = region;
    round_count = 0;
    time_count = repeats > 1 ? -1 : 0; // while this is negative, runs only warm up

    CUDA_CHECK(cudaEventCreate(&start));
    CUDA_CHECK(cudaEventCreate(&stop));
    CUDA_CHECK(cudaEventCreate(&all_done));

    care.is_needed = repeats >= FEWEST_CAREFUL_REPEATS;
    if (care.is_needed) prepare_care();
}

static void end_region(double time_us)
{
    char name[sizeof(struct record_header)];
    snprintf(name, sizeof name, TIME_PREFIX "%s", current_region);
    lab_output(name, &time_us, sizeof time_us);

    CUDA_CHECK(cudaEventDestroy(start));
    CUDA_CHECK(cudaEventDestroy(stop));
    CUDA_CHECK(cudaEventDestroy(all_done));
    if (care.is_needed) CUDA_CHECK(cudaFree(care.filler));
    current_region = NULL;
}

static int ascending(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

bool lab_repeat(const char *region)
{
    long repeats = lab_number("repeats");
    repeats = repeats < 1 ? 1 : repeats > REPEAT_LIMIT ? REPEAT_LIMIT : repeats;
    if (!current_region) begin_region(region, repeats);
    if (time_count < repeats) return true;
    qsort(times_ms, repeats, sizeof *times_ms, ascending);
    double median_us = times_ms[repeats / 2] * 1e3,
           spread_us = (times_ms[repeats * 3 / 4] - times_ms[repeats / 4]) * 1e3;
    if (spread_us > WIDE_SPREAD * median_us && ++round_count < ROUND_LIMIT) {
        time_count = 0;
        return true;
    }

    end_region(median_us);
    return false;
}

double lab_host_clock_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}
