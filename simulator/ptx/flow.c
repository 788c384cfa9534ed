// Cuts a function into basic blocks and ranks them. When a warp has diverged, the lanes at the lowest rank run first,
// and so catch up with the others at the place where their paths join.
#include "parser.h"

static bool falls_through(const struct instruction *last)
{
    int opcode = last->opcode;
    return last->guard.bank ||
           !(opcode == OP_bra || opcode == OP_brx || opcode == OP_ret || opcode == OP_exit || opcode == OP_trap);
}

static size_t jump_target(struct parser *parser, const struct jump *jump)
{
    for (int scope = jump->scope; scope >= 0; scope = parser->scope_parents.items[scope]) {
        char *key = format("%d:%s", scope, jump->label);
        const struct symbol *label = table_get(&parser->labels, key);
        free(key);
        if (label)
            return label->operand.offset;
    }
    parser_fail(parser, "a jump to the unknown label %.80s", jump->label);
}

// Bourdoncle's weak topological order (1993). Blocks are placed from the last rank to the first.
struct ordering {
    struct basic_block *blocks;
    int *number; // by block: its depth-first number, 0 before its visit, or DONE
    int counter;
    struct basic_block **stack;
    int stack_size;
    struct basic_block **placed;
    int placed_count;
};
enum { DONE = INT32_MAX };

static int visit(struct ordering *order, struct basic_block *block);

static int visit_successors(struct ordering *order, const struct basic_block *block, int head, bool *loops)
{
    for (int i = 0; i <= block->target_count; i++) {
        struct basic_block *next = successor(block, i);
        if (!next)
            continue;

        int number = order->number[next - order->blocks];
        if (!number)
            number = visit(order, next);
        if (number > head)
            continue;

        head = number;
        *loops = true;
    }
    return head;
}

// A depth-first search. Returns the lowest number that the block leads back to, which is its own unless it is inside
// a loop that has another head.
static int visit(struct ordering *order, struct basic_block *block)
{
    order->stack[order->stack_size++] = block;
    order->counter++;
    int *number = &order->number[block - order->blocks];
    *number = order->counter;

    bool loops = false;
    int head = visit_successors(order, block, *number, &loops);
    if (head != *number)
        return head;

    // Forget the other blocks of this loop, so that a second search, without the head, finds the loops inside it.
    *number = DONE;
    for (;;) {
        struct basic_block *member = order->stack[--order->stack_size];
        if (member == block)
            break;
        order->number[member - order->blocks] = 0;
    }

    if (loops) {
        int placed_before = order->placed_count;
        visit_successors(order, block, 0, &loops);
        block->loop_size = order->placed_count - placed_before + 1;
    }

    order->placed[order->placed_count++] = block;
    return head;
}

static void rank_blocks(struct function *function)
{
    struct arena *arena = &function->module->arena;
    size_t count = function->blocks.count;
    size_t pointers_bytes = count * sizeof(struct basic_block *);
    struct ordering order = {.blocks = function->blocks.items,
                             .stack = arena_allocate(arena, pointers_bytes),
                             .placed = arena_allocate(arena, pointers_bytes),
                             .number = arena_allocate(arena, count * sizeof(int))};
    visit(&order, function->blocks.items);

    function->ranked = order.stack; // the stack is empty now, so its memory can be used again
    function->ranked_count = order.placed_count;
    for (int rank = 0; rank < order.placed_count; rank++) {
        function->ranked[rank] = order.placed[order.placed_count - 1 - rank];
        function->ranked[rank]->rank = rank;
    }
}

// A loop's blocks have adjacent ranks, so one pass in order of rank finds how the loops nest.
static void nest_loops(struct function *function)
{
    const struct basic_block *loop = NULL;
    for (int rank = 0; rank < function->ranked_count; rank++) {
        struct basic_block *block = function->ranked[rank];
        while (loop && !is_in_loop(block, loop))
            loop = loop->outer_loop;

        if (block->loop_size) {
            block->outer_loop = loop;
            loop = block;
        }
        block->loop = loop;
    }
}

// A block starts at every jump target, and after every instruction that ends one. Returns each instruction's block.
static size_t *cut_into_blocks(struct parser *parser)
{
    struct function *function = parser->function;
    struct arena *arena = &parser->module->arena;
    struct instruction *instructions = function->instructions.items;
    size_t count = function->instructions.count;

    bool *is_target = arena_allocate(arena, count);
    EACH (jump, &parser->jumps)
        is_target[jump_target(parser, jump)] = true;

    size_t *block_of = arena_allocate(arena, count * sizeof *block_of);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || is_target[i] || ends_basic_block(&instructions[i - 1]))
            PUSH(&function->blocks, {.first = &instructions[i]});

        LAST(&function->blocks)->end = &instructions[i + 1];
        block_of[i] = function->blocks.count - 1;
    }
    return block_of;
}

// Adds the edges of the control-flow graph. Each block's targets are one part of a single array.
static void link_blocks(struct parser *parser, const size_t *block_of)
{
    struct function *function = parser->function;
    struct basic_block *blocks = function->blocks.items;
    struct basic_block **targets =
        arena_allocate(&parser->module->arena, parser->jumps.count * sizeof(struct basic_block *));

    EACH (jump, &parser->jumps) {
        struct basic_block *block = &blocks[block_of[jump->instruction]];
        if (!block->targets)
            block->targets = targets;

        *targets++ = &blocks[block_of[jump_target(parser, jump)]];
        block->target_count++;
    }

    EACH (block, &function->blocks)
        if (falls_through(block->end - 1))
            block->next = block + 1;
}

void build_basic_blocks(struct parser *parser)
{
    enum { BLOCK_LIMIT = 30000 }; // visit() recurses once per block
    struct function *function = parser->function;

    const size_t *block_of = cut_into_blocks(parser);
    if (function->blocks.count > BLOCK_LIMIT)
        parser_fail(parser, "a function with this many branches");

    link_blocks(parser, block_of);
    rank_blocks(function);
    nest_loops(function);
}
