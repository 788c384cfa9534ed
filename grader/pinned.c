// Judges of how data crosses the link between the host and the device.
#include "lab/stencil.h"

#include "grader.h"

enum { SMALL_COPY_BYTES = 64 << 10 };

void judge_pinned(struct verdict *verdict, const struct check *check, struct trial *trial)
{
    struct operations operations = operations_in(trial, check->region);
    const struct card *card = trial->record->card;
    // Added up by line, since many small copies are as slow as one large one.
    LIST(struct culprit {
        struct operation *first;
        double bytes;
    })
    culprits = {0};
    EACH (each, &operations) {
        struct operation *operation = *each;
        bool pins = operation->kind == ALLOCATION && (operation->memory == PINNED || operation->memory == REGISTERED);
        if (!pins && (operation->kind != COPY || operation->memory != PAGEABLE))
            continue;
        struct culprit *culprit = NULL;
        EACH (known, &culprits)
            if (known->first->site == operation->site)
                culprit = known;
        if (!culprit)
            *(culprit = APPEND(&culprits)) = (struct culprit){operation};
        culprit->bytes += (double)operation->bytes;
    }
    EACH (culprit, &culprits) {
        const struct operation *first = culprit->first;
        if (culprit->bytes < SMALL_COPY_BYTES)
            continue;
        struct words size = size_words(culprit->bytes);
        if (first->kind == ALLOCATION)
            fail_check(verdict, site_location(first->site),
                       "%s pins %s inside %s. That takes %s (modelled), more than it saves: pin once, in setup.",
                       first->name, size.text, check->region, time_words(first->task.call_us).text);
        else if (first->direction == HOST_TO_HOST)
            fail_check(verdict, site_location(first->site),
                       "%s was copied between host buffers. Use the pinned ones directly.", size.text);
        else
            fail_check(verdict, site_location(first->site),
                       "%s went %s pageable memory. The driver stages such copies: %.1f GB/s of %.1f.", size.text,
                       first->direction == TO_DEVICE ? "to the device from" : "from the device to", card->pageable_gbs,
                       first->direction == TO_DEVICE ? card->to_device_gbs : card->to_host_gbs);
    }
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
