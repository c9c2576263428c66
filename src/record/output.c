// A recording as text, and as a file.
#include <fenv.h>
#include <inttypes.h>

#include "record/recorder.h"
#include "util/file.h"

static void describe(const phys_recorder *recorder, char *out, size_t size) {
    if (recorder->status != PHYS_OK) {
        snprintf(out, size, "Recorded in part: %s.", recorder->fault);
        return;
    }
    snprintf(out, size,
             "Recorded with engine revision %u. At frame %u the hash was %016" PRIx64 ".",
             phys_engine_revision(), recorder->recording.frames,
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

static phys_status write_json(phys_recorder *recorder) {
    arena strings = {0};
    text *json = &recorder->json;
    bool named = recorder_name_all(recorder, &strings);
    if (named) {
        char description[2 * FAULT_SIZE];
        describe(recorder, description, sizeof description);
        scene whole = recorder->recording;
        whole.description = description;
        whole.log.hash = whole.frames > 0 ? whole.frames : 1;
        scene_write(&whole, json);
    }
    arena_free(&strings);
    if (!named || json->failed) {
        return PHYS_ERROR_MEMORY;
    }
    return json->length <= SCENE_MAX_FILE_SIZE && most_values_in(json) <= SCENE_MAX_VALUES
               ? PHYS_OK
               : PHYS_ERROR_LIMIT;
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
                 status == PHYS_ERROR_MEMORY
                     ? "out of memory"
                     : "it passes a scene's limit of 256 MiB or 30 million values");
    }
    *json = recorder->json.data;
    if (size) {
        *size = recorder->json.length;
    }
    return status == PHYS_OK ? recorder->status : status;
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
