// build/simgpu: runs, profiles or debugs a program on the simulated GPU.
#pragma once
#include "device/device.h"

struct options {
    const char *command; // "run", "profile" or "debug"
    const char *report_path;
    const char *trace_path;
    struct card card;
    int schedule;
    int jobs;
    int sample_waves;
    LIST(const char *) sources, flags, arguments; // the first argument is the program
};

// options.c: `words` starts at the command and ends with NULL. On a mistake, this prints the usage and exits.
struct options parse_options(char **words);
// compile.c: the program's path, or NULL after saying why not.
char *compile(const struct options *options, char **problem);
// report.c
void print_findings(const struct record *record);
void write_report(const char *path, const struct record *record, const char *problem);
// timeline.c, kernels.c and advice.c: the three parts of a profile.
void print_timeline(const struct record *record);
void print_kernels(const struct record *record);
void print_advice(const struct record *record);
// trace.c
void write_trace(const char *path, const struct record *record);
const char *work_name(const struct operation *operation); // NULL for what keeps no engine busy

// The launches of one kernel with one block shape, taken together.
struct kernel_total {
    struct profile profile; // times and counts are sums; the rest is the longest launch's
    int launches;
    double longest_us;
};
struct kernel_totals {
    struct kernel_total *items;
    size_t count;
    size_t capacity;
};
struct kernel_totals total_kernels(const struct record *record); // longest first
void totals_free(struct kernel_totals *totals);

// debug/start.c
int debug_program(const struct options *options);
int wrap_program(char **words);
