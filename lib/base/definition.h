// The one check that every *_def gets. When a definition grows, shorter ones are widened here.
#ifndef PHYS_BASE_DEFINITION_H
#define PHYS_BASE_DEFINITION_H

#include "physsim/types.h"

static inline phys_status definition_size_status(uint32_t given, size_t known) {
    return given == known ? PHYS_OK : given > known ? PHYS_ERROR_VERSION : PHYS_ERROR_INVALID;
}

#define DEFINITION_STATUS(def)                                                                     \
    ((def) ? definition_size_status((def)->size, sizeof *(def)) : PHYS_ERROR_INVALID)

#endif
