// The timeline in the Trace Event Format, which Perfetto and chrome://tracing open. Each stream is a thread.
#include "cli.h"

#include <errno.h>

enum { HOST_PROCESS = 1, DEVICE_PROCESS = 2 };

const char *work_name(const struct operation *operation)
{
    static const char *const copies[] = {"copy on host", "copy to device", "copy to host", "copy on device"};
    if (operation->kind == COPY)
        return copies[operation->direction];
    return operation->kind == FILL ? "fill" : operation->profile ? operation->profile->name : NULL;
}

static void start_slice(FILE *out, const char *name, const char *category, int process, int thread, double start_us,
                        double end_us)
{
    fputs(",\n{\"ph\": \"X\", \"name\": ", out);
    write_json_string(out, name);
    fprintf(out, ", \"cat\": \"%s\", \"pid\": %d, \"tid\": %d, \"ts\": %.3f, \"dur\": %.3f", category, process, thread,
            start_us, end_us - start_us);
}

void write_trace(const char *path, const struct record *record)
{
    FILE *out = fopen(path, "w");
    if (!out)
        die("simgpu: %s: %s", path, strerror(errno));
    const char *naming = "{\"ph\": \"M\", \"pid\": %d, \"tid\": %d, \"name\": \"%s_name\", \"args\": {\"name\": \"";
    fputs("{\"traceEvents\": [\n", out);
    fprintf(out, naming, HOST_PROCESS, 0, "process");
    fputs("host (modelled)\"}},\n", out);
    fprintf(out, naming, DEVICE_PROCESS, 0, "process");
    fprintf(out, "simulated %s (modelled)\"}}", record->card->name);
    int named_streams = 0;
    EACH (each, &record->operations) {
        const struct operation *operation = *each;
        const struct task *task = &operation->task;
        if (operation->kind == RANGE) {
            start_slice(out, operation->name, "range", HOST_PROCESS, 1, task->called_us,
                        (operation->range_end ? operation->range_end : *LAST(&record->operations))->task.called_us);
            fputc('}', out);
        } else if (task->call_us > 0 && *operation->name) {
            start_slice(out, operation->name, "call", HOST_PROCESS, 2, task->called_us,
                        task->holds_host ? task->end_us : task->called_us + task->call_us);
            fputc('}', out);
        }
        if (!work_name(operation))
            continue;
        for (; named_streams <= operation->stream; named_streams++) {
            fputs(",\n", out);
            fprintf(out, naming, DEVICE_PROCESS, named_streams + 1, "thread");
            fprintf(out, named_streams ? "stream %d\"}}" : "default stream\"}}", named_streams);
        }
        start_slice(out, work_name(operation), operation->profile ? "kernel" : "copy", DEVICE_PROCESS,
                    operation->stream + 1, task->start_us, task->end_us);
        if (operation->profile)
            fprintf(out, ", \"args\": {\"bound\": \"%s\"}}", bound_names[operation->profile->bound]);
        else
            fprintf(out, ", \"args\": {\"bytes\": %lu, \"pageable\": %s}}", operation->bytes,
                    operation->memory == PAGEABLE ? "true" : "false");
    }
    fputs("\n]}\n", out);
    if (fclose(out) != 0)
        die("simgpu: %s: %s", path, strerror(errno));
}
