#include "harness/trial.h"

#include <errno.h>
#include <math.h>

#include "audit/audit.h"
#include "log/writer.h"
#include "run/run.h"
#include "util/file.h"

static void PRINTF_LIKE(3, 4) fail(trial *out, outcome kind, const char *format, ...) {
    out->result = outcome_worst(out->result, kind);
    text line = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&line, format, arguments);
    va_end(arguments);
    text_add_printable(&out->message, text_string(&line), "");
    text_add_char(&out->message, '\n');
    text_free(&line);
}

void trial_carry_options(parcel *load, const trial_options *options) {
    parcel_reading(load, &options->reading);
    parcel_engine(load, &options->engine);
    parcel_string(load, &options->report);
}

void trial_take_faults(trial *out, diagnostics *faults) {
    text_add(&out->message, text_string(&faults->lines));
    if (faults->count > DIAGNOSTICS_MAX) {
        text_format(&out->message, "and %zu more\n", faults->count - DIAGNOSTICS_MAX);
    }
    diagnostics_free(faults);
}

// ---- Files

void trial_write(trial *done, const char *path, output_kind kind, const text *content) {
    const char *victim = protect_victim(path, kind);
    if (victim) {
        fail(done, OUTCOME_BAD_INPUT, "writing %s would destroy %s", path, victim);
        return;
    }
    int error = file_make_parents(path);
    if (!error) {
        error = file_write(path, content->data, content->length);
    }
    if (error) {
        fail(done, OUTCOME_SYSTEM, "cannot write %s: %s", path, strerror(error));
    }
}

void trial_remove(trial *done, const char *path) {
    int error = platform_remove(path);
    if (error) {
        fail(done, OUTCOME_SYSTEM, "cannot remove %s: %s", path, strerror(error));
    }
}

void trial_report(trial *done, const suite_scene *subject, const trial_options *options,
                  const char *suffix, const text *content) {
    text path = {0}, marked = {0};
    text_format(&path, "%s/%s%s", options->report, subject->stem, suffix);
    text_add_bytes(&marked, content->data, content->length);
    text_add(&marked,
             strcmp(suffix, ".html") == 0 ? "<!-- " REPORT_MARK " -->\n" : "\n# " REPORT_MARK "\n");
    if (path.failed || marked.failed) {
        fail(done, OUTCOME_SYSTEM, "out of memory");
    } else {
        trial_write(done, path.data, OUTPUT_REPORT, &marked);
    }
    text_free(&path);
    text_free(&marked);
}

void trial_clear_report(const suite_scene *subject, const trial_options *options) {
    static const char *const suffixes[] = {".actual.log", ".diff", ".html"};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        text path = {0};
        text_format(&path, "%s/%s%s", options->report, subject->stem, suffixes[i]);
        if (!path.failed && protect_is_report(path.data) &&
            !protect_victim(path.data, OUTPUT_REPORT)) {
            platform_remove(path.data);
        }
        text_free(&path);
    }
}

// ---- The golden

static bool same_but_for_line_ends(const text *golden, const text *log) {
    size_t at = 0;
    for (size_t i = 0; i < golden->length; i++) {
        if (golden->data[i] == '\r' && golden->data[i + 1] == '\n') {
            continue;
        }
        if (at == log->length || golden->data[i] != log->data[at++]) {
            return false;
        }
    }
    return at == log->length;
}

// Takes over `golden`. One that cannot be read as a log is a mismatch like any other.
static void explain_mismatch(trial *out, const char *path, text *golden, double tolerance) {
    diagnostics faults = {0};
    log_reader before, after;
    log_diff difference = {0};
    text actual = {0};
    text_add_bytes(&actual, out->log.data, out->log.length);
    outcome result = log_reader_adopt(&before, path, golden, &faults);
    result = outcome_worst(result, log_reader_adopt(&after, "actual", &actual, &faults));
    if (result == OUTCOME_OK) {
        result = log_diff_logs(&difference, &before, &after, tolerance);
    }
    if (result == OUTCOME_FAILED) {
        out->change = difference.change;
        text_format(&out->message, "the log differs from its golden; %s",
                    text_string(&difference.explanation));
    }
    trial_take_faults(out, &faults);
    if (result == OUTCOME_BAD_INPUT) {
        fail(out, OUTCOME_FAILED,
             "the golden cannot be compared; \"check --update\" writes it anew%s",
             protect_is_updatable(path) ? "" : " once you have moved this file away");
    } else {
        out->result = outcome_worst(out->result, result);
    }
    text_free(&difference.explanation);
    log_reader_close(&before);
    log_reader_close(&after);
}

// A golden that the scene's own tolerance accepts is left as it is. Takes over `golden`.
static void consider_update(trial *out, const char *path, text *golden, double tolerance) {
    trial compared = {.log = out->log};
    explain_mismatch(&compared, path, golden, tolerance);
    out->change = compared.change;
    out->kind = tolerance > 0 && compared.result == OUTCOME_OK ? TRIAL_CHECKED : TRIAL_NEW_GOLDEN;
    text_free(&compared.message);
}

// The golden of a.json on the engine b has the name of that of a.b.json on ours.
static bool is_another_engines(const char *path, const trial_options *options) {
    text other = {0};
    bool foreign = suite_golden_engine(path, &other);
    bool clash = options->engine ? !foreign && protect_may_be_golden(path) : foreign;
    text_free(&other);
    return clash;
}

static void do_without_golden(trial *out, const char *path, const trial_options *options) {
    if (!protect_may_be_golden(path)) {
        return;
    }
    if (options->update) {
        out->kind = TRIAL_NO_GOLDEN;
    } else {
        fail(out, OUTCOME_FAILED,
             "the scene wants no golden, so %s is never compared; \"check --update\" removes it",
             path);
    }
}

static void compare_with_golden(trial *out, const char *path, scene_golden policy,
                                const trial_options *options) {
    text golden = {0};
    int error = file_read(path, LOG_MAX_SIZE, &golden);
    bool is_run_output = error == 0 && protect_is_run_output(path);
    if (error == 0 && same_but_for_line_ends(&golden, &out->log)) {
        ; // The usual case needs no parsing, and an update leaves the file as it is.
    } else if (options->update && error == 0 && !is_run_output) {
        consider_update(out, path, &golden, policy.tolerance);
    } else if (options->update) {
        out->kind = TRIAL_NEW_GOLDEN;
    } else if (is_run_output) {
        fail(out, OUTCOME_FAILED,
             "%s is the output of \"run\", not a golden; \"check --update\" writes one over it",
             path);
    } else if (error == 0) {
        explain_mismatch(out, path, &golden, fmax(policy.tolerance, options->tolerance));
    } else if (error == ENOENT) {
        fail(out, OUTCOME_FAILED, "the golden %s is missing; \"check --update\" writes it", path);
    } else if (error == EFBIG) {
        fail(out, OUTCOME_BAD_INPUT, "%s: larger than the limit of 256 MiB", path);
    } else {
        fail(out, OUTCOME_SYSTEM, "cannot read %s: %s", path, strerror(error));
    }
    text_free(&golden);
}

// ---- Expectations

void trial_judge(trial *out, const scene *loaded, const char *path, const verdict *verdicts) {
    char room[SCENE_LABEL_SIZE];
    diagnostics faults = {0};
    size_t failed = 0;
    for (size_t i = 0; i < loaded->expect.count; i++) {
        const scene_expect *entry = &loaded->expect.items[i];
        bool fails = verdict_failed(&verdicts[i]);
        failed += fails;
        if (fails && !entry->known_failure && !loaded->known_failure) {
            verdict_report(&verdicts[i], loaded, i, path, &faults);
        } else if (entry->known_failure && verdicts[i].kind == VERDICT_HOLDS) {
            diagnostics_add(&faults, OUTCOME_FAILED, path, entry->at,
                            "%s holds now, so remove its known_failure: %s",
                            scene_expect_label(loaded, i, room), entry->known_failure);
        }
    }
    out->result = outcome_worst(out->result, faults.worst);
    trial_take_faults(out, &faults);
    if (loaded->known_failure && failed == 0) {
        fail(out, OUTCOME_FAILED, "every expectation holds now, so remove its known_failure: %s",
             loaded->known_failure);
    } else if (loaded->known_failure) {
        fail(out, OUTCOME_OK, "%s", loaded->known_failure);
    }
    for (size_t i = 0; i < loaded->expect.count; i++) {
        const char *reason = loaded->expect.items[i].known_failure;
        if (reason && verdict_failed(&verdicts[i])) {
            fail(out, OUTCOME_OK, "%s is known to fail: %s", scene_expect_label(loaded, i, room),
                 reason);
        }
    }
    out->kind = failed > 0 && out->result == OUTCOME_OK ? TRIAL_KNOWN_FAILURE : TRIAL_CHECKED;
}

static void judge_run(trial *out, const runner *run, const scene *loaded, const char *path) {
    verdict *verdicts = calloc(loaded->expect.count + 1, sizeof *verdicts);
    if (!verdicts) {
        fail(out, OUTCOME_SYSTEM, "out of memory");
        return;
    }
    for (size_t i = 0; i < loaded->expect.count; i++) {
        verdicts[i] = run_verdict(run, i);
    }
    trial_judge(out, loaded, path, verdicts);
    free(verdicts);
}

static bool has_known_failure(const scene *loaded) {
    bool found = loaded->known_failure != NULL;
    for (size_t i = 0; i < loaded->expect.count; i++) {
        found |= loaded->expect.items[i].known_failure != NULL;
    }
    return found;
}

// ---- The run

// Fills the log and judges the expectations. False if the run did not reach its end.
static bool play(trial *out, const scene *loaded, const char *path, const trial_options *options,
                 diagnostics *faults) {
    run_options settings = run_options_default(loaded, path);
    settings.engine = options->engine;
    settings.threads = options->threads;
    settings.simd = options->simd;
    log_writer writer = {.format = LOG_TEXT, .decimals = (int)loaded->log.decimals};
    writer.engine = engine_foreign_name(options->engine);
    log_write_header(&writer, phys_engine_revision(), path);

    runner *run;
    out->result = run_open(&run, loaded, &settings, faults);
    if (out->result == OUTCOME_OK) {
        run_add_sink(run, (run_sink){run_log_types(&settings.log), log_write, &writer});
    }
    auditor *audit = NULL;
    if (out->result == OUTCOME_OK && options->paranoid) {
        out->result = audit_open(&audit, run, path, faults);
    }
    while (out->result == OUTCOME_OK && !run_is_over(run) && !writer.error) {
        out->result = audit ? audit_advance(audit) : run_advance(run);
    }
    audit_close(audit);
    if (writer.error == EFBIG) {
        fail(out, OUTCOME_SYSTEM, "stopped at frame %u: the log passed the limit of 256 MiB",
             run_frame(run));
    } else if (writer.error) {
        fail(out, OUTCOME_SYSTEM, "out of memory");
    }

    trial_take_faults(out, faults);
    bool completed = out->result == OUTCOME_OK;
    if (completed) {
        judge_run(out, run, loaded, path);
    }
    run_close(run);
    out->log = writer.lines;
    return completed;
}

static void judge(trial *out, const scene *loaded, const suite_scene *subject,
                  const trial_options *options) {
    diagnostics faults = {0};
    // A golden of a result that is known to be wrong is worth nothing.
    if (!play(out, loaded, subject->path, options, &faults) || has_known_failure(loaded)) {
        return;
    }
    if (is_another_engines(subject->golden, options)) {
        fail(out, OUTCOME_BAD_INPUT, "%s is another engine's golden; rename one of the two scenes",
             subject->golden);
    } else if (subject->overridden) {
        if (options->update) {
            fail(out, OUTCOME_BAD_INPUT, "no golden is written for a value that only --set gives");
        } else if (loaded->expect.count == 0 && !options->paranoid) {
            fail(out, OUTCOME_BAD_INPUT,
                 "nothing was checked: the scene has no expectation, and a value that only --set "
                 "gives has no golden");
        }
    } else if (out->result != OUTCOME_OK && options->update) {
        if (!loaded->golden.none) {
            fail(out, OUTCOME_FAILED, "%s was not written, since an expectation fails",
                 subject->golden);
        }
    } else if (loaded->golden.none) {
        do_without_golden(out, subject->golden, options);
    } else {
        compare_with_golden(out, subject->golden, loaded->golden, options);
    }
}

void trial_run(trial *out, const suite_scene *subject, const trial_options *options) {
    diagnostics faults = {0};
    scene loaded;
    out->result = scene_read(&loaded, subject->path, &options->reading, &faults);
    if (out->result == OUTCOME_OK) {
        scene_drop_sources(&loaded);
        judge(out, &loaded, subject, options);
        if (outcome_is_failure(out->result) && options->report) {
            trial_report(out, subject, options, ".actual.log", &out->log);
        }
        scene_free(&loaded);
    }
    trial_take_faults(out, &faults); // Warnings come last, since the first line names the failure.
}

void trial_free(trial *done) {
    text_free(&done->message);
    text_free(&done->log);
}
