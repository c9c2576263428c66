#include "harness/junit.h"

#include "util/markup.h"

static void add_attribute(text *out, const char *name, const char *value, size_t size) {
    text_format(out, " %s=\"", name);
    markup_add(out, value, size);
    text_add_char(out, '"');
}

// The element that says what became of a case, or null if it passed.
static const char *element_of(const trial *done) {
    if (!outcome_is_failure(done->result)) {
        bool skipped = done->result == OUTCOME_SKIPPED || done->kind == TRIAL_KNOWN_FAILURE;
        return skipped ? "skipped" : NULL;
    }
    return done->result == OUTCOME_FAILED ? "failure" : "error";
}

static void add_case(text *out, const junit_case *item) {
    text_add(out, "    <testcase classname=\"physsim\"");
    add_attribute(out, "name", item->path, strlen(item->path));
    text_format(out, " time=\"%.3f\"", item->seconds);
    const char *element = element_of(&item->done), *message = text_string(&item->done.message);
    if (!element) {
        text_add(out, "/>\n");
        return;
    }
    text_format(out, ">\n      <%s", element);
    add_attribute(out, "message", message, strcspn(message, "\n"));
    text_add_char(out, '>');
    markup_add(out, message, item->done.message.length);
    text_format(out, "</%s>\n    </testcase>\n", element);
}

static size_t count_elements(const junit_case *cases, size_t count, const char *wanted) {
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        const char *element = element_of(&cases[i].done);
        found += element && strcmp(element, wanted) == 0;
    }
    return found;
}

void junit_write(text *out, const junit_case *cases, size_t count, double seconds) {
    text_add(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    for (int depth = 0; depth < 2; depth++) {
        text_format(out, "%s name=\"physsim\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\"",
                    depth == 0 ? "<testsuites" : "  <testsuite", count,
                    count_elements(cases, count, "failure"), count_elements(cases, count, "error"));
        if (depth > 0) { // Jenkins's junit-10.xsd allows it only here.
            text_format(out, " skipped=\"%zu\"", count_elements(cases, count, "skipped"));
        }
        text_format(out, " time=\"%.3f\">\n", seconds);
    }
    for (size_t i = 0; i < count; i++) {
        add_case(out, &cases[i]);
    }
    text_add(out, "  </testsuite>\n</testsuites>\n");
}
