// Named ranges on the timeline: the regions that a lab's test harness times, and a program's NVTX ranges. NVTX loads
// this library as its tool, and lets it fill in a table of functions. The few layouts here are those of nvtxTypes.h,
// which a toolkit may lack.
#include "runtime.h"

enum {
    CALLBACK_TABLE = 1,
    CORE = 1,
    CORE2 = 5,
    PUSH_EX = 8,
    PUSH_ASCII = 9,
    POP = 11,
    DOMAIN_PUSH_EX = 4,
    DOMAIN_POP = 5,
    ASCII = 1
};

struct attributes {
    uint8_t other_fields[36];
    int32_t message_type;
    const char *message;
};

typedef void (*entry)(void);
struct callback_table {
    size_t bytes;
    int (*get_functions)(int module, entry ***table, unsigned *count);
};

void simgpu_open_lab_range(const char *name)
{
    send_text("", (struct request){.command = DO_OPEN_RANGE, .which = LAB_RANGE}, name);
}

void simgpu_close_lab_range(void)
{
    SEND(DO_CLOSE_RANGE, .which = LAB_RANGE);
}

static int push(const char *name)
{
    send_text("", (struct request){.command = DO_OPEN_RANGE}, name ? name : "");
    return 0;
}

static int push_attributes(const struct attributes *attributes)
{
    return push(attributes->message_type == ASCII ? attributes->message : NULL);
}

static int push_in_domain(void *domain, const struct attributes *attributes)
{
    return push_attributes(attributes);
}

static int pop(void)
{
    SEND(DO_CLOSE_RANGE);
    return 0;
}

// NVTX calls this function by name when it loads the library.
int InitializeInjectionNvtx2(const void *(*get_table)(uint32_t))
{
    static const struct {
        int module;
        unsigned index;
        entry function;
    } hooks[] = {{CORE, PUSH_ASCII, (entry)push},
                 {CORE, PUSH_EX, (entry)push_attributes},
                 {CORE, POP, (entry)pop},
                 {CORE2, DOMAIN_PUSH_EX, (entry)push_in_domain},
                 {CORE2, DOMAIN_POP, (entry)pop}};

    const struct callback_table *callbacks = get_table(CALLBACK_TABLE);
    for (size_t i = 0; callbacks && i < COUNT(hooks); i++) {
        entry **table;
        unsigned count;
        if (callbacks->get_functions(hooks[i].module, &table, &count) && hooks[i].index < count)
            *table[hooks[i].index] = hooks[i].function;
    }
    return callbacks != NULL;
}
