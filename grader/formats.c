// The report for programs: the kit's JSON, TAP version 13, and Gradescope's results.json.
#include "grader.h"

const char *const status_names[] = {"graded", "compile_error", "unsupported", "error"};
const char *const check_status_names[] = {"passed", "failed", "skipped"};

static void write_field(FILE *out, const char *name, const char *text)
{
    fprintf(out, ", \"%s\": ", name);
    write_json_string(out, text ? text : "");
}

static void write_times(FILE *out, const struct trial *trial, bool is_yardstick, const char **separator)
{
    if (!trial || trial->problem)
        return;
    EACH (timing, &trial->state->timings) {
        fprintf(out, "%s\n    {\"time_us\": %.3f, \"yardstick\": %s", *separator, time_in(trial, timing->region),
                is_yardstick ? "true" : "false");
        write_field(out, "timing", trial->record ? "modelled" : "measured");
        write_field(out, "case", trial->parameters);
        write_field(out, "region", timing->region);
        fputc('}', out);
        *separator = ",";
    }
    write_times(out, trial->yardsticks, true, separator);
    write_times(out, trial->on_gpu, false, separator);
    write_times(out, trial->state->unscored, false, separator);
}

static void print_json(FILE *out, const struct grading *grading)
{
    fprintf(out, "{\n  \"version\": 1, \"lab\": \"%s\", \"status\": \"%s\", ", grading->entry->name,
            status_names[grading->status]);
    if (grading->status > COMPILE_ERROR)
        fputs("\"score\": null", out);
    else
        fprintf(out, "\"score\": %d", grading->score);
    fprintf(out, ", \"max_score\": %d,\n  \"device\": {\"kind\": \"%s\"", grading->max_score,
            grading->is_measured ? "gpu" : "sim");
    write_field(out, "name", device_name(grading));
    fprintf(out, "}, \"timing\": \"%s\", \"toolkit\": \"" TOOLKIT "\", \"seed\": %lu",
            grading->is_measured ? "measured" : "modelled", grading->options->seed);
    write_field(out, "rubric", grading->entry->rubric_version);
    write_field(out, "message", grading->message);
    fputs(",\n  \"checks\": [", out);
    EACH (result, &grading->results) {
        fprintf(out, "%s\n    {\"id\": \"%s\", \"status\": \"%s\", \"score\": %d, \"max_score\": %d",
                result == grading->results.items ? "" : ",", result->check->id, check_status_names[result->status],
                result->score, result->check->points);
        if (result->verdict.speed > 0)
            fprintf(out, ", \"speed\": %.4f, \"target\": %g", result->verdict.speed, result->check->target);
        if (result->verdict.tier)
            write_field(out, "tier", result->verdict.tier);
        write_field(out, "title", result->check->title);
        write_field(out, "figure", result->verdict.figure);
        write_field(out, "message", result->verdict.message);
        fputc('}', out);
    }
    fputs("],\n  \"times\": [", out);
    const char *separator = "";
    const struct lab *lab = grading->entry->lab;
    for (size_t i = 0; grading->trials && i < lab->case_count; i++)
        if (lab->cases[i].on_gpu)
            write_times(out, grading->trials[i], false, &separator);
    fputs("]\n}\n", out);
}

static void print_tap(FILE *out, const struct grading *grading)
{
    fputs("TAP version 13\n", out);
    if (grading->status > COMPILE_ERROR) {
        fputs("Bail out! ", out);
        write_json_string(out, grading->message);
        fputc('\n', out);
        return;
    }
    fprintf(out, "1..%zu\n", grading->results.count);
    EACH (result, &grading->results) {
        // A skipped check has earned nothing, so it is not TAP's kind of skip, which passes.
        fprintf(out, "%s %td - %s: %s\n  ---\n  status: %s\n  score: %d\n  max_score: %d\n  message: ",
                result->status == PASSED ? "ok" : "not ok", result - grading->results.items + 1, result->check->id,
                result->check->title, check_status_names[result->status], result->score, result->check->points);
        write_json_string(out, result->verdict.message ? result->verdict.message : "");
        fputs("\n  ...\n", out);
    }
    fprintf(out, "# %d/%d on the %s, times are %s, rubric %s\n", grading->score, grading->max_score,
            device_name(grading), grading->is_measured ? "measured" : "modelled", grading->entry->rubric_version);
}

// Gradescope shows results with no score as an autograder error, which is how a run with no mark gets attention.
static void print_gradescope(FILE *out, const struct grading *grading)
{
    char *summary =
        grading->status > COMPILE_ERROR
            ? grading->message
            : format("Marked on the %s%s with CUDA " TOOLKIT ", rubric %s and seed %lu. Times are %s.",
                     grading->is_measured ? "" : "simulated ", device_name(grading), grading->entry->rubric_version,
                     grading->options->seed, grading->is_measured ? "measured" : "modelled");
    fputs("{\"output_format\": \"text\", \"test_output_format\": \"text\", \"stdout_visibility\": \"hidden\"", out);
    write_field(out, "output", summary);
    if (grading->status <= COMPILE_ERROR) {
        fprintf(out, ", \"score\": %d, \"tests\": [", grading->score);
        EACH (result, &grading->results) {
            fprintf(out, "%s\n  {\"score\": %d, \"max_score\": %d, \"status\": \"%s\"",
                    result == grading->results.items ? "" : ",", result->score, result->check->points,
                    result->status == PASSED ? "passed" : "failed");
            write_field(out, "name", result->check->title);
            write_field(out, "output", result->verdict.message ? result->verdict.message : result->verdict.figure);
            fputc('}', out);
        }
        fputc(']', out);
    }
    fputs("}\n", out);
}

void print_report(FILE *out, const struct grading *grading, enum format format)
{
    static void (*const printers[FORMAT_COUNT])(FILE *, const struct grading *) = {print_text, print_json, print_tap,
                                                                                   print_gradescope};
    printers[format](out, grading);
}

void write_result(FILE *out, const struct grading *grading)
{
    fprintf(out, RESULT_MARK "%s %d\n", status_names[grading->status], grading->score);
    EACH (result, &grading->results)
        fprintf(out, "%s %d %.3f\n", check_status_names[result->status], result->score, result->verdict.modelled_us);

    fputc('\f', out);
    print_text(out, grading);

    fputc('\f', out);
    print_report(out, grading, grading->options->format);

    size_t bytes = 0;
    char *source = read_file(grading->options->file, SOURCE_LIMIT_BYTES, &bytes);
    fputc('\f', out);
    write_questions(out, grading, source ? hash_bytes(source, bytes) >> 8 : 0);
    free(source);
}
