// Accounts for the data that cross between the host and the device, by whatever route: a copy, a kernel's use of pinned
// or managed memory, or a kernel's arguments. This is done only for the grader, which passes in a table of origins.
#include "internal.h"

enum { WORD_BYTES = sizeof(uint32_t), ORDINARY_ARGUMENT_BYTES = 256 };

static INLINE uint32_t word_at(const uint8_t *data, size_t offset)
{
    uint32_t word;
    memcpy(&word, data + offset, sizeof word);
    return word;
}

// The bytes that tell the device something new. A word that repeats the one before it does not, so clearing an array
// by copying zeros to it counts for nothing. Nor does a word that is the same in `known`, if that is given.
VECTORISED static uint64_t new_bytes(const uint8_t *data, const uint8_t *known, uint64_t bytes)
{
    uint64_t words = 0;
    for (size_t at = WORD_BYTES; at + WORD_BYTES <= bytes; at += WORD_BYTES) {
        bool is_repeat = word_at(data, at) == word_at(data, at - WORD_BYTES);
        bool is_known = known && word_at(data, at) == word_at(known, at);
        words += !is_repeat & !is_known;
    }
    return words * WORD_BYTES;
}

// Both sides use managed memory in place, so the device keeps what it last saw there, to find what the host changed.
static uint8_t *last_seen(struct device *device, uint64_t address, uint64_t bytes)
{
    struct allocation *allocation = allocation_at(device, address);
    if (!allocation || allocation->kind != MANAGED)
        return NULL;

    uint64_t offset = address - allocation->region.address;
    if (bytes > allocation->region.bytes - offset)
        return NULL;

    if (!allocation->last_seen)
        allocation->last_seen = allocate_sparse(allocation->region.bytes);
    return allocation->last_seen + offset;
}

void note_crossing(struct device *device, struct operation *operation, enum origin origin, struct rows rows,
                   struct extent extent, const uint8_t *packed)
{
    struct origins *origins = device->options.origins;
    if (!origins)
        return;

    for (uint64_t row = 0; row < extent.height * extent.depth; row++) {
        const uint8_t *data = packed + row * extent.width;
        uint8_t *known = last_seen(device, row_address(rows, extent, row), extent.width);

        note_values(origins, data, extent.width, origin);
        if (origin == FROM_HOST)
            operation->uploaded_bytes += new_bytes(data, known, extent.width);
        else
            operation->downloaded_bytes += new_bytes(data, known, extent.width);

        if (known)
            memcpy(known, data, extent.width);
    }
}

// A few pointers and sizes are no upload, but an array inside a struct is.
void note_arguments(struct device *device, struct operation *kernel, const uint8_t *arguments, uint64_t bytes)
{
    if (!device->options.origins || bytes <= ORDINARY_ARGUMENT_BYTES)
        return;

    note_values(device->options.origins, arguments, bytes, FROM_HOST);
    kernel->uploaded_bytes += new_bytes(arguments, NULL, bytes);
}
