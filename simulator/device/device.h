// The device side: it answers a program's runtime calls, and keeps the record of the run.
#pragma once
#include "check/check.h"
#include "model/model.h"
#include "origins.h"
#include "protocol.h"

struct debugger {
    struct observer *(*watch)(struct debugger *, struct launch *);
    void (*before_reply)(struct debugger *);
};

struct device_options {
    const struct card *card;
    const char *program;         // for the lines of host code
    uint64_t memory_limit_bytes; // 0 for the card's own
    uint64_t work_limit;         // instructions for the whole run; 0 for no limit
    int sample_waves;            // if not 0, run only so many waves of each launch, unchecked, to estimate its time
    struct debugger *debugger;
    struct origins *origins; // if not NULL, notes which side had each value first
};

enum operation_kind { KERNEL, COPY, FILL, CALLBACK, ALLOCATION, RANGE, ORDERING };
enum direction { HOST_TO_HOST, TO_DEVICE, TO_HOST, ON_DEVICE };

// One call that put work in a stream, took the host's time, or opened a range.
struct operation {
    enum operation_kind kind;
    struct task task; // its modelled times
    struct site *site;
    int stream; // 0 is the default stream; the others count up in order of creation
    uint64_t bytes;
    enum direction direction;                  // of a copy
    enum memory_kind memory;                   // that was allocated, or that a copy used on the host
    struct profile *profile;                   // of a kernel that ran
    uint64_t uploaded_bytes, downloaded_bytes; // that it moved by any route; counted only with `origins`
    const char *name;                          // of a range, or else of the call
    enum range_owner range_owner;
    struct operation *range_end; // NULL if it was never closed
    struct pending *pending;     // until it is known to be over
};

struct record {
    const struct card *card;
    LIST(struct operation *) operations; // in the order of the calls
    struct findings *findings;
    LIST(char) printed;      // by kernels, as far as it reached the host; the first megabyte
    const char *unsupported; // what could not be simulated, or NULL
};

struct device *device_new(struct device_options options);
bool device_serve(struct device *device, int socket); // one request; false when the program has gone
struct record *device_finish(struct device *device, bool has_exited_well);
void device_free(struct device *device);
struct checkers *device_checkers(struct device *device);
const struct region *device_region(const struct device *device, size_t index); // of device memory; NULL after the last
struct location site_location(struct site *site); // the host line; looked up when first asked for

// process.c: runs a program to its end, on a simulated device if one is given.
struct program {
    const char *const *arguments;
    const char *const *environment; // NAME=value, added to this process's
    int descriptors[2];             // passed on as they are, if not 0
    bool captures_output;
    int cpu_limit_s, idle_limit_s; // 0 for none
    uint64_t memory_limit_bytes;
};
struct outcome {
    enum { EXITED, SIGNALLED, TIMED_OUT, FLOODED } how;
    int status;   // or the signal
    char *output; // its start and its end, if captured
};
struct outcome run_program(struct program program, struct device *device);
void use_simulated_runtime(void); // makes this process's children load the stand-in for NVIDIA's runtime
