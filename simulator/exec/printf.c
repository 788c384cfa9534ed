// Device printf. The compiler packs the arguments into a buffer, each aligned to its size.
#include "internal.h"

enum { STRING_LIMIT_BYTES = 1 << 16, WIDTH_LIMIT = 4096 };

struct cursor {
    struct warp *warp;
    const struct instruction *call;
    int lane;
    int count;        // of the arguments read so far
    uint64_t address; // just after the last of them
};

// The string at a device address. The kernel is stopped if the string does not end within valid memory.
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
    uint64_t value = 0;
    uint64_t address = round_up(cursor->address, bytes);
    const uint8_t *data = thread_memory(cursor->warp, cursor->warp->running.frame, cursor->lane, address, bytes);
    if (data)
        memcpy(&value, data, bytes);

    cursor->address = address + bytes;
    cursor->count++;
    return value;
}

// A width or a precision: digits, or `*` to take it from the next argument.
static int parse_width(const char **at, struct cursor *cursor)
{
    long width = 0;
    size_t digit_count = strspn(*at, "0123456789");
    if (**at == '*') {
        width = (int32_t)next_argument(cursor, 4);
        *at += 1;
    } else if (digit_count) {
        width = atol(*at);
        *at += digit_count;
    }
    return (int)MAX(-WIDTH_LIMIT, MIN(width, WIDTH_LIMIT));
}

// The size of an integer argument, from a length modifier such as "ll" or "h".
static int integer_bits(const char *modifier, size_t length)
{
    if (length == 0)
        return 32;
    if (*modifier != 'h')
        return 64;
    return length == 1 ? 16 : 8;
}

static uint64_t next_integer(struct cursor *cursor, int bits, bool is_signed)
{
    int unused_bits = 64 - bits;
    uint64_t at_top = next_argument(cursor, bits == 64 ? 8 : 4) << unused_bits;
    return is_signed ? (uint64_t)((int64_t)at_top >> unused_bits) : at_top >> unused_bits;
}

// Prints the conversion that starts after a '%', and returns where it ends.
static const char *print_conversion(FILE *out, const char *start, struct cursor *cursor)
{
    int flag_count = (int)strspn(start, "-+ #0");
    const char *at = start + flag_count;
    int width = parse_width(&at, cursor);
    int precision = -1;
    if (*at == '.') {
        at++;
        precision = parse_width(&at, cursor);
    }

    size_t size_count = strspn(at, "hlzjt");
    char kind = at[size_count];
    bool is_integer = kind && strchr("diouxX", kind);

    // The host's printf does the formatting, and gets every integer as a long long.
    char form[32];
    snprintf(form, sizeof form, "%%%.*s*.*%s%c", MIN(flag_count, 5), start, is_integer ? "ll" : "", kind);

    if (is_integer) {
        bool is_signed = kind == 'd' || kind == 'i';
        uint64_t value = next_integer(cursor, integer_bits(at, size_count), is_signed);
        fprintf(out, form, width, precision, value);
    } else if (kind && strchr("eEfFgGaA", kind)) {
        union {
            uint64_t bits;
            double value;
        } number = {.bits = next_argument(cursor, 8)};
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
        return *start == '%' ? start + 1 : start;
    }
    return at + size_count + 1;
}

// Returns the number of arguments that it read, as CUDA's printf does, or -1 if the format is NULL.
int device_printf(struct warp *warp, const struct instruction *call, int lane, uint64_t form, uint64_t arguments)
{
    if (!form)
        return -1;

    struct cursor cursor = {.warp = warp, .call = call, .lane = lane, .address = arguments};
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
