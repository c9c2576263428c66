#include "harness/protect.h"

#include <string.h>

#include "harness/suite.h"
#include "log/writer.h"
#include "scene/scene.h"
#include "util/file.h"

// How much of a file is looked at to tell what it is.
enum { LOG_HEAD = 4096, SCENE_HEAD = 1 << 20 };

// The ASCII of a file's beginning, less white space, in lower case. So it reads the same in any
// Unicode encoding. file_read() would make the file an input.
static void read_head(const char *path, size_t limit, text *out) {
    FILE *file = NULL;
    if (platform_is_file(path)) {
        platform_open(&file, path, ACCESS_READ);
    }
    for (int byte; file && limit > 0 && (byte = getc(file)) != EOF; limit--) {
        if (byte > ' ' && byte < 0x7F) {
            text_add_char(out, (char)(byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte));
        }
    }
    if (file) {
        (void)fclose(file);
    }
}

static bool begins(const char *head, const char *start) {
    return strncmp(head, start, strlen(start)) == 0;
}

static bool heads_text_log(const char *head) {
    return (head[0] == '#' || begins(head, "<<<<<<<")) && strstr(head, "#physsimlog=");
}

// A log that is put into expected/ is meant as a golden, and its place protects it.
static bool heads_run_output(const char *head, const char *path) {
    const char *end = head + strspn(head, "#=-_0123456789abcdefghijklmnopqrstuvwxyz");
    const char *mark = strstr(head, LOG_NO_GOLDEN);
    return begins(head, "#physsimlog=") && mark && mark < end && !suite_lies_in_expected(path);
}

static bool heads_golden(const char *head, const char *path) {
    return heads_text_log(head) && !heads_run_output(head, path);
}

static bool heads_updatable(const char *head, const char *path) {
    return heads_text_log(head) || begins(head, "{\"type\":\"header\",\"log\":") ||
           suite_lies_in_expected(path);
}

static bool test_head(const char *path, bool (*test)(const char *head, const char *path)) {
    text head = {0};
    read_head(path, LOG_HEAD, &head);
    bool holds = test(text_string(&head), path);
    text_free(&head);
    return holds;
}

bool protect_is_run_output(const char *path) { return test_head(path, heads_run_output); }

bool protect_may_be_golden(const char *path) { return test_head(path, heads_golden); }

bool protect_is_updatable(const char *path) { return test_head(path, heads_updatable); }

bool protect_is_log_of(const char *path, const char *engine_name) {
    text head = {0};
    read_head(path, LOG_HEAD, &head);
    const char *key = strstr(text_string(&head), "engine=");
    bool named =
        key && heads_text_log(text_string(&head)) && begins(key + strlen("engine="), engine_name);
    text_free(&head);
    return named;
}

bool protect_is_report(const char *path) {
    char tail[sizeof REPORT_MARK + sizeof " -->\n"] = "";
    FILE *file = NULL;
    if (platform_is_file(path) && platform_open(&file, path, ACCESS_READ) == 0) {
        if (fseek(file, 1 - (long)sizeof tail, SEEK_END) == 0) {
            tail[fread(tail, 1, sizeof tail - 1, file)] = '\0';
        }
        (void)fclose(file);
    }
    return strstr(tail, REPORT_MARK) != NULL;
}

// A scene with a syntax error is still somebody's work, so this does not parse it.
static bool heads_scene(const char *head) {
    static const char *const keys[] = {
        "\"bodies\":[",   "\"include\":[", "\"include\":{\"file\"", "\"include\":{\"prefab\"",
        "\"include\":\"", "\"script\":[",  "\"expect\":["};
    for (size_t i = 0; i < COUNT_OF(keys) && (head[0] == '{' || head[0] == '/'); i++) {
        if (strstr(head, keys[i])) {
            return true;
        }
    }
    return false;
}

// Whether the file is just what writing its scene gives, as pack, shrink and import leave it.
static bool is_generated_scene(const char *path, uint64_t size) {
    text content = {0}, written = {0};
    FILE *file = NULL;
    if (size <= SCENE_MAX_FILE_SIZE && platform_open(&file, path, ACCESS_READ) == 0 &&
        text_reserve(&content, (size_t)size)) {
        content.length = fread(content.data, 1, (size_t)size, file);
    }
    if (file) {
        (void)fclose(file);
    }
    scene loaded;
    diagnostics faults = {0};
    if (scene_parse(&loaded, path, content.data, content.length, NULL, &faults) == OUTCOME_OK) {
        scene_write(&loaded, &written);
        scene_free(&loaded);
    }
    bool same = written.data && content.data && written.length == content.length &&
                memcmp(written.data, content.data, written.length) == 0;
    diagnostics_free(&faults);
    text_free(&content);
    text_free(&written);
    return same;
}

static bool is_model(const char *path) {
    static const char *const extensions[] = {".obj", ".stl", ".gltf", ".glb"};
    for (size_t i = 0; i < COUNT_OF(extensions); i++) {
        if (file_has_extension(path, extensions[i])) {
            return true;
        }
    }
    return false;
}

static const char *victim_at(const char *path, uint64_t size, const char *head, output_kind kind) {
    if (is_model(path)) {
        return "a model";
    }
    bool is_scene = heads_scene(head) || file_has_extension(path, SCENE_PART_EXTENSION);
    if (suite_holds_scene(path) ||
        (is_scene && (kind != OUTPUT_SCENE || !is_generated_scene(path, size)))) {
        return "a scene";
    }
    if (kind != OUTPUT_GOLDEN && suite_holds_golden(path)) {
        return "a golden";
    }
    if (kind == OUTPUT_JUNIT && head[0] != '<' && !file_has_extension(path, ".xml")) {
        return "a file that is not XML";
    }
    if (kind == OUTPUT_REPORT) {
        return protect_is_report(path) ? NULL : "a file that no report wrote";
    }
    if (kind == OUTPUT_GOLDEN) {
        return heads_updatable(head, path) ? NULL : "a file that is not a log";
    }
    // Under --expected a golden may lie anywhere, and only its content tells.
    return heads_golden(head, path) ? "a log, which may be a golden" : NULL;
}

const char *protect_victim(const char *path, output_kind kind) {
    file_status status;
    if (strcmp(path, "-") == 0 || platform_status(path, &status) != 0 ||
        status.kind != FILE_REGULAR) {
        return NULL;
    }
    if (file_is_input(path)) {
        return "the input";
    }
    if (status.size == 0) {
        return NULL;
    }
    text head = {0};
    read_head(path, SCENE_HEAD, &head);
    char *target = platform_real_path(path); // Writing follows a link.
    const char *victim = victim_at(path, status.size, text_string(&head), kind);
    if (!victim && target) {
        victim = victim_at(target, status.size, text_string(&head), kind);
    }
    free(target);
    text_free(&head);
    return victim;
}
