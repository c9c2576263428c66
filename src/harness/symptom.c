#include "harness/symptom.h"

#include <ctype.h>

#include "audit/audit.h"
#include "harness/dispute.h"
#include "harness/relation.h"
#include "harness/user_test.h"
#include "util/string_map.h"

symptom symptom_make(symptom_kind kind, uint32_t which, uint32_t frame, const char *format, ...) {
    symptom made = {.kind = kind, .which = which, .frame = frame};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(made.message, sizeof made.message, format, arguments);
    va_end(arguments);
    made.message[strcspn(made.message, "\n")] = '\0';
    return made;
}

// Numbers are left out, since they change as a scene shrinks.
static uint32_t digest_of(const char *line) {
    uint64_t digest = 0;
    for (; *line != '\0' && *line != '\n'; line++) {
        digest = isdigit((unsigned char)*line) ? digest : hash_bytes(digest, line, 1);
    }
    return (uint32_t)digest;
}

// The first fault, without its file and place.
static const char *first_fault(const diagnostics *faults) {
    const char *lines = text_string(&faults->lines), *rest = strstr(lines, ": ");
    return rest ? rest + 2 : lines;
}

symptom symptom_of_stop(const diagnostics *faults, uint32_t frame) {
    const char *cause = first_fault(faults);
    return symptom_make(faults->worst == OUTCOME_SKIPPED ? SYMPTOM_SKIPPED : SYMPTOM_STOP,
                        digest_of(cause), frame, "%s", cause);
}

// ---- Expectations

static void note_misses(symptom *found, const scene_expect *entry, const scene_check *check) {
    double furthest = 0;
    // A rotation has two spellings, so its components have no sides.
    for (uint32_t i = 0; i < check->bound_count && check->value != SCENE_VALUE_ROTATION; i++) {
        const scene_bound *bound = &check->bounds[i];
        double low = bound->min - found->actual[i], high = found->actual[i] - bound->max;
        double miss = (low > high ? low : high) - (bound->near ? entry->tolerance : 0);
        uint32_t bit = (low > high ? 1u : 2u) << (2 * i);
        found->misses |= miss > 0 ? bit : 0;
        if (miss > furthest) {
            furthest = miss;
            found->worst_miss = bit;
        }
    }
}

static void add_witness(symptom *found, const scene *subject, const engine *chosen,
                        const verdict *failure) {
    float side[3] = {0};
    for (uint32_t i = 0; i < 3 && found->value == SCENE_VALUE_POSITION; i++) {
        uint32_t miss = found->worst_miss >> (2 * i);
        side[i] = miss == 1 ? -1.0f : miss == 2 ? 1.0f : 0;
    }
    twin again;
    diagnostics faults = {0};
    text remark = {0};
    if (twin_open(&again, subject, chosen, 0, &faults) == OUTCOME_OK) {
        found->course = witness_follow(again.run, subject, &subject->expect.items[found->which],
                                       failure, (phys_vec3){side[0], side[1], side[2]}, &remark);
    }
    size_t length = strlen(found->message);
    snprintf(found->message + length, sizeof found->message - length, "%s", text_string(&remark));
    text_free(&remark);
    twin_close(&again);
    diagnostics_free(&faults);
}

static symptom judge(const runner *run, const scene *subject, const symptom_search *search) {
    for (uint32_t i = 0; i < subject->expect.count; i++) {
        const scene_expect *entry = &subject->expect.items[i];
        verdict result = run_verdict(run, i);
        if (!verdict_failed(&result)) {
            continue;
        }
        text what = {0};
        verdict_describe(&result, entry, &what);
        symptom found = symptom_make(SYMPTOM_EXPECT, i, result.frame, "%s", text_string(&what));
        text_free(&what);
        found.verdict = result.kind;
        found.value = result.value;
        memcpy(found.actual, result.actual, sizeof found.actual);
        for (uint32_t k = 0; k < entry->check_count && result.kind == VERDICT_WRONG_VALUE; k++) {
            if (entry->checks[k].value == result.value) {
                note_misses(&found, entry, &entry->checks[k]);
            }
        }
        if (search->witness) {
            add_witness(&found, subject, search->engine, &result);
        }
        return found;
    }
    return (symptom){0};
}

// ---- Playing a scene beside its twins

typedef struct examination {
    const scene *subject;
    const symptom_search *search;
    twin runs[3]; // The first is the plain one.
    size_t run_count;
    auditor *audit;
    diagnostics faults;
} examination;

static outcome begin(examination *exam) {
    uint32_t wanted = exam->search->variations;
    const uint32_t variations[] = {0, wanted & TWIN_EXACT, wanted & TWIN_ADDED};
    outcome result = OUTCOME_OK;
    for (size_t i = 0; i < COUNT_OF(variations) && result == OUTCOME_OK; i++) {
        if (i == 0 || variations[i] != 0) {
            result = twin_open(&exam->runs[exam->run_count++], exam->subject, exam->search->engine,
                               variations[i], &exam->faults);
        }
    }
    return result == OUTCOME_OK && exam->search->invariants
               ? audit_open(&exam->audit, exam->runs[0].run, "scene", &exam->faults)
               : result;
}

static symptom stopped(const examination *exam, uint32_t frame) {
    const char *cause = first_fault(&exam->faults);
    invariant broken = exam->audit ? audit_broken(exam->audit) : INVARIANT_NONE;
    return broken ? symptom_make(SYMPTOM_INVARIANT, broken, frame, "%s", cause)
                  : symptom_of_stop(&exam->faults, frame);
}

static symptom follow(examination *exam, twin *varied) {
    uint32_t frame = run_frame(exam->runs[0].run);
    text how = {0};
    if (twin_prepare(varied) != OUTCOME_OK || run_advance(varied->run) != OUTCOME_OK) {
        if (exam->faults.worst == OUTCOME_SKIPPED) {
            return symptom_of_stop(&exam->faults, frame);
        }
        text_format(&how, "a varied run fails: %s", first_fault(&exam->faults));
    } else if (!twin_differs(&exam->runs[0], varied, &how)) {
        return (symptom){0};
    }
    symptom found = symptom_make(SYMPTOM_DIFFERENCE, varied->variations, frame, "frame %u: %s",
                                 frame, text_string(&how));
    text_free(&how);
    return found;
}

static symptom play(examination *exam) {
    runner *run = exam->runs[0].run;
    symptom found = {0};
    while (found.kind == SYMPTOM_NONE && !run_is_over(run)) {
        twin_prepare(&exam->runs[0]);
        if ((exam->audit ? audit_advance(exam->audit) : run_advance(run)) != OUTCOME_OK) {
            return stopped(exam, run_frame(run));
        }
        for (size_t i = 1; i < exam->run_count && found.kind == SYMPTOM_NONE; i++) {
            found = follow(exam, &exam->runs[i]);
        }
    }
    return found.kind == SYMPTOM_NONE && exam->search->expectations
               ? judge(run, exam->subject, exam->search)
               : found;
}

static symptom relate(const scene *subject, const engine *chosen, uint32_t relations) {
    relation_failure failure;
    symptom found = {0};
    if (!relations_check(subject, chosen, relations, &failure)) {
        found = symptom_make(SYMPTOM_UNCHECKED, 0, VERDICT_NO_FRAME, "out of memory");
    } else if (failure.relation != 0) {
        found = symptom_make(SYMPTOM_DIFFERENCE, failure.relation, failure.frame, "frame %u: %s",
                             failure.frame, text_string(&failure.message));
    }
    text_free(&failure.message);
    return found;
}

static symptom examine(const scene *subject, const symptom_search *search) {
    examination exam = {.subject = subject, .search = search};
    symptom found = begin(&exam) == OUTCOME_OK ? play(&exam) : stopped(&exam, 0);
    audit_close(exam.audit);
    for (size_t i = 0; i < exam.run_count; i++) {
        twin_close(&exam.runs[i]);
    }
    diagnostics_free(&exam.faults);
    return found.kind == SYMPTOM_NONE
               ? relate(subject, search->engine, search->variations & RELATION_ALL)
               : found;
}

// Variations are tried together, since they seldom matter. When they do, one is usually to blame.
static symptom single_out(const scene *subject, const engine *chosen, const symptom *together) {
    for (uint32_t left = together->which; left != 0;) {
        symptom alone = examine(
            subject, &(symptom_search){.engine = chosen, .variations = 1u << log_take_bit(&left)});
        if (alone.kind == SYMPTOM_DIFFERENCE) {
            return alone;
        }
    }
    return *together;
}

static void examine_written(const text *written, const symptom_search *search, text *answer) {
    scene loaded;
    diagnostics faults = {0};
    outcome read = written->failed ? OUTCOME_SYSTEM
                                   : scene_parse(&loaded, "<scene>", written->data, written->length,
                                                 NULL, &faults);
    symptom found;
    if (read != OUTCOME_OK) {
        found = symptom_make(read == OUTCOME_SYSTEM ? SYMPTOM_UNCHECKED : SYMPTOM_REFUSED, 0,
                             VERDICT_NO_FRAME, "the scene is refused: %s", first_fault(&faults));
    } else {
        symptom_search fitted = *search;
        fitted.variations = twin_variations_for(search->engine, search->variations) |
                            (search->variations & RELATION_ALL);
        found = search->command  ? (symptom){0}
                : search->versus ? dispute_find(&loaded, search->engine, search->versus)
                                 : examine(&loaded, &fitted);
        if (found.kind == SYMPTOM_DIFFERENCE && (found.which & (found.which - 1)) != 0) {
            found = single_out(&loaded, search->engine, &found);
        }
        scene_free(&loaded);
    }
    diagnostics_free(&faults);
    text_add_bytes(answer, &found, sizeof found);
}

void symptom_send(const scene *subject, const symptom_search *search, text *answer) {
    text written = {0};
    scene_write(subject, &written);
    examine_written(&written, search, answer);
    text_free(&written);
}

// ---- In the parent

symptom symptom_receive(const isolate_result *child) {
    symptom found;
    if (child->ending == ISOLATE_RETURNED && child->answer.length == sizeof found) {
        memcpy(&found, child->answer.data, sizeof found);
    } else if (child->ending == ISOLATE_CRASHED) {
        const char *output = text_string(&child->output);
        const char *report = strstr(output, "runtime error: ");
        report = report ? report : strstr(output, "SUMMARY: ");
        found = symptom_make(SYMPTOM_CRASH, digest_of(child->cause), VERDICT_NO_FRAME, "%s%s%s",
                             child->cause, report ? ": " : "", report ? report : "");
    } else {
        found =
            symptom_make(child->ending == ISOLATE_TIMED_OUT ? SYMPTOM_HANG : SYMPTOM_UNCHECKED, 0,
                         VERDICT_NO_FRAME, "%s", child->cause[0] ? child->cause : "out of memory");
    }
    found.seconds = child->seconds;
    return found;
}

void symptom_carry_search(parcel *load, const symptom_search *search) {
    parcel_engine(load, &search->engine);
    PARCEL_ITEMS(load, search->versus, 1);
    if (search->versus) {
        parcel_engine(load, &search->versus->other);
    }
    parcel_string(load, &search->command);
}

typedef struct errand {
    text written;
    const symptom_search *search;
    symptom found;
} errand;

static void carry_errand(parcel *load, const void *context, size_t index) {
    (void)index;
    const errand *job = context;
    PARCEL_ITEMS(load, job->written.data, job->written.length);
    PARCEL_ITEMS(load, job->search, 1);
    symptom_carry_search(load, job->search);
}

static outcome run_errand(void *context, size_t index, text *answer) {
    (void)index;
    const errand *job = context;
    examine_written(&job->written, job->search, answer);
    return OUTCOME_OK;
}

static bool end_errand(void *context, size_t index, isolate_result *result) {
    (void)index;
    ((errand *)context)->found = symptom_receive(result);
    return true;
}

symptom symptom_find(const scene *subject, const symptom_search *search) {
    errand job = {.search = search};
    scene_write(subject, &job.written);
    isolate_run(&(isolate_plan){1, 1, search->timeout, &job, sizeof job, carry_errand, run_errand,
                                end_errand});
    text_free(&job.written);
    return search->command && job.found.kind == SYMPTOM_NONE
               ? user_test_ask(search->command, subject, search->timeout)
               : job.found;
}

symptom_search symptom_narrow(const symptom_search *search, const symptom *wanted) {
    symptom_search narrow = {
        .engine = search->engine, .versus = search->versus, .timeout = search->timeout};
    switch (wanted->kind) {
    case SYMPTOM_EXPECT:
        narrow.expectations = true;
        narrow.witness = wanted->course.meeting != WITNESS_NONE;
        return narrow;
    case SYMPTOM_INVARIANT: narrow.invariants = true; return narrow;
    case SYMPTOM_DIFFERENCE: narrow.variations = wanted->which; return narrow;
    case SYMPTOM_STOP: return narrow;
    default: return *search;
    }
}

bool symptom_same(const symptom *wanted, const symptom *found) {
    return found->kind == wanted->kind && found->which == wanted->which &&
           found->verdict == wanted->verdict && found->value == wanted->value &&
           (found->misses & wanted->worst_miss) == wanted->worst_miss &&
           witness_same_barrier(&wanted->course, &found->course);
}
