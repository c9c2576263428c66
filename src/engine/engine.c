// Finding an engine by its name or path, loading it, and checking what it says of itself.
#include "engine/engine.h"

#include "engine/library.h"
#include "engine/pipe.h"
#include "platform/system.h"
#include "util/file.h"

enum { MAX_NAME = 31 };

static bool is_name(const char *word) {
    size_t length = strlen(word);
    return length > 0 && length <= MAX_NAME && word[0] >= 'a' && word[0] <= 'z' &&
           strspn(word, "abcdefghijklmnopqrstuvwxyz0123456789-_") == length;
}

// ---- Finding

// The working directory is not among them, so that no folder of scenes can supply an engine.
static void list_folders(text *out) {
    const char *chosen = platform_variable("PHYSSIM_ENGINE_PATH");
    char *own = platform_own_folder();
    text_add(out, chosen ? chosen : "");
    if (own) {
        text_format(out, "%s%s/engines" PLATFORM_PATH_MARK "%s/" ENGINE_INSTALL_FOLDER,
                    out->length > 0 ? PLATFORM_PATH_MARK : "", own, own);
    }
    free(own);
}

static bool find_in(const char *folder, size_t length, const char *name, text *path) {
    static const char *const suffixes[] = {PLATFORM_LIBRARY_SUFFIX, PLATFORM_PROGRAM_SUFFIX};
    for (size_t i = 0; length > 0 && i < COUNT_OF(suffixes); i++) {
        text_truncate(path, 0);
        text_format(path, "%.*s/%s%s", (int)length, folder, name, suffixes[i]);
        if (platform_is_file(text_string(path))) {
            return true;
        }
    }
    return false;
}

static bool find(const char *given, text *path, text *fault) {
    if (!is_name(given)) {
        text_format(path, "%s%s", strchr(given, '/') ? "" : "./", given);
        text_add(fault, platform_is_file(text_string(path)) ? "" : "there is no such file");
        return fault->length == 0;
    }
    text folders = {0};
    list_folders(&folders);
    bool found = false;
    const char *at = text_string(&folders);
    for (size_t length; *at && !found; at += length + (at[length] != '\0')) {
        length = strcspn(at, PLATFORM_PATH_MARK);
        found = find_in(at, length, given, path);
    }
    if (!found) {
        text_format(fault, "none has that name in %s; for a file, write a path such as ./%s",
                    text_string(&folders), given);
    }
    text_free(&folders);
    return found;
}

// ---- Loading

static bool load_library(engine *out, const char *path, text *fault) {
    const char *why;
    const phys_adapter *theirs = platform_load(path, "physsim_adapter", &why);
    if (!theirs) {
        text_add(fault, why ? why : "it does not define physsim_adapter");
        return false;
    }
    if (theirs->size < offsetof(phys_adapter, list_contacts)) {
        text_add(fault, "its size is not set to sizeof(phys_adapter)");
    } else if (theirs->size > sizeof *theirs) {
        text_add(fault, "it was built for a later release of physsim");
    } else {
        memcpy(&out->adapter, theirs, theirs->size);
        const char *missing = !out->adapter.create      ? "create"
                              : !out->adapter.destroy   ? "destroy"
                              : !out->adapter.add_body  ? "add_body"
                              : !out->adapter.step      ? "step"
                              : !out->adapter.get_state ? "get_state"
                                                        : NULL;
        if (missing) {
            text_format(fault, "it has no %s", missing);
        }
    }
    return fault->length == 0;
}

static bool load(engine *out, const char *given, text *fault) {
    if (strcmp(given, library_adapter.name) == 0) {
        out->adapter = library_adapter;
        return true;
    }
    text path = {0};
    bool loaded = find(given, &path, fault);
    file_note_input(text_string(&path));
    if (loaded && file_has_extension(text_string(&path), PLATFORM_LIBRARY_SUFFIX)) {
        loaded = load_library(out, text_string(&path), fault);
    } else if (loaded) {
        out->program = arena_string(&out->strings, text_string(&path));
        loaded = out->program && pipe_greet(out->program, &out->adapter, &out->strings, fault);
    }
    text_free(&path);
    return loaded;
}

static bool check_name(const char *name, text *fault) {
    if (!name || !is_name(name)) {
        text_format(fault,
                    "its name must be a lower-case letter and up to %d more, or digits, \"-\" or "
                    "\"_\", not \"%s\"",
                    MAX_NAME - 1, name ? name : "");
    } else if (strcmp(name, ENGINE_OWN_NAME) == 0) {
        text_add(fault, "the name \"" ENGINE_OWN_NAME "\" is taken");
    }
    return fault->length == 0;
}

outcome engine_open(engine **out, const char *name, diagnostics *faults) {
    *out = NULL;
    if (!name || strcmp(name, ENGINE_OWN_NAME) == 0) {
        return OUTCOME_OK;
    }
    engine *made = calloc(1, sizeof *made);
    text fault = {0};
    if (made && (made->given = arena_string(&made->strings, name)) && load(made, name, &fault) &&
        check_name(made->adapter.name, &fault) &&
        features_read(&made->adapter, &made->features, &fault)) {
        *out = made;
    } else {
        diagnostics_add(faults, OUTCOME_BAD_INPUT, name, (position){0},
                        "cannot use this engine: %s",
                        fault.length > 0 ? fault.data : "out of memory");
        engine_close(made);
    }
    text_free(&fault);
    return *out ? OUTCOME_OK : OUTCOME_BAD_INPUT;
}

void engine_close(engine *old) {
    if (old) {
        arena_free(&old->strings);
        free(old);
    }
}
