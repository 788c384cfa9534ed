// The judges of correctness, which every lab uses: the output, the checkers' findings, and leaks.
#include "grader.h"

enum { FINDINGS_SHOWN = 3 };

// On a GPU a timed region runs many times, so an answer that works only the first time would look very fast.
static void check_repeats(struct verdict *verdict, struct trial *trial)
{
    const struct trial *again = repeat_case(verdict->grading, trial);
    if (!again)
        return;

    if (again->problem || again->mismatch) {
        fail_check(verdict, NOWHERE, "With %s, which calls your code several times, %s", again->parameters,
                   again->problem ? again->problem : again->mismatch);
        return;
    }

    EACH (timing, &trial->state->timings) {
        struct counts once = counts_in(trial, timing->region);
        struct counts all = counts_in(again, timing->region);
        uint64_t requests_once = once.global_load_requests + once.global_store_requests;
        uint64_t requests_in_all = all.global_load_requests + all.global_store_requests;
        if (requests_in_all >= 2 * requests_once)
            continue;

        fail_check(verdict, NOWHERE,
                   "With %s, later calls do less on the GPU than the first. Compute the result on every call.",
                   again->parameters);
        return;
    }
}

void judge_values(struct verdict *verdict, const struct check *check, struct trial *trial)
{
    const char *wrong = trial->problem ? trial->problem : trial->mismatch;
    if (wrong)
        fail_check(verdict, NOWHERE, "With %s%s, %s", trial->parameters, trial->record ? "" : " on the GPU", wrong);
    else if (trial->on_gpu)
        judge_values(verdict, check, trial->on_gpu);
}

void judge_output(struct verdict *verdict, const struct check *check, struct trial *trial)
{
    judge_values(verdict, check, trial);
    if (verdict->credit >= 1 && trial->record)
        check_work(verdict, trial);
    if (verdict->credit >= 1 && trial->record)
        check_repeats(verdict, trial);
}

// Fails the check for the trial's leaks, or else for all of its other findings.
static void report_findings(struct verdict *verdict, const struct trial *trial, bool wants_leaks)
{
    size_t count = 0;
    EACH (finding, &trial->record->findings->list) {
        if (is_leak(finding) != wants_leaks)
            continue;

        count++;
        if (count > FINDINGS_SHOWN)
            continue;

        char *text = finding_text(finding);
        fail_check(verdict, NOWHERE, "%s", text);
        free(text);
    }
    if (count > FINDINGS_SHOWN)
        add_remark(verdict, "There are %zu more.", count - FINDINGS_SHOWN);

    const struct options *options = verdict->grading->options;
    bool is_students_copy = !options->is_solution && (!options->file || options->scratch);
    if (count && is_students_copy)
        add_remark(verdict, "To run this case alone: build/%s %s", verdict->grading->entry->name, trial->parameters);
}

void judge_findings(struct verdict *verdict, const struct check *check, struct trial *trial)
{
    verdict->has_seen_findings = true;
    report_findings(verdict, trial, false);
}

void judge_leaks(struct verdict *verdict, const struct check *check, struct trial *trial)
{
    report_findings(verdict, trial, true);
}

void judge_correct(struct verdict *verdict, const struct check *check, struct trial *trial)
{
    judge_findings(verdict, check, trial);
    if (verdict->credit >= 1)
        judge_output(verdict, check, trial);
}
