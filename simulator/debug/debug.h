// The device's half of the debugger. It pauses the program, and then answers the gdb extension in gdb/, one line of
// JSON for each line of words.
#pragma once
#include "device/device.h"

struct breakpoint {
    char *function;
    int ptx_line;
};

struct session {
    struct debugger debugger;
    struct observer observer;
    struct device *device;
    int program; // the socket to the program's runtime
    int control; // the socket to the gdb extension
    int mirror;  // the file in which gdb reads device memory
    size_t findings_shown;
    size_t launch_count;

    struct launch *launch;             // NULL on the host
    struct block *block;               // the one that is running
    struct warp *current;              // whose turn it is, unless a barrier is opening
    const struct instruction *reached; // by that warp
    uint32_t thread;                   // that a pause is about

    LIST(struct breakpoint) breakpoints;
    uint64_t first_block;                         // breakpoints sleep until this one
    const struct instruction *passed[WARP_LIMIT]; // a breakpoint that the warp has been let go from
    uint32_t held;                                // warps that wait at a breakpoint

    struct {
        enum { RUN, NEXT, STEP, FINISH } mode;
        uint32_t thread;
        int depth;
        struct location from;
        bool has_had_turn;
    } stepping;
};

// Where one thread is.
struct position {
    const struct split *split; // NULL once it has exited
    const struct instruction *instruction;
};

// control.c
void start_session(struct session *session);
struct position position_of(const struct session *session, uint32_t thread);
// questions.c
void pause_program(struct session *session, const char *reason);
