// A hash table from numbers to pointers, with open addressing.
#include "base.h"

// The entry that has a key, or the empty one where it would go. The capacity is a power of two.
static struct map_entry *entry_for(const struct map *map, uint64_t key)
{
    size_t slot = (key ^ key >> 29) * 0x9e3779b97f4a7c15 >> 32;
    for (;; slot++) {
        struct map_entry *entry = &map->entries[slot & (map->capacity - 1)];
        if (!entry->value || entry->key == key) return entry;
    }
}

void *map_get(const struct map *map, uint64_t key)
{
    return map->count ? entry_for(map, key)->value : NULL;
}

static void grow(struct map *map)
{
    struct map old = *map;
    map->capacity = MAX(16, 2 * old.capacity);
    map->entries = allocate(map->capacity * sizeof *map->entries);

    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].value) *entry_for(map, old.entries[i].key) = old.entries[i];
    free(old.entries);
}

void map_put(struct map *map, uint64_t key, void *value)
{
    if (2 * map->count >= map->capacity) grow(map);

    struct map_entry *entry = entry_for(map, key);
    if (!entry->value) map->count++;
    *entry = (struct map_entry){.key = key, .value = value};
}

void map_free(struct map *map)
{
    free(map->entries);
    *map = (struct map){0};
}
