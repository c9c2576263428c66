// The pass that checks JSON's syntax and limits, which cJSON is too lenient to do.
#ifndef FORMAT_JSON_CHECK_H
#define FORMAT_JSON_CHECK_H

#include "format/json.h"

// Checks the document's source, blanks its comments and trailing commas, puts `true`, `false` and
// `null` in lower case, and lists its spans.
outcome json_check(json_document *document, const char *file, diagnostics *faults);

#endif
