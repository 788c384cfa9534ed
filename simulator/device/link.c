// The device's side of the socket. Host memory is reached only by asking the runtime for it.
#include "internal.h"

static bool is_linked(struct device *device, bool has_worked)
{
    device->is_gone |= !has_worked;
    return !device->is_gone;
}

bool send_reply(struct device *device, struct reply reply, const void *payload)
{
    return !device->is_gone && is_linked(device, write_exactly(device->socket, &reply, sizeof reply) &&
                                                     write_exactly(device->socket, payload, reply.payload_bytes));
}

static bool ask(struct device *device, struct reply reply)
{
    uint8_t answer = 0;
    return send_reply(device, reply, NULL) && is_linked(device, read_exactly(device->socket, &answer, 1)) && answer;
}

bool fetch_rows(struct device *device, struct rows rows, struct extent extent, void *packed)
{
    return ask(device, (struct reply){FETCH_ROWS, .rows = rows, .extent = extent}) &&
           is_linked(device, read_exactly(device->socket, packed, extent.width * extent.height * extent.depth));
}

bool store_rows(struct device *device, struct rows rows, struct extent extent, const void *packed)
{
    return ask(device, (struct reply){STORE_ROWS, .rows = rows, .extent = extent}) &&
           is_linked(device, write_exactly(device->socket, packed, extent.width * extent.height * extent.depth));
}

void call_back(struct device *device, uint64_t token)
{
    flush_printed(device);
    ask(device, (struct reply){CALL_BACK, .values = {token}});
    device->request_number++; // the callback may have changed host memory
}
