// The statements of a function's body: scopes, declarations, labels and source locations.
#include "parser.h"

static void parse_registers(struct parser *parser, const char *type_name)
{
    bool is_pair = starts_with(type_name, ".v2");
    if (is_pair)
        type_name = type_name[strlen(".v2")] ? type_name + strlen(".v2") : expect_word(parser);
    enum type type = type_named(type_name + 1);
    if (!type)
        parser_fail(parser, "registers of type %.20s", type_name);
    do {
        const char *name = expect_word(parser);
        struct symbol *symbol = declare(parser, &parser->function->names, parser->scope, name);
        symbol->operand.lane_bytes = type == PRED ? 0 : MAX(4, types[type].bytes);
        for (const char *axis = "xy"; is_pair && *axis; axis++)
            *declare(parser, &parser->function->names, parser->scope,
                     arena_keep(&parser->module->arena, format("%s.%c", name, *axis))) = *symbol;
        symbol->is_pair = is_pair;
        if (accept(parser, "<")) {
            symbol->family_size = (int)expect_number(parser, U32);
            expect(parser, ">");
        }
    } while (accept(parser, ","));
    expect(parser, ";");
}

static void parse_local_variable(struct parser *parser, enum space space, bool is_extern)
{
    struct function *function = parser->function;
    struct variable *variable = parse_variable(parser, space);
    variable->is_extern = is_extern;
    if (space == LOCAL)
        place_variable(parser, variable, &function->local_bytes, 0);
    if (space == CALL)
        place_variable(parser, variable, &function->call_bytes, CALL_AREA_OFFSET);
    declare(parser, &function->names, parser->scope, variable->name)->variable = variable;
    expect(parser, ";");
}

// Reads "file line column", and gives a key for the three.
static struct location parse_position(struct parser *parser, char key[static 64])
{
    const struct unit *unit = &parser->module->units.items[parser->unit];
    unsigned file = expect_number(parser, U32), line = expect_number(parser, U32), column = expect_number(parser, U32);
    snprintf(key, 64, "%u %u %u", file, line, column);
    const char *path = file < unit->files.count ? unit->files.items[file] : NULL;
    return (struct location){path && !is_toolkit_file(path) ? path : NULL, (int)line};
}

// A line of atomicAdd's own header helps nobody, so it stands for the user's line that it was inlined into.
static void parse_location(struct parser *parser)
{
    char key[64], caller_key[64];
    struct location location = parse_position(parser, key);
    parser->is_in_toolkit = !location.file;
    if (!parser->location.line)
        parser->function->is_users = location.file;
    while (accept(parser, ",")) {
        if (accept(parser, "inlined_at")) {
            struct location caller = parse_position(parser, caller_key);
            const struct location *resolved = table_get(&parser->locations, caller_key);
            if (!location.file)
                location = resolved ? *resolved : caller;
        } else {
            expect(parser, "function_name");
            expect_word(parser);
            if (accept(parser, "+"))
                expect_number(parser, U32);
        }
    }
    if (location.file && !location.line)
        location = parser->location; // the compiler merged several lines
    table_put(&parser->locations, key, arena_keep(&parser->module->arena, duplicate(&location, sizeof location)));
    parser->location = location;
}

// A label's symbol holds the index of the instruction that it marks.
static void parse_label(struct parser *parser, const char *name)
{
    if (accept(parser, ".callprototype")) {
        while (parser->kind != END && !accept(parser, ";"))
            advance(parser);
        return;
    }
    if (accept(parser, ".branchtargets")) {
        // The table comes just before the brx that uses it.
        size_t user = parser->function->instructions.count;
        for (; !accept(parser, ";"); accept(parser, ","))
            PUSH(&parser->jumps, {user, parser->scope, expect_word(parser)});
        return;
    }
    declare(parser, &parser->labels, parser->scope, name)->operand.offset = parser->function->instructions.count;
}

static void parse_statement(struct parser *parser)
{
    struct operand guard = {0};
    if (accept(parser, "@")) {
        bool negated = accept(parser, "!");
        guard = register_named(parser, expect_word(parser));
        guard.negated = negated;
        if (guard.lane_bytes)
            parser_fail(parser, "a guard that is no predicate");
    }
    int line = parser->line;
    const char *word = expect_word(parser);
    if (accept(parser, ":"))
        parse_label(parser, word);
    else if (strcmp(word, ".loc") == 0)
        parse_location(parser);
    else if (strcmp(word, ".reg") == 0)
        parse_registers(parser, expect_word(parser));
    else if (starts_with(word, ".reg."))
        parse_registers(parser, word + strlen(".reg"));
    else if (strcmp(word, ".local") == 0)
        parse_local_variable(parser, LOCAL, false);
    else if (strcmp(word, ".param") == 0)
        parse_local_variable(parser, CALL, false);
    else if (strcmp(word, ".shared") == 0)
        parse_local_variable(parser, SHARED, false);
    else if (strcmp(word, ".extern") == 0 && accept(parser, ".shared"))
        parse_local_variable(parser, SHARED, true);
    else if (strcmp(word, ".pragma") == 0)
        while (parser->kind != END && !accept(parser, ";"))
            advance(parser);
    else if (*word == '.')
        parser_fail(parser, "the directive '%.40s'", word);
    else {
        size_t first = parser->function->instructions.count;
        parse_instruction(parser, word, guard);
        for (size_t i = first; i < parser->function->instructions.count; i++) {
            parser->function->instructions.items[i].ptx_line = line;
            parser->function->instructions.items[i].is_from_toolkit = parser->is_in_toolkit;
        }
    }
}

static void parse_body(struct parser *parser)
{
    struct function *function = parser->function;
    EACH (parameter, &function->parameters)
        declare(parser, &function->names, 0, (*parameter)->name)->variable = *parameter;
    if (function->result)
        declare(parser, &function->names, 0, function->result->name)->variable = function->result;
    PUSH(&parser->scope_parents, -1);
    advance(parser);
    expect(parser, "{");
    while (parser->scope >= 0) {
        if (accept(parser, "{")) {
            PUSH(&parser->scope_parents, parser->scope);
            parser->scope = (int)parser->scope_parents.count - 1;
        } else if (accept(parser, "}")) {
            parser->scope = parser->scope_parents.items[parser->scope];
        } else if (!accept(parser, ";")) {
            parse_statement(parser);
        }
    }
    PUSH(&function->instructions, {.opcode = OP_ret, .spelling = "ret", .location = parser->location});
    // GCC gives no line to the start of a kernel that it made from a directive. The last line is the directive's.
    if (strstr(function->name, "$_omp_fn$"))
        EACH (instruction, &function->instructions)
            if (!instruction->location.line)
                instruction->location = parser->location;
    struct module *module = parser->module;
    if (module->instructions.count + function->instructions.count > INSTRUCTION_LIMIT)
        parser_fail(parser, "a module of more than %d instructions", INSTRUCTION_LIMIT);
    if (module->shared_windows.count > SHARED_WINDOWS)
        parser_fail(parser, "a module of more than %d shared variables", SHARED_WINDOWS);
    EACH (instruction, &function->instructions) {
        function->has_calls |= instruction->opcode == OP_call;
        function->has_barriers |= instruction->opcode == OP_bar || instruction->opcode == OP_call;
        instruction->function = function;
        instruction->id = module->instructions.count;
        PUSH(&module->instructions, instruction);
    }
    build_basic_blocks(parser);
    trace_pointers(function);
    trace_values(function);
    trace_arrays(function);
    if (function->is_users)
        find_unset_registers(function);
    if (module->keeps_registers)
        return;

    if (function->is_kernel)
        find_invariants(function);
    place_registers(function);
}

static void decode_one(struct function *function)
{
    if (function->is_decoded || !function->body || function->error)
        return;
    function->is_decoded = true;
    struct parser *parser = allocate(sizeof *parser);
    *parser = (struct parser){.module = function->module,
                              .unit = function->unit,
                              .function = function,
                              .cursor = function->body,
                              .line = function->body_line};
    if (!setjmp(parser->escape))
        parse_body(parser);
    function->error = parser->error;
    parser_free(parser);
}

// A kernel's static shared memory is that of every function that it reaches.
static void count_shared_bytes(struct function *kernel)
{
    struct table seen = {0};
    EACH (function, &kernel->reached) {
        EACH (instruction, &(*function)->instructions) {
            const struct variable *variable = instruction->variable;
            if (!variable || variable->space != SHARED || !variable->bytes || table_get(&seen, variable->name))
                continue;

            table_put(&seen, variable->name, kernel);
            kernel->shared_bytes = round_up(kernel->shared_bytes, variable->alignment) + variable->bytes;
        }
    }
    table_free(&seen);
}

static void reach(struct function *root, struct function *function)
{
    EACH (known, &root->reached)
        if (*known == function)
            return;

    decode_one(function);
    if (function->body && !function->error)
        PUSH(&root->reached, function);
}

bool function_decode(struct function *function)
{
    if (function->reached.count || function->error)
        return !function->error;

    reach(function, function);
    for (size_t i = 0; i < function->reached.count; i++)
        EACH (instruction, &function->reached.items[i]->instructions)
            if (instruction->call && instruction->call->callee)
                reach(function, instruction->call->callee);

    if (function->is_kernel && !function->error) {
        count_shared_bytes(function);
        read_machine_code(function);
    }
    return !function->error;
}
