// Judges of how data crosses the link between the host and the device.
#include "lab/stencil.h"

#include "grader.h"

enum { SMALL_COPY_BYTES = 64 << 10 };

// A call in the source that pins memory or copies pageable memory. Its bytes are added up over all the times that it
// runs, since many small copies are as slow as one large one.
struct culprit {
    const struct operation *first;
    double bytes;
};

struct culprits {
    struct culprit *items;
    size_t count, capacity;
};

static void add_to_culprits(struct culprits *culprits, const struct operation *operation)
{
    EACH (known, culprits) {
        if (known->first->site == operation->site) {
            known->bytes += (double)operation->bytes;
            return;
        }
    }
    PUSH(culprits, {.first = operation, .bytes = (double)operation->bytes});
}

static void report_culprit(struct verdict *verdict, const struct culprit *culprit, const char *region,
                           const struct card *card)
{
    const struct operation *first = culprit->first;
    struct location location = site_location(first->site);
    struct words size = size_words(culprit->bytes);

    if (first->kind == ALLOCATION) {
        fail_check(verdict, location,
                   "%s pins %s inside %s. That takes %s (modelled), more than it saves: pin once, in setup.",
                   first->name, size.text, region, time_words(first->task.call_us).text);
    } else if (first->direction == HOST_TO_HOST) {
        fail_check(verdict, location, "%s was copied between host buffers. Use the pinned ones directly.", size.text);
    } else {
        bool is_upload = first->direction == TO_DEVICE;
        const char *route = is_upload ? "to the device from" : "from the device to";
        double pinned_gbs = is_upload ? card->to_device_gbs : card->to_host_gbs;
        fail_check(verdict, location, "%s went %s pageable memory. The driver stages such copies: %.1f GB/s of %.1f.",
                   size.text, route, card->pageable_gbs, pinned_gbs);
    }
}

void judge_pinned(struct verdict *verdict, const struct check *check, struct trial *trial)
{
    struct culprits culprits = {0};
    struct operations operations = operations_in(trial, check->region);
    EACH (each, &operations) {
        const struct operation *operation = *each;
        bool pins = operation->kind == ALLOCATION && (operation->memory == PINNED || operation->memory == REGISTERED);
        bool copies_pageable = operation->kind == COPY && operation->memory == PAGEABLE;
        if (pins || copies_pageable)
            add_to_culprits(&culprits, operation);
    }

    EACH (culprit, &culprits)
        if (culprit->bytes >= SMALL_COPY_BYTES)
            report_culprit(verdict, culprit, check->region, trial->record->card);
    CLEAR(&culprits);
}

// The bytes that went one way between the device and pinned memory: by copies, or by kernels that use it directly.
static double pinned_bytes(const struct trial *trial, const char *region, enum direction direction)
{
    double bytes = 0;
    struct operations operations = operations_in(trial, region);
    EACH (each, &operations) {
        const struct operation *operation = *each;
        if (operation->kind == COPY && operation->direction == direction && operation->memory != PAGEABLE)
            bytes += (double)operation->bytes;

        if (!operation->profile)
            continue;
        uint64_t moved = direction == TO_DEVICE ? operation->uploaded_bytes : operation->downloaded_bytes;
        bytes += (double)MIN(moved, operation->profile->counts.host_bytes);
    }
    return bytes;
}

// Host time is not modelled, so staging through another buffer would look free. The data must travel between the device
// and the very buffers that the test harness fills and reads. Each of the two earns half of the credit.
void judge_pinned_buffers(struct verdict *verdict, const struct check *check, struct trial *trial)
{
    static const char *const names[] = {"in", "out"};
    static const enum direction directions[] = {TO_DEVICE, TO_HOST};
    const int *is_pinned = output_of(trial, "pinned", 2 * sizeof(int));
    double needed_bytes = 0.95 * (double)(parameter(trial, "n") - 2 * RADIUS) * sizeof(float);

    judge_pinned(verdict, check, trial);
    bool has_been_explained = verdict->credit < 1;

    int good_buffers = 0;
    for (int i = 0; i < 2; i++) {
        bool is_buffer_pinned = is_pinned && is_pinned[i];
        if (is_buffer_pinned && pinned_bytes(trial, check->region, directions[i]) >= needed_bytes)
            good_buffers++;
        else if (!has_been_explained)
            fail_check(verdict, NOWHERE,
                       "The buffer `%s` that setup returned is %s. Going through another buffer costs a copy on the "
                       "host, and managed memory moves a page at a time. Pin this buffer, and give it to cudaMemcpy.",
                       names[i], is_buffer_pinned ? "not the one that is copied" : "not pinned");
    }
    if (good_buffers == 1)
        verdict->credit = 0.5;
}
