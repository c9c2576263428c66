// Checking one scene: running it, judging its expectations and comparing its log with its golden.
#ifndef HARNESS_TRIAL_H
#define HARNESS_TRIAL_H

#include "engine/engine.h"
#include "harness/protect.h"
#include "harness/suite.h"
#include "log/diff.h"
#include "run/verdict.h"

typedef struct trial_options {
    scene_options reading;
    const engine *engine;
    uint32_t threads;
    phys_simd simd;
    double tolerance;
    bool update, paranoid;
    const char *report; // The folder for files about failures, or null.
} trial_options;

void trial_carry_options(parcel *load, const trial_options *options);

typedef enum trial_kind {
    TRIAL_CHECKED,       // Its outcome says how.
    TRIAL_KNOWN_FAILURE, // It fails as it says that it does.
    TRIAL_NEW_GOLDEN,    // With `update`: its expectations hold, and `log` is to be its golden.
    TRIAL_NO_GOLDEN,     // With `update`: it wants no golden, and the one that it has is to go.
} trial_kind;

// All zeros is an empty one.
typedef struct trial {
    trial_kind kind;
    outcome result;
    text message; // Whole lines. The first can stand alone.
    text log;
    log_change change; // From its golden.
} trial;

// Writes no golden. With `report`, it leaves a failed scene's log there.
void trial_run(trial *out, const suite_scene *subject, const trial_options *options);

// Sets the outcome and the message from a verdict on each of the scene's expectations.
void trial_judge(trial *out, const scene *loaded, const char *path, const verdict *verdicts);

// Moves messages to the end of the trial's.
void trial_take_faults(trial *out, diagnostics *faults);

void trial_free(trial *done);

// Writes a file of the report: the scene's stem and `suffix`, under the report's folder. A failure
// to do so is added to the trial.
void trial_report(trial *done, const suite_scene *subject, const trial_options *options,
                  const char *suffix, const text *content);

// Removes what an earlier report said about the scene.
void trial_clear_report(const suite_scene *subject, const trial_options *options);

// Writes a file atomically, and the folders above it. A failure is added to the trial.
void trial_write(trial *done, const char *path, output_kind kind, const text *content);

// Removes a golden. A failure is added to the trial.
void trial_remove(trial *done, const char *path);

#endif
