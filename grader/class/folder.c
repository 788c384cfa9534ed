// Writing into the folder of results.
#include "folder.h"

#include <errno.h>
#include <unistd.h>

char *out_path(const struct out_folder *folder, const char *form, ...)
{
    va_list arguments;
    va_start(arguments, form);
    char *tail = format_list(form, arguments);
    va_end(arguments);

    char *path = format("%s/%s", folder->path, tail);
    free(tail);
    return path;
}

static void must_write(const char *path, const char *text, size_t bytes)
{
    if (!write_file(path, text, bytes))
        die("%s: %s", path, strerror(errno));
}

// An instructor may have marked up a file since it was written. Then it is moved aside, not lost. The stamp holds the
// hashes of the old text and the new, so that it is right even if the run is killed between the two writes.
void write_out(const struct out_folder *folder, const char *name, const char *text, size_t bytes)
{
    struct arena arena = {0};
    char *path = arena_keep(&arena, out_path(folder, "%s", name));
    char *stamp_path =
        arena_keep(&arena, out_path(folder, "%s/%lx.written", folder->stamps, hash_bytes(name, strlen(name))));

    size_t old_bytes;
    char *old = arena_keep(&arena, read_file(path, SIZE_MAX - 1, &old_bytes));
    char *stamp = arena_keep(&arena, read_file(stamp_path, 4096, NULL));
    char *old_hash = arena_keep(&arena, format("%016lx", old ? hash_bytes(old, old_bytes) : 0));

    bool is_ours = stamp && strstr(stamp, old_hash);
    bool is_unchanged = old && old_bytes == bytes && memcmp(old, text, bytes) == 0;
    if (old && !is_ours && !is_unchanged) {
        char *aside = arena_keep(&arena, format("%s.edited-%.6s", path, old_hash));
        if (rename(path, aside) != 0)
            die("%s: %s", aside, strerror(errno));

        fprintf(stderr, "You had edited %s, so it is kept as %s.\n", name, base_name(aside));
        memset(old_hash, '-', strlen(old_hash));
    }

    if (!is_unchanged || !is_ours) {
        char *hashes = arena_keep(&arena, format("%s %016lx", old_hash, hash_bytes(text, bytes)));
        must_write(stamp_path, hashes, strlen(hashes));
        must_write(path, text, bytes);
    }
    arena_free(&arena);
}

bool set_aside(struct out_folder *folder, const char *name)
{
    char *path = out_path(folder, "%s", name);
    if (access(path, F_OK) != 0)
        return false;

    if (!folder->earlier) {
        folder->earlier = out_path(folder, "earlier-XXXXXX");
        if (!mkdtemp(folder->earlier))
            die("%s: %s", folder->earlier, strerror(errno));
    }

    // A student's sources and answers are both folders with the student's name.
    char *aside = format("%s/%s%s", folder->earlier, base_name(name), starts_with(name, "answers/") ? ".answers" : "");
    if (rename(path, aside) != 0)
        die("%s: %s", aside, strerror(errno));
    return true;
}

struct draft *draft_new(void)
{
    struct draft *draft = allocate(sizeof *draft);
    draft->out = open_memstream(&draft->text, &draft->bytes);
    return draft;
}

void publish(struct draft *draft, const struct out_folder *folder, const char *name)
{
    fclose(draft->out);
    write_out(folder, name, draft->text, draft->bytes);
    free(draft->text);
    free(draft);
}
