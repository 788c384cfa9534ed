// Names as a student wrote them, and telling their files from the toolkit's.
#include "ptx.h"

enum { NAME_LIMIT = 200 };

// From the C++ runtime library.
char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

char *demangle(const char *name)
{
    static const char anonymous[] = "(anonymous namespace)::";
    int status;
    char *full = starts_with(name, "_Z") ? __cxa_demangle(name, NULL, NULL, &status) : NULL;
    if (!full)
        return format("%s", name);
    for (char *at; (at = strstr(full, anonymous));)
        memmove(at, at + strlen(anonymous), strlen(at) - strlen(anonymous) + 1);
    // Outside template arguments, a space ends the return type and a parenthesis starts the parameters.
    // A function's own variable comes as "kernel(int)::tile".
    const char *start = full, *end = NULL;
    int depth = 0;
    for (const char *at = full; *at; at++) {
        if (depth == 0 && !end && *at == ' ')
            start = at + 1;
        if (depth == 0 && !end && *at == '(')
            end = at;
        depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
        if (depth == 0 && starts_with(at, ")::")) {
            start = at + 3;
            end = NULL;
        }
    }
    size_t length = end ? (size_t)(end - start) : strlen(start), stem = strcspn(start, "<");
    // The template arguments of a library's kernel run to pages.
    char *plain =
        length > NAME_LIMIT && stem < length ? format("%.*s<...>", (int)stem, start) : duplicate(start, length);
    free(full);
    return plain;
}

bool is_toolkit_file(const char *path)
{
    // nvcc reaches its own headers as "<its folder>/bin/../include". The last four are GCC's device libraries.
    static const char *const marks[] = {"/bin/../",        "/usr/include/",
                                        "/include/c++/",   "/include/cccl/",
                                        "-linux/include/", "/nvidia/cu13/include/",
                                        "/sysroot/",       "/lib/gcc/",
                                        "tmpxft_",         "build/cuda/include/",
                                        "/newlib/",        "/libgcc/",
                                        "/libgomp/",       "<dummy>"};
    for (size_t i = 0; i < COUNT(marks); i++)
        if (strstr(path, marks[i]))
            return true;
    return false;
}
