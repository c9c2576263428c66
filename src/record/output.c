// A recording as text, and as a file.
#include <fenv.h>
#include <inttypes.h>
#include <math.h>

#include "platform/strings.h"
#include "record/recorder.h"
#include "util/file.h"

#define FILE_LIMITS "a scene's limit of 256 MiB or 30 million values"

static void describe(const phys_recorder *recorder, char *out, size_t size) {
    const char *fault = phys_recorder_fault(recorder);
    if (fault[0]) {
        snprintf(out, size, "Recorded in part: %s.", fault);
        return;
    }
    snprintf(out, size,
             "Recorded with engine revision %u. At frame %u the hash was %016" PRIx64 ".",
             phys_engine_revision(), recorder->log.totals.frames,
             recorder->world ? phys_world_hash(recorder->world) : recorder->final_hash);
}

// Each value but the outermost follows a bracket, a brace or a comma. So may a name's letters.
static size_t most_values_in(const text *json) {
    size_t count = 1;
    for (const char *at = text_string(json); *at; at++) {
        count += *at == ',' || *at == '[' || *at == '{';
    }
    return count;
}

// Over 1 if the text is too much for a scene file.
static double fullness(const text *json) {
    return fmax((double)json->length / SCENE_MAX_FILE_SIZE,
                (double)most_values_in(json) / SCENE_MAX_VALUES);
}

// A recording that is too long for a file loses frames from its end until it fits.
static phys_status write_what_fits(phys_recorder *recorder, const journal_parts *parts) {
    for (uint32_t frames = recorder->log.totals.frames;;) {
        char description[2 * FAULT_SIZE];
        describe(recorder, description, sizeof description);
        text_truncate(&recorder->json, 0);
        if (!recorder_write_scene(recorder, parts, frames, description, &recorder->json)) {
            return PHYS_ERROR_MEMORY;
        }
        double full = fullness(&recorder->json);
        if (full <= 1 || frames == 0) {
            return full <= 1 ? PHYS_OK : PHYS_ERROR_LIMIT;
        }
        frames = (uint32_t)(0.95 * frames / full);
        snprintf(recorder->output_fault, FAULT_SIZE,
                 "the scene ends in frame %u: the rest passes " FILE_LIMITS, frames);
    }
}

static phys_status write_json(phys_recorder *recorder) {
    arena strings = {0};
    journal_parts parts = {0};
    bool named = journal_list(&recorder->log, next_member(recorder), &parts) &&
                 recorder_name_all(recorder, &parts, &strings);
    phys_status status = named ? write_what_fits(recorder, &parts) : PHYS_ERROR_MEMORY;
    arena_free(&strings);
    free(parts.items);
    return status;
}

static void forget_json(phys_recorder *recorder) {
    text_free(&recorder->json);
    recorder->json = (text){0};
}

phys_status phys_recorder_write(phys_recorder *recorder, const char **json, size_t *size) {
    if (!recorder || !json) {
        return PHYS_ERROR_INVALID;
    }
    forget_json(recorder);
    recorder->output_fault[0] = '\0';
    fenv_t host; // Another rounding, or flushing to zero, would change the digits.
    fegetenv(&host);
    fesetenv(FE_DFL_ENV);
    phys_status status = write_json(recorder);
    fesetenv(&host);
    if (status != PHYS_OK) {
        forget_json(recorder);
        snprintf(recorder->output_fault, FAULT_SIZE, "cannot write the recording: %s",
                 status == PHYS_ERROR_MEMORY ? "out of memory" : "it passes " FILE_LIMITS);
    }
    *json = recorder->json.data;
    if (size) {
        *size = recorder->json.length;
    }
    if (status != PHYS_OK) {
        return status;
    }
    return recorder->output_fault[0] ? PHYS_ERROR_LIMIT : recorder->end.status;
}

phys_status phys_recorder_save(phys_recorder *recorder, const char *path) {
    const char *json = NULL;
    size_t size = 0;
    phys_status status = path ? phys_recorder_write(recorder, &json, &size) : PHYS_ERROR_INVALID;
    if (!json) {
        return status;
    }
    int error = file_write_as_guest(path, json, size);
    forget_json(recorder);
    if (error == 0) {
        return status;
    }
    char cause[FAULT_SIZE / 4] = "";
    strerror_r(error, cause, sizeof cause);
    snprintf(recorder->output_fault, FAULT_SIZE, "cannot write %.150s: %s", path, cause);
    return PHYS_ERROR_OUTPUT;
}
