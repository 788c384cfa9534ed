// Keeps the maps of written bytes.
#include "written.h"

enum { COPIED = 1, WIDEST = 16, SHORT_SPAN_BYTES = 512 };

void forget_init(struct region *region)
{
    if (region->notes[INIT_NOTE]) free_sparse(region->notes[INIT_NOTE], sizeof(struct init_map) + region->bytes);
    region->notes[INIT_NOTE] = NULL;
}

void mark_unwritten(struct region *region)
{
    struct init_map *map = region->notes[INIT_NOTE];
    if (map)
        memset(map->widths, 0, region->bytes);
    else
        map = region->notes[INIT_NOTE] = allocate_sparse(sizeof *map + region->bytes);
    *map = (struct init_map){.unwritten = region->bytes};
}

static inline uint64_t count_zeros(const uint8_t *widths, uint64_t bytes)
{
    uint64_t zeros = 0;
    for (uint64_t start = 0; start < bytes; start += 128) {
        uint8_t some = 0;
        for (uint64_t i = start; i < MIN(bytes, start + 128); i++) some += widths[i] == 0;
        zeros += some;
    }
    return zeros;
}

static inline bool is_in_run(const struct init_map *map, uint64_t offset, uint64_t bytes)
{
    return offset >= map->run.start && offset + bytes <= map->run.end;
}

static inline void enter_run(struct init_map *map)
{
    if (map->run.start == map->run.end) return;
    memset(map->widths + map->run.start, (int)map->run_width, map->run.end - map->run.start);
    map->marked_up_to = map->run.end;
    map->run = (struct range){0};
}

static inline void mark(struct init_map *map, uint64_t offset, uint64_t bytes, int width)
{
    enter_run(map);
    map->marked_up_to = MAX(map->marked_up_to, offset + bytes);
    map->unwritten -= count_zeros(map->widths + offset, bytes);
    memset(map->widths + offset, width, bytes);
}

void mark_written(struct region *region, uint64_t offset, uint64_t bytes)
{
    struct init_map *map = region->notes[INIT_NOTE];
    if (map && bytes < region->bytes) mark(map, offset, bytes, COPIED);
    if (map && (bytes == region->bytes || !map->unwritten)) forget_init(region);
}

void copy_written(struct region *to, uint64_t to_offset, const struct region *from, uint64_t offset, uint64_t bytes)
{
    struct init_map *source = from->notes[INIT_NOTE];
    if (source) enter_run(source);
    if (!source || !memchr(source->widths + offset, 0, bytes)) {
        mark_written(to, to_offset, bytes);
        return;
    }
    if (!to->notes[INIT_NOTE]) {
        mark_unwritten(to);
        mark(to->notes[INIT_NOTE], 0, to->bytes, COPIED);
    }
    struct init_map *map = to->notes[INIT_NOTE];
    enter_run(map);
    map->marked_up_to = MAX(map->marked_up_to, to_offset + bytes);
    map->unwritten += count_zeros(source->widths + offset, bytes) - count_zeros(map->widths + to_offset, bytes);
    memmove(map->widths + to_offset, source->widths + offset, bytes);
}

bool is_unwritten(const struct region *region, uint64_t offset)
{
    const struct init_map *map = region->notes[INIT_NOTE];
    return map && !is_in_run(map, offset, 1) && !map->widths[offset];
}

// Padding is a gap narrower than a field near it, which ends where such a field could start.
static bool is_padding(const struct region *region, uint64_t offset)
{
    const uint8_t *widths = ((const struct init_map *)region->notes[INIT_NOTE])->widths;
    uint64_t start = offset, end = offset;
    while (start && offset - start < WIDEST && !widths[start - 1]) start--;
    while (end < region->bytes && end - offset < WIDEST && !widths[end]) end++;
    for (uint64_t i = start - MIN(start, 4 * WIDEST); i < MIN(region->bytes, end + 4 * WIDEST); i++)
        for (uint64_t width = widths[i]; width > end - start; width /= 2)
            if (end % width == 0) return true;
    return false;
}

uint64_t count_unwritten(const struct region *region, uint64_t offset, uint64_t bytes, uint64_t *first)
{
    struct init_map *map = region->notes[INIT_NOTE];
    if (!map || is_in_run(map, offset, bytes)) return 0;
    enter_run(map);
    const uint8_t *end = map->widths + offset + bytes;
    for (const uint8_t *at = end - bytes; (at = memchr(at, 0, end - at)); at++) {
        *first = at - map->widths;
        if (!is_padding(region, *first)) return count_zeros(at, end - at);
    }
    return 0;
}

VECTORISED bool is_all_written(const struct access *access)
{
    struct init_map *map = access->region->notes[INIT_NOTE];
    uint64_t span = access->highest - access->lowest + access->bytes;
    if (is_in_run(map, access->lowest, span)) return true;
    enter_run(map);
    if (span <= SHORT_SPAN_BYTES && !memchr(map->widths + access->lowest, 0, span)) return true;
    bool all = true;
    for (uint32_t at = 0; at < access->bytes; at += types[access->instruction->type].bytes)
        EACH_LANE (lane) all &= map->widths[access->offsets[lane] + at] != 0;
    return all;
}

static bool extends_run(struct init_map *map, const struct access *access)
{
    bool is_empty = map->run.start == map->run.end;
    if (access->region->space == SHARED ||
        (is_empty ? access->lowest < map->marked_up_to
                  : access->lowest != map->run.end || access->bytes != map->run_width))
        return false;
    uint64_t end = access->lowest;
    if (access->shape == CONTIGUOUS)
        end += LANES * access->bytes;
    else
        EACH_ACTIVE (lane, access->mask) {
            if (access->offsets[lane] != end) return false;
            end += access->bytes;
        }
    map->run = (struct range){is_empty ? access->lowest : map->run.start, end};
    map->run_width = access->bytes;
    map->unwritten -= end - access->lowest;
    return true;
}

VECTORISED void mark_stored(const struct access *access)
{
    struct init_map *map = access->region->notes[INIT_NOTE];
    if (!extends_run(map, access)) {
        if (access->shape == CONTIGUOUS)
            mark(map, access->lowest, (uint64_t)LANES * access->bytes, (int)access->bytes);
        else if (access->bytes == 4)
            EACH_ACTIVE (lane, access->mask) mark(map, access->offsets[lane], 4, 4);
        else
            EACH_ACTIVE (lane, access->mask) mark(map, access->offsets[lane], access->bytes, (int)access->bytes);
    }
    if (!map->unwritten && access->region->space != SHARED) forget_init(access->region);
}
