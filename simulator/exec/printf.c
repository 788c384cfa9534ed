// Device printf. The compiler packs the arguments into a buffer, each aligned to its size.
#include "internal.h"

enum { STRING_LIMIT_BYTES = 1 << 16, WIDTH_LIMIT = 4096 };

struct cursor {
    struct warp *warp;
    const struct instruction *call;
    int lane, count;
    uint64_t address;
};

const char *device_string(struct warp *warp, const struct instruction *call, int lane, uint64_t address)
{
    for (uint64_t bytes = 1; bytes < STRING_LIMIT_BYTES; bytes++) {
        const uint8_t *text = thread_memory(warp, warp->running.frame, lane, address, bytes);
        if (!text)
            break;
        if (!text[bytes - 1])
            return (const char *)text;
    }
    stop_kernel(warp, call, (struct fault){.kind = BAD_ADDRESS, .lane = lane, .address = address, .space = GLOBAL});
}

static uint64_t next_argument(struct cursor *cursor, size_t bytes)
{
    uint64_t value = 0, address = round_up(cursor->address, bytes);
    const uint8_t *data = thread_memory(cursor->warp, cursor->warp->running.frame, cursor->lane, address, bytes);
    if (data)
        memcpy(&value, data, bytes);
    cursor->address = address + bytes;
    cursor->count++;
    return value;
}

static int parse_width(const char **at, struct cursor *cursor)
{
    long width = **at == '*' ? (int32_t)next_argument(cursor, 4) : strspn(*at, "0123456789") ? atol(*at) : 0;
    *at += **at == '*' ? 1 : strspn(*at, "0123456789");
    return (int)MAX(-WIDTH_LIMIT, MIN(width, WIDTH_LIMIT));
}

// Prints the conversion that starts after a '%', and returns where it ends.
static const char *print_conversion(FILE *out, const char *start, struct cursor *cursor)
{
    int flag_count = (int)strspn(start, "-+ #0"), precision = -1;
    const char *at = start + flag_count;
    int width = parse_width(&at, cursor);
    if (*at == '.') {
        at++;
        precision = parse_width(&at, cursor);
    }
    size_t size_count = strspn(at, "hlzjt");
    int bits = !size_count ? 32 : *at != 'h' ? 64 : size_count == 1 ? 16 : 8;
    char kind = at[size_count], form[32];
    bool is_integer = kind && strchr("diouxX", kind);
    snprintf(form, sizeof form, "%%%.*s*.*%s%c", MIN(flag_count, 5), start, is_integer ? "ll" : "", kind);
    if (is_integer) {
        uint64_t value = next_argument(cursor, bits == 64 ? 8 : 4) << (64 - bits);
        bool is_signed = kind == 'd' || kind == 'i';
        fprintf(out, form, width, precision,
                is_signed ? (uint64_t)((int64_t)value >> (64 - bits)) : value >> (64 - bits));
    } else if (kind && strchr("eEfFgGaA", kind)) {
        union {
            uint64_t bits;
            double value;
        } number = {next_argument(cursor, 8)};
        fprintf(out, form, width, precision, number.value);
    } else if (kind == 's') {
        uint64_t address = next_argument(cursor, 8);
        fprintf(out, form, width, precision,
                address ? device_string(cursor->warp, cursor->call, cursor->lane, address) : "(null)");
    } else if (kind == 'c') {
        fprintf(out, form, width, precision, (int)next_argument(cursor, 4));
    } else if (kind == 'p') {
        fprintf(out, "%#*llx", width, (unsigned long long)next_argument(cursor, 8));
    } else {
        fputc('%', out);
        return start + (*start == '%');
    }
    return at + size_count + 1;
}

int device_printf(struct warp *warp, const struct instruction *call, int lane, uint64_t form, uint64_t arguments)
{
    if (!form)
        return -1;
    struct cursor cursor = {warp, call, lane, 0, arguments};
    const char *at = device_string(warp, call, lane, form);
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    while (*at) {
        if (*at == '%')
            at = print_conversion(out, at + 1, &cursor);
        else
            fputc(*at++, out);
    }
    fclose(out);

    const struct launch *launch = warp->block->launch;
    warp->block->work += length;
    launch->print(launch->owner, site_of(warp->running.frame, call), text);
    free(text);
    return cursor.count;
}
