// Each engine has goldens of its own, beside ours: a.log becomes a.E.log on the engine E.
#include <ctype.h>
#include <string.h>

#include "harness/protect.h"
#include "harness/suite.h"
#include "util/file.h"

#define GOLDEN_EXTENSION ".log"

bool suite_golden_engine(const char *path, text *name) {
    if (!file_has_extension(path, GOLDEN_EXTENSION)) {
        return false;
    }
    const char *end = path + strlen(path) - strlen(GOLDEN_EXTENSION), *start = end;
    while (start > path && start[-1] != '.' && start[-1] != '/') {
        start--;
    }
    text_add_bytes(name, start, (size_t)(end - start));
    return start > path && start[-1] == '.' && islower((unsigned char)text_string(name)[0]) &&
           protect_is_log_of(path, name->data);
}

static const char *golden_on(suite *all, const char *ours, const char *engine_name) {
    text path = {0};
    text_format(&path, "%.*s.%s" GOLDEN_EXTENSION, (int)(strlen(ours) - strlen(GOLDEN_EXTENSION)),
                ours, engine_name);
    const char *kept = arena_string(&all->strings, text_string(&path));
    all->strings.failed |= path.failed;
    text_free(&path);
    return kept;
}

outcome suite_choose_engine(suite *all, const char *engine_name, diagnostics *faults) {
    for (size_t i = 0; engine_name && i < all->scenes.count; i++) {
        all->scenes.items[i].golden = golden_on(all, all->scenes.items[i].golden, engine_name);
    }
    size_t kept = 0;
    for (size_t i = 0; i < all->orphans.count; i++) {
        suite_orphan orphan = all->orphans.items[i];
        if (!engine_name && !orphan.engine) {
            all->orphans.items[kept++] = orphan;
        } else if (engine_name && orphan.engine && strcmp(orphan.engine, engine_name) == 0) {
            orphan.path = golden_on(all, orphan.path, engine_name);
            all->orphans.items[kept++] = orphan;
        }
    }
    all->orphans.count = kept;
    if (!all->strings.failed) {
        return OUTCOME_OK;
    }
    all->scenes.count = all->orphans.count = 0;
    diagnostics_add(faults, OUTCOME_SYSTEM, "physsim", (position){0}, "out of memory");
    return OUTCOME_SYSTEM;
}
