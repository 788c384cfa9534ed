// Keeps track of which bytes of each region have been written.
#include "written.h"

enum { COPIED_WIDTH = 1, WIDEST_FIELD = 16 };

void forget_init(struct region *region)
{
    struct init_shadow *shadow = region->shadows[INIT_SHADOW];
    if (!shadow)
        return;

    free_sparse(shadow->written, byte_set_bytes(region));
    free_sparse(shadow->widest, byte_set_bytes(region) / sizeof(uint64_t));
    free(shadow->known_reads);
    free(shadow);
    region->shadows[INIT_SHADOW] = NULL;
}

// The bytes just past the end count as written, since the toolkit may widen an access over them.
static struct init_shadow *new_unwritten_shadow(struct region *region)
{
    struct init_shadow shadow = {.unwritten = region->bytes,
                                 .written = allocate_sparse(byte_set_bytes(region)),
                                 .widest = allocate_sparse(byte_set_bytes(region) / sizeof(uint64_t))};
    add_bytes(shadow.written, (struct range){region->bytes, round_up(region->bytes, 4)});
    return region->shadows[INIT_SHADOW] = duplicate(&shadow, sizeof shadow);
}

struct init_shadow *init_shadow_of(struct region *region)
{
    if (!region->shadows[INIT_SHADOW])
        note_written(new_unwritten_shadow(region), (struct range){0, region->bytes}, COPIED_WIDTH);
    return region->shadows[INIT_SHADOW];
}

bool has_unwritten_bytes(const struct region *region)
{
    const struct init_shadow *shadow = region->shadows[INIT_SHADOW];
    return shadow && shadow->unwritten;
}

VECTORISED void mark_unwritten(struct region *region, uint64_t offset, uint64_t bytes)
{
    if (!region->shadows[INIT_SHADOW] && bytes == region->bytes) {
        new_unwritten_shadow(region);
        return;
    }

    struct init_shadow *shadow = init_shadow_of(region);
    shadow->unwritten += remove_bytes(shadow->written, (struct range){offset, offset + bytes});
}

VECTORISED void mark_written(struct region *region, uint64_t offset, uint64_t bytes)
{
    struct init_shadow *shadow = region->shadows[INIT_SHADOW];
    if (shadow && bytes < region->bytes)
        note_written(shadow, (struct range){offset, offset + bytes}, COPIED_WIDTH);
    if (shadow && (bytes == region->bytes || !shadow->unwritten))
        forget_init(region);
}

void copy_written(struct region *to, uint64_t to_offset, const struct region *from, uint64_t offset, uint64_t bytes)
{
    const struct init_shadow *source = from->shadows[INIT_SHADOW];
    uint64_t end = offset + bytes;
    if (!source || has_all(source->written, (struct range){offset, end})) {
        mark_written(to, to_offset, bytes);
        return;
    }

    // The source is a stretch of written bytes, then one of unwritten bytes, and so on.
    uint64_t shift = to_offset - offset;
    while (offset < end) {
        uint64_t gap_start = find_byte(source->written, (struct range){offset, end}, false);
        uint64_t gap_end = find_byte(source->written, (struct range){gap_start, end}, true);

        note_written(init_shadow_of(to), (struct range){offset + shift, gap_start + shift},
                     source->widest[offset / BITS]);
        mark_unwritten(to, gap_start + shift, gap_end - gap_start);
        offset = gap_end;
    }
}

bool is_unwritten(const struct region *region, uint64_t offset)
{
    const struct init_shadow *shadow = region->shadows[INIT_SHADOW];
    return shadow && !(shadow->written[offset / BITS] >> offset % BITS & 1);
}

// Padding is a gap narrower than a field near it, which ends where such a field could start.
static bool is_padding(const struct region *region, uint64_t offset)
{
    const struct init_shadow *shadow = region->shadows[INIT_SHADOW];
    struct range gap = {offset, offset};
    while (gap.start && offset - gap.start < WIDEST_FIELD && is_unwritten(region, gap.start - 1))
        gap.start--;
    while (gap.end < region->bytes && gap.end - offset < WIDEST_FIELD && is_unwritten(region, gap.end))
        gap.end++;

    struct range near = {gap.start - MIN(gap.start, BITS), MIN(region->bytes, gap.end + BITS)};
    EACH_WORD (word, near)
        for (uint64_t width = shadow->widest[word]; width > gap.end - gap.start; width /= 2)
            if (gap.end % width == 0)
                return true;
    return false;
}

// Padding does not count, unless it comes after something that does.
uint64_t count_unwritten(const struct region *region, uint64_t offset, uint64_t bytes, uint64_t *first)
{
    const struct init_shadow *shadow = region->shadows[INIT_SHADOW];
    if (!shadow)
        return 0;

    struct range rest = {offset, offset + bytes};
    for (;; rest.start++) {
        rest.start = find_byte(shadow->written, rest, false);
        if (rest.start == rest.end)
            return 0;
        if (!is_padding(region, rest.start))
            break;
    }

    uint64_t count = 0;
    EACH_WORD (word, rest)
        count += __builtin_popcountll(~shadow->written[word] & bits_in(word, rest));
    *first = rest.start;
    return count;
}
