// Makes the environment that a program starts with, and points it at the stand-in for NVIDIA's runtime.
#include "environment.h"
#include "internal.h"

#include <unistd.h>

typedef LIST(char *) settings_list;

// Takes over a text of the form NAME=value. It replaces an earlier one of the same name.
static void set(settings_list *list, char *setting)
{
    size_t name_bytes = strcspn(setting, "=") + 1;
    EACH (earlier, list) {
        if (strncmp(*earlier, setting, name_bytes) == 0) {
            free(*earlier);
            *earlier = setting;
            return;
        }
    }
    PUSH(list, setting);
}

static char *library_path_setting(void)
{
    const char *old = getenv("LD_LIBRARY_PATH");
    return format("LD_LIBRARY_PATH=%s/build/sim%s%s", kit_root(), old && *old ? ":" : "", old ? old : "");
}

static char *nvtx_setting(void)
{
    return format("NVTX_INJECTION64_PATH=%s/build/sim/libcudart.so", kit_root());
}

void use_simulated_runtime(void)
{
    putenv(library_path_setting());
    putenv(nvtx_setting());
}

char **new_environment(const char *const *settings, int socket)
{
    settings_list list = {0};
    for (char **inherited = environ; *inherited; inherited++)
        PUSH(&list, format("%s", *inherited));
    for (const char *const *setting = settings; setting && *setting; setting++)
        set(&list, format("%s", *setting));

    if (socket >= 0) {
        set(&list, library_path_setting());
        set(&list, nvtx_setting());
        set(&list, format(SOCKET_VARIABLE "=%d", socket));
    }

    PUSH(&list, NULL);
    return list.items;
}

void free_environment(char **environment)
{
    for (char **setting = environment; *setting; setting++)
        free(*setting);
    free(environment);
}
