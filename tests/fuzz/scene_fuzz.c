// Any bytes are either refused with a message, or give a scene that is written as text which reads
// back to itself, also from a copy.
#include "scene/scene.h"

static void require(bool holds) {
    if (!holds) {
        abort();
    }
}

static void check_round_trip(scene *first) {
    text written = {0};
    text rewritten = {0};
    diagnostics faults = {0};
    scene copy;
    scene second;
    scene_write(first, &written);
    require(scene_copy(&copy, first));
    scene_free(first);
    outcome result = scene_reload(&second, &copy, &faults);
    if (result != OUTCOME_OK) {
        diagnostics_print(&faults, stderr);
    }
    require(result == OUTCOME_OK);
    scene_write(&second, &rewritten);
    require(strcmp(written.data, rewritten.data) == 0);
    scene_free(&copy);
    scene_free(&second);
    text_free(&written);
    text_free(&rewritten);
    diagnostics_free(&faults);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    scene loaded;
    diagnostics faults = {0};
    // The seeds of the mesh readers are what a `file` can name.
    outcome result = scene_parse(&loaded, PHYSSIM_SOURCE_DIR "/tests/fuzz/scene.json", data, size,
                                 NULL, &faults);
    require((result == OUTCOME_OK) == (faults.worst == OUTCOME_OK) && result != OUTCOME_SYSTEM);
    if (result == OUTCOME_OK) {
        check_round_trip(&loaded);
    }
    diagnostics_free(&faults);
    return 0;
}
