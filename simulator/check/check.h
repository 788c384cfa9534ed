// The checkers. Each watches a launch as an observer, and adds what it finds to a list of findings.
#pragma once
#include "exec/exec.h"

enum finding_kind { MEMORY, INIT, RACE, SYNC, API, STREAM, HOST, HANG, FINDING_KINDS };
extern const char *const finding_names[FINDING_KINDS];

struct finding {
    enum finding_kind kind;
    struct location location;
    const char *topic; // with the kind and the line, tells one mistake from another
    char *message;
    uint64_t count;
};

#define LEAK_TOPIC "leak"

static inline bool is_leak(const struct finding *finding)
{
    return strcmp(finding->topic, LEAK_TOPIC) == 0;
}

struct findings {
    LIST(struct finding) list;
    LIST(struct finding) notes; // failed calls that the program did notice
};

// findings.c. A mistake is reported once: is_repeat counts it if it is known, so that no message is built in vain.
bool is_repeat(struct findings *findings, enum finding_kind kind, struct location location, const char *topic);
void add_finding(struct findings *findings, enum finding_kind kind, struct location location, const char *topic,
                 const char *form, ...) PRINTF(5);
void place_findings(struct findings *findings, size_t first, struct location location); // those that have no line
void findings_free(struct findings *findings);
char *finding_text(const struct finding *finding); // "file:line: kind: message", then the source line
const char *shown_path(const char *path);          // without the current folder
char *source_line(struct location location);       // NULL if it cannot be read
struct place_words {
    char text[256];
};
struct place_words place_words(struct location location); // "lab04.cu:41"
struct place_words thread_words(const struct launch *launch, uint64_t block, uint32_t thread);

// What the checkers need from the device, and keep between launches.
struct checkers {
    struct findings findings;
    void *owner;
    char *(*describe_allocation)(void *owner, const struct region *region);
    char *(*describe_address)(void *owner, uint64_t address, uint64_t bytes); // one that may not be used
    uint32_t race_clock;
    uint32_t culprit;   // the thread that the newest finding is about
    bool has_lost_work; // a launch or a copy was turned down, which explains any unwritten device memory
    char *unsupported;
};

// faults.c
struct observer *watch_faults(struct checkers *checkers);
char *describe_region(const struct checkers *checkers, const struct region *region);

// init.c
struct observer *watch_init(struct checkers *checkers);
// written.c
void mark_unwritten(struct region *region);
void mark_written(struct region *region, uint64_t offset, uint64_t bytes);
void copy_written(struct region *to, uint64_t to_offset, const struct region *from, uint64_t offset, uint64_t bytes);
uint64_t count_unwritten(const struct region *region, uint64_t offset, uint64_t bytes, uint64_t *first);
bool is_unwritten(const struct region *region, uint64_t offset);
void forget_init(struct region *region);

// locals.c: NULL if the kernel has nothing to watch.
struct observer *watch_locals(struct checkers *checkers, const struct function *kernel);

// race.c. Global memory is watched from its first store, or from the start if expect_stores says so.
struct observer *watch_races(struct checkers *checkers);
void expect_stores(const struct checkers *checkers, struct region *region);
void forget_races(struct region *region);

// barriers.c
struct observer *watch_barriers(struct checkers *checkers);

// footprint.c: the bytes that one piece of stream work used.
struct range {
    uint64_t start, end;
};
struct ranges {
    struct range *items;
    size_t count, capacity, sorted_count;
};
enum use { READ, REWRITTEN, CHANGED, UPDATED, USE_COUNT }; // rewritten: with the value it had; updated: atomically
struct footprint {
    struct ranges uses[USE_COUNT];
};
void add_range(struct ranges *ranges, uint64_t start, uint64_t end);
void sort_ranges(struct ranges *ranges);
struct ranges common_ranges(struct ranges *a, struct ranges *b);
void remove_ranges(struct ranges *from, struct ranges *what);
struct observer *watch_footprint(struct footprint *footprint);
void footprint_free(struct footprint *footprint);
