#include "log/csv.h"

#include <inttypes.h>
#include <string.h>

#include "util/array.h"

// Every key under which a record or a hit has a name.
static const char *const name_columns[] = {"body", "a",     "b",    "joint",    "event",
                                           "self", "other", "name", "collider", "wheel"};

void csv_add_header(text *out) {
    text_add(out, "frame,type");
    for (size_t i = 0; i < COUNT_OF(name_columns); i++) {
        text_format(out, ",%s", name_columns[i]);
    }
    for (const log_field *field = log_fields; field < log_fields + LOG_KEY_COUNT; field++) {
        for (uint32_t i = 0; i < field->size && field->size > 1; i++) {
            text_format(out, ",%s_%c", field->name, "xyzw"[i]);
        }
        if (field->size <= 1) {
            text_format(out, ",%s", field->name);
        }
    }
}

// Quoted as in RFC 4180. A spreadsheet would run what begins like a formula even so, unless an
// apostrophe comes first.
static void add_name(text *out, const char *name) {
    char first = name[strspn(name, " ")];
    text_add(out, first && strchr("=+-@'", first) ? "\"'" : "\"");
    for (const char *at = name; *at; at++) {
        text_add_bytes(out, "\"", *at == '"');
        text_add_char(out, *at);
    }
    text_add_char(out, '"');
}

static const char *name_under(const log_layout *layout, const log_record *record, const char *key) {
    for (int i = 0; record && i < LOG_MAX_NAMES && layout->names[i]; i++) {
        if (strcmp(layout->names[i], key) == 0) {
            return record->names[i];
        }
    }
    return NULL;
}

static void add_cell(text *out, const log_record *record, log_key key, uint32_t component) {
    const void *value = log_value(record, key);
    switch (log_fields[key].kind) {
    case LOG_REALS: text_add_float(out, (float)((const double *)value)[component] + 0.0f); break;
    case LOG_COUNT: text_add_unsigned(out, *(const uint64_t *)value); break;
    case LOG_FLAG: text_add(out, *(const bool *)value ? "true" : "false"); break;
    // Without its prefix, a hash could be taken for a number.
    case LOG_DIGEST: text_format(out, "0x%016" PRIx64, *(const uint64_t *)value); break;
    }
}

static void add_row(text *out, const log_record *record, const log_record *hit) {
    const log_layout *layout = &log_layouts[record->type];
    text_add_unsigned(out, record->frame);
    text_add_char(out, ',');
    text_add(out, layout->type);
    for (size_t i = 0; i < COUNT_OF(name_columns); i++) {
        const char *name = name_under(layout, record, name_columns[i]);
        name = name ? name : name_under(layout->hit, hit, name_columns[i]);
        text_add_char(out, ',');
        if (name) {
            add_name(out, name);
        }
    }
    for (log_key key = 0; key < LOG_KEY_COUNT; key++) {
        const log_record *holder = hit && (hit->keys & LOG_BIT(key)) ? hit : record;
        for (uint32_t i = 0; i == 0 || i < log_fields[key].size; i++) {
            text_add_char(out, ',');
            if (holder->keys & LOG_BIT(key)) {
                add_cell(out, holder, key, i);
            }
        }
    }
}

void csv_add_record(text *out, const log_record *record) {
    uint64_t hits = log_layouts[record->type].hit ? record->hit_count : 0;
    add_row(out, record, hits > 0 ? &record->hits[0] : NULL);
    for (uint64_t i = 1; i < hits; i++) {
        text_add_char(out, '\n');
        add_row(out, record, &record->hits[i]);
    }
}
