// Does a copy overrun the program's own buffer? The pages behind one usually exist, so no fault would say so. This
// knows the blocks of glibc's malloc and the frames of the stack, and gives anything else the benefit of the doubt.
#include "runtime.h"

#include <malloc.h>
#include <unistd.h>
#include <unwind.h>

// Before each block of malloc's come two words, of which the second is its size with these flags.
enum { HEADER_BYTES = 16, IS_MAPPED = 2, FLAGS = 15, MAPPED_FROM_BYTES = 128 << 10 };
enum { STACK_REACH_BYTES = 64 << 20 };

static uint64_t heap_start;

#ifdef __GLIBC__
#if __GLIBC_PREREQ(2, 33)
__attribute__((constructor)) static void find_heap(void)
{
    heap_start = as_number(sbrk(0)) - mallinfo2().arena;
}
#endif
#endif

__attribute__((no_sanitize_address)) static uint64_t header_word(uint64_t header, int index)
{
    return ((const uint64_t *)as_pointer(header))[index];
}

// A large block has whole pages to itself. In glibc 2.43 its size leaves out the header; in older ones it does not.
static bool is_mapped_size(uint64_t size)
{
    if ((size & FLAGS) != IS_MAPPED || size < MAPPED_FROM_BYTES)
        return false;

    uint64_t bytes = size - IS_MAPPED;
    return bytes % SMALLEST_PAGE_BYTES == 0 || (bytes + HEADER_BYTES) % SMALLEST_PAGE_BYTES == 0;
}

// The words before an address may be data in the middle of a block. Only a walk from the first block can tell.
static bool is_block_header(uint64_t header)
{
    uint64_t block = round_up(heap_start, HEADER_BYTES);
    while (block < header) {
        uint64_t size = header_word(block, 1) & ~(uint64_t)FLAGS;
        if (!size || size > header - block)
            return false;
        block += size;
    }
    return block == header;
}

// Only a copy that starts at the beginning of a block is checked, since the block's size is stored just before it.
static bool overruns_heap(uint64_t address, uint64_t bytes)
{
    uint64_t header = address - HEADER_BYTES;
    bool is_in_heap = header >= heap_start && address < as_number(sbrk(0));
    bool may_be_mapped = header % SMALLEST_PAGE_BYTES == 0;
    bool may_start_block = heap_start && address % HEADER_BYTES == 0 && (is_in_heap || may_be_mapped);
    if (!may_start_block || !is_host_memory(as_pointer(header), HEADER_BYTES, false))
        return false;

    uint64_t size = header_word(header, 1);
    if (is_in_heap) {
        bool fits = bytes + sizeof size <= (size & ~(uint64_t)FLAGS);
        return !fits && is_block_header(header);
    }

    if (!is_mapped_size(size) || header_word(header, 0))
        return false;
    return bytes > round_up(size - IS_MAPPED, SMALLEST_PAGE_BYTES) - HEADER_BYTES;
}

struct stack_search {
    uint64_t address;
    uint64_t frame_end;
};

// Stops the walk at the frame that holds the address.
static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *context, void *argument)
{
    struct stack_search *search = argument;
    search->frame_end = _Unwind_GetCFA(context);
    return search->frame_end > search->address ? _URC_END_OF_STACK : _URC_NO_REASON;
}

static bool overruns_stack(uint64_t address, uint64_t bytes)
{
    struct stack_search search = {.address = address};
    if (address - as_number(__builtin_frame_address(0)) > STACK_REACH_BYTES)
        return false;

    _Unwind_Backtrace(visit_frame, &search);
    return search.frame_end > address && bytes > search.frame_end - address;
}

bool overruns_buffer(uint64_t address, uint64_t bytes)
{
    return overruns_stack(address, bytes) || overruns_heap(address, bytes);
}
