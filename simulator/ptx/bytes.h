// A view of untrusted bytes. Reading past its end gives zeros, so the binary readers need no bounds checks.
#pragma once
#include "base/base.h"

struct bytes {
    const uint8_t *data;
    uint64_t size;
};

static inline struct bytes slice(struct bytes whole, uint64_t offset, uint64_t size)
{
    if (offset >= whole.size)
        return (struct bytes){0};
    return (struct bytes){.data = whole.data + offset, .size = MIN(size, whole.size - offset)};
}

static inline uint64_t number_at(struct bytes whole, uint64_t offset, size_t size)
{
    uint64_t number = 0;
    struct bytes part = slice(whole, offset, size);
    if (part.size)
        memcpy(&number, part.data, part.size);
    return number;
}

static inline const char *string_at(struct bytes whole, uint64_t offset)
{
    struct bytes rest = slice(whole, offset, whole.size);
    return rest.size && memchr(rest.data, 0, rest.size) ? (const char *)rest.data : "";
}
