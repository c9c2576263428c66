// Any bytes are either refused with a message, or give a scene that the reader accepts.
#include "import/import.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    text content = {0};
    text_add_bytes(&content, data, size);
    scene_conversion made = {0};
    outcome result = import_gltf(&(import_request){.path = "model.gltf"}, &content, &made);
    if (result != OUTCOME_OK && (made.faults.count == 0 || made.scene.length > 0)) {
        diagnostics_print(&made.faults, stderr);
        abort();
    }
    scene_conversion_free(&made);
    text_free(&content);
    return 0;
}
