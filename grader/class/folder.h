// The folder that results go to. Nothing in it that an instructor has written or edited is ever lost.
#pragma once
#include "grader.h"

struct out_folder {
    const char *path;
    const char *stamps; // the folder inside it that records what the kit last wrote
    char *earlier;      // where this run moves what is out of date; made when first needed
};

char *out_path(const struct out_folder *folder, const char *form, ...) PRINTF(2);
void write_out(const struct out_folder *folder, const char *name, const char *text, size_t bytes);
bool set_aside(struct out_folder *folder, const char *name); // returns whether there was such a file

// A file that is written through a stream: draft_new, then fprintf(draft->out, ...), then publish.
struct draft {
    FILE *out;
    char *text;
    size_t bytes;
};
struct draft *draft_new(void);
void publish(struct draft *draft, const struct out_folder *folder, const char *name);
