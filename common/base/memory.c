// Allocation that cannot fail, and the containers built on it.
#include "base.h"

#include <sys/mman.h>

enum { SPARSE_FROM_BYTES = 256 << 10, CACHE_LINE_BYTES = 64 };

_Noreturn void die(const char *form, ...)
{
    va_list arguments;
    va_start(arguments, form);
    vfprintf(stderr, form, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(2);
}

void *allocate(size_t bytes)
{
    void *data = calloc(1, bytes ? bytes : 1);
    if (!data) die("out of memory");
    return data;
}

void *duplicate(const void *data, size_t bytes)
{
    void *copy = allocate(bytes + 1);
    return bytes ? memcpy(copy, data, bytes) : copy;
}

void *allocate_aligned(size_t bytes)
{
    bytes = round_up(MAX(bytes, 1), CACHE_LINE_BYTES);
    void *data = aligned_alloc(CACHE_LINE_BYTES, bytes);
    if (!data) die("out of memory");
    return memset(data, 0, bytes);
}

void *reallocate(void *data, size_t bytes)
{
    data = realloc(data, bytes);
    if (!data) die("out of memory");
    return data;
}

void *allocate_sparse(size_t bytes)
{
    if (bytes < SPARSE_FROM_BYTES) return allocate(bytes);

    void *data = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (data == MAP_FAILED) die("out of memory");

    // Page faults would otherwise cost more than simulating the accesses that cause them.
    if (bytes <= (size_t)1 << 30) madvise(data, bytes, MADV_HUGEPAGE);
    return data;
}

void free_sparse(void *data, size_t bytes)
{
    if (bytes < SPARSE_FROM_BYTES)
        free(data);
    else if (data)
        munmap(data, bytes);
}

void *list_reserve(void *items, size_t wanted, size_t *capacity, size_t item_bytes)
{
    *capacity = MAX(MAX(8, wanted), 2 * *capacity);
    return reallocate(items, *capacity * item_bytes);
}

void *arena_keep(struct arena *arena, void *piece)
{
    PUSH(&arena->pieces, piece);
    return piece;
}

void *arena_allocate(struct arena *arena, size_t bytes)
{
    return arena_keep(arena, allocate(bytes));
}

void arena_free(struct arena *arena)
{
    EACH (piece, &arena->pieces) free(*piece);
    CLEAR(&arena->pieces);
}

// FNV-1a.
uint64_t hash_bytes(const void *data, size_t bytes)
{
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < bytes; i++) hash = (hash ^ ((const uint8_t *)data)[i]) * 0x100000001b3;
    return hash;
}

// The entry that has a key, or the empty one where it would go. The capacity is a power of two.
static struct table_entry *entry_for(const struct table *table, const char *key)
{
    size_t slot = hash_bytes(key, strlen(key)) & (table->capacity - 1);
    while (table->entries[slot].key && strcmp(table->entries[slot].key, key) != 0)
        slot = (slot + 1) & (table->capacity - 1);
    return &table->entries[slot];
}

void *table_get(const struct table *table, const char *key)
{
    return table->capacity ? entry_for(table, key)->value : NULL;
}

static void grow(struct table *table)
{
    struct table old = *table;
    table->capacity = MAX(16, 2 * old.capacity);
    table->entries = allocate(table->capacity * sizeof *table->entries);

    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].key) *entry_for(table, old.entries[i].key) = old.entries[i];
    free(old.entries);
}

void table_put(struct table *table, const char *key, void *value)
{
    if (2 * table->count >= table->capacity) grow(table);

    struct table_entry *entry = entry_for(table, key);
    if (!entry->key) {
        entry->key = duplicate(key, strlen(key));
        table->count++;
    }
    entry->value = value;
}

void table_free(struct table *table)
{
    for (size_t i = 0; i < table->capacity; i++) free(table->entries[i].key);
    free(table->entries);
    *table = (struct table){0};
}

#ifdef __SANITIZE_ADDRESS__
// The kit's programs are short-lived, and leave what they need to the end for exit to free.
int __lsan_is_turned_off(void)
{
    return 1;
}
#endif
