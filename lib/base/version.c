#include "physsim/types.h"

const char *phys_version(void) { return PHYS_VERSION; }

uint32_t phys_engine_revision(void) { return PHYS_ENGINE_REVISION; }

const char *phys_status_text(phys_status status) {
    switch (status) {
    case PHYS_OK: return "no error";
    case PHYS_ERROR_INVALID: return "a value is missing, not finite or out of range";
    case PHYS_ERROR_STALE: return "the handle names nothing that exists";
    case PHYS_ERROR_MEMORY: return "out of memory";
    case PHYS_ERROR_BUSY: return "not allowed inside a callback";
    case PHYS_ERROR_DEGENERATE: return "the shape has no volume or no area";
    case PHYS_ERROR_LIMIT: return "a limit was passed";
    case PHYS_ERROR_DIVERGED: return "a body's state is no longer finite";
    case PHYS_ERROR_CORRUPT: return "the data is damaged";
    case PHYS_ERROR_VERSION: return "the data comes from a later release";
    case PHYS_ERROR_CAPACITY: return "the buffer is too small";
    case PHYS_ERROR_OUTPUT: return "the file could not be written";
    }
    return "unknown status";
}
