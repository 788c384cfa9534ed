// Where in the host code a call came from. Traces are kept as addresses, and looked up only if a message needs one.
#include "internal.h"

struct site *current_site(struct device *device)
{
    const struct request *request = &device->request;
    char key[sizeof request->call + 20];
    snprintf(key, sizeof key, "%s %lx", request->call, hash_bytes(request->trace, sizeof request->trace));
    struct site *site = table_get(&device->sites, key);
    if (site) return site;
    site = arena_allocate(&device->arena, sizeof *site);
    *site = (struct site){device, arena_keep(&device->arena, format("%s", request->call))};
    memcpy(site->trace, request->trace, sizeof site->trace);
    table_put(&device->sites, key, site);
    return site;
}

struct location site_location(struct site *site)
{
    if (!site) return (struct location){0};
    if (site->is_resolved || !site->trace[0] || !site->device->options.program) return site->location;
    site->is_resolved = true;
    char addresses[TRACE_DEPTH][12], *output = NULL;
    const char *command[TRACE_DEPTH + 5] = {"addr2line", "--inlines", "-e", site->device->options.program};
    for (int i = 0; i < TRACE_DEPTH && site->trace[i]; i++) {
        snprintf(addresses[i], sizeof addresses[i], "%x", site->trace[i]);
        command[4 + i] = addresses[i];
    }
    run_command(command, &output);
    for (char *rest = arena_keep(&site->device->arena, output), *line;
         !site->location.file && (line = strsep(&rest, "\n"));) {
        char *colon = strrchr(line, ':');
        int number = colon ? (int)strtol(colon + 1, NULL, 10) : 0;
        if (number <= 0 || *line == '?' || is_toolkit_file(line)) continue;
        *colon = '\0';
        site->location = (struct location){line, number};
    }
    return site->location;
}
