// A program's device code: its modules, their variables, and the handles of their kernels.
#include "internal.h"

static struct module *find_module(struct device *device, uint64_t handle)
{
    return handle - 1 < device->modules.count ? device->modules.items[handle - 1] : NULL;
}

cudaError_t do_load_module(struct device *device, const struct request *request)
{
    struct module *module = find_module(device, request->handle);
    if (module && request->handle <= device->linked_modules)
        return cudaErrorInvalidValue;
    if (!module)
        PUSH(&device->modules, module = arena_allocate(&device->arena, sizeof *module));
    module->keeps_registers = device->options.debugger;

    const struct card *card = &device->model.card;
    if (request->which == PTX_TEXT)
        module_add_ptx(module, (const char *)device->payload, request->payload_bytes);
    else
        module_add_fatbin(module, device->payload, request->payload_bytes, card_architecture(card));
    if (module->error)
        refuse(device, "%s", module->error);
    device->reply.values[0] = find_module(device, request->handle) ? request->handle : device->modules.count;
    return cudaSuccess;
}

static struct region *place(struct device *device, struct variable *variable, uint64_t host_address)
{
    if (variable->bytes > free_bytes(device)) {
        refuse(device, "device variables of more than %s", size_words((double)device->options.memory_limit_bytes).text);
        return NULL;
    }

    struct allocation *allocation =
        new_allocation(device, host_address ? MANAGED : DEVICE_VARIABLE, host_address, variable->bytes);
    allocation->is_filled = true; // C starts a static variable at zero

    struct region *region = &allocation->region;
    region->variable = variable;
    region->space = variable->space;
    variable->address = region->address;
    if (variable->initial && host_address)
        store_rows(device, (struct rows){host_address}, (struct extent){variable->initial_bytes, 1, 1},
                   variable->initial);
    else if (variable->initial)
        memcpy(region->data, variable->initial, variable->initial_bytes);
    return region;
}

static void relocate(struct device *device, struct module *module, const struct variable *variable)
{
    const struct allocation *home = allocation_at(device, variable->address);
    EACH (relocation, &variable->relocations) {
        const struct symbol *symbol = module_find(module, variable->unit, relocation->name);
        uint64_t value = ((symbol ? symbol_address(module, symbol) : 0) + relocation->addend) >> relocation->shift;
        if (home && home->region.data)
            memcpy(home->region.data + relocation->offset, &value, relocation->bytes);
    }
}

// Instructions hold addresses, so all variables get theirs before any kernel is decoded.
void link_modules(struct device *device)
{
    for (; device->linked_modules < device->modules.count; device->linked_modules++) {
        struct module *module = device->modules.items[device->linked_modules];
        EACH (variable, &module->variables)
            if (!(*variable)->address && !(*variable)->is_extern)
                place(device, *variable, 0);
        EACH (variable, &module->variables)
            relocate(device, module, *variable);
    }
}

cudaError_t do_find_variable(struct device *device, const struct request *request)
{
    const struct module *module = find_module(device, request->handle);
    const struct symbol *symbol = module ? module_find(module, -1, (const char *)device->payload) : NULL;
    struct variable *variable = symbol ? symbol->variable : NULL;
    if (!variable || variable->space == SHARED)
        return fail(device, cudaErrorInvalidSymbol, "the device code has no such variable.");
    if (request->address && !variable->address)
        place(device, variable, request->address);
    if (!request->address)
        link_modules(device);
    device->reply.values[0] = variable->address;
    device->reply.values[1] = variable->bytes;
    return cudaSuccess;
}

cudaError_t do_find_kernel(struct device *device, const struct request *request)
{
    const struct module *module = find_module(device, request->handle);
    const struct symbol *symbol = module ? module_find(module, -1, (const char *)device->payload) : NULL;
    struct function *function = symbol ? symbol->function : NULL;
    link_modules(device);
    if (!function || !function->is_kernel) {
        refuse(device, "a program with no PTX for the %s (compile with -arch=sm_75)", device->model.card.name);
        return cudaErrorNoKernelImageForDevice;
    }
    if (device->checkers.unsupported || !function_decode(function)) {
        char *name = demangle(function->name);
        refuse(device, "%s, in %s", function->error, name);
        free(name);
        return cudaErrorInvalidPtx;
    }
    remark_on_shared_arrays(device, function);

    struct parameter *parameters = arena_allocate(&device->arena, function->parameters.count * sizeof *parameters),
                     *next = parameters;
    EACH (each, &function->parameters)
        *next++ = (struct parameter){(*each)->address - PARAM_ADDRESS, (*each)->bytes};
    PUSH(&device->kernels,
         {function, DEFAULT_SHARED_LIMIT_BYTES - MIN(function->shared_bytes, DEFAULT_SHARED_LIMIT_BYTES),
          cudaSharedmemCarveoutDefault});
    device->reply = (struct reply){DONE, .payload_bytes = function->parameters.count * sizeof *parameters,
                                   .values = {device->kernels.count, function->parameter_bytes}};
    device->reply_payload = parameters;
    return cudaSuccess;
}

struct kernel *find_kernel(struct device *device, uint64_t handle)
{
    if (handle - 1 < device->kernels.count)
        return &device->kernels.items[handle - 1];
    fail(device, cudaErrorInvalidDeviceFunction, "that is not a __global__ function.");
    return NULL;
}
