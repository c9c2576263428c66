#include "log/writer.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>

#include "log/csv.h"

void log_add_name(text *out, const char *name) {
    size_t length = 0;
    while (log_is_bare(name[length])) {
        length++;
    }
    if (length > 0 && name[length] == '\0') {
        text_add_bytes(out, name, length);
    } else {
        text_add_quoted(out, name);
    }
}

static void add_real(text *out, double value, log_format format, int decimals) {
    float real = value == 0 ? 0 : (float)value; // The sign of a zero means nothing here.
    if (format == LOG_JSON_LINES && !isfinite(real)) {
        text_add(out, "null");
    } else if (format == LOG_JSON_LINES || decimals < 0) {
        text_add_float(out, real);
    } else {
        text_add_fixed(out, real, decimals);
    }
}

static void add_reals(text *out, const double *values, uint32_t count, log_format format,
                      int decimals) {
    const char *marks = format == LOG_TEXT ? "( )" : "[,]";
    for (uint32_t i = 0; i < count; i++) {
        if (count > 1) {
            text_add_char(out, marks[i > 0]);
        }
        add_real(out, values[i], format, decimals);
    }
    if (count > 1) {
        text_add_char(out, marks[2]);
    }
}

static void add_value(text *out, const log_record *record, log_key key, log_format format,
                      int decimals) {
    const void *value = log_value(record, key);
    const char *quote = format == LOG_TEXT ? "" : "\"";
    switch (log_fields[key].kind) {
    case LOG_REALS: add_reals(out, value, log_fields[key].size, format, decimals); break;
    case LOG_COUNT: text_add_unsigned(out, *(const uint64_t *)value); break;
    case LOG_FLAG: text_add(out, *(const bool *)value ? "true" : "false"); break;
    case LOG_DIGEST:
        text_format(out, "%s%016" PRIx64 "%s", quote, *(const uint64_t *)value, quote);
        break;
    }
}

void log_add_value(text *out, const log_record *record, log_key key, int decimals) {
    add_value(out, record, key, LOG_TEXT, decimals);
}

void log_add_subject(text *out, const log_record *record) {
    const log_layout *layout = &log_layouts[record->type];
    text_add(out, layout->type);
    for (int i = 0; i < LOG_MAX_NAMES && layout->names[i]; i++) {
        text_add_char(out, ' ');
        log_add_name(out, record->names[i]);
    }
}

static void add_text_values(text *out, const log_record *record, int decimals) {
    for (uint32_t keys = record->keys; keys;) {
        log_key key = log_take_bit(&keys);
        text_add_char(out, ' ');
        if (key != LOG_KEY_HASH) { // The record's type has said so already.
            text_add(out, log_fields[key].name);
            text_add_char(out, '=');
        }
        log_add_value(out, record, key, decimals);
    }
}

static void add_text_record(text *out, const log_record *record, int decimals) {
    text_add_unsigned(out, record->frame);
    text_add_char(out, ' ');
    log_add_subject(out, record);
    add_text_values(out, record, decimals);
    for (uint64_t i = 0; log_layouts[record->type].hit && i < record->hit_count; i++) {
        text_add_char(out, ' ');
        log_add_name(out, record->hits[i].names[0]);
        add_text_values(out, &record->hits[i], decimals);
    }
}

// `before` is the comma or the brace that precedes the key.
static void add_json_key(text *out, char before, const char *key) {
    text_add_char(out, before);
    text_add_char(out, '"');
    text_add(out, key);
    text_add(out, "\":");
}

static void add_json_values(text *out, const log_record *record, uint32_t keys) {
    while (keys) {
        log_key key = log_take_bit(&keys);
        add_json_key(out, ',', log_fields[key].name);
        add_value(out, record, key, LOG_JSON_LINES, -1);
    }
}

static void add_json_hits(text *out, const log_record *record, const log_layout *layout) {
    text_add(out, ",\"hits\":[");
    for (uint64_t i = 0; i < record->hit_count; i++) {
        const log_record *hit = &record->hits[i];
        if (i > 0) {
            text_add_char(out, ',');
        }
        add_json_key(out, '{', layout->names[0]);
        text_add_quoted(out, hit->names[0]);
        add_json_values(out, hit, hit->keys);
        text_add_char(out, '}');
    }
    text_add_char(out, ']');
}

static void add_json_record(text *out, const log_record *record) {
    const log_layout *layout = &log_layouts[record->type];
    add_json_key(out, '{', "type");
    text_add_quoted(out, layout->type);
    add_json_key(out, ',', "frame");
    text_add_unsigned(out, record->frame);
    for (int i = 0; i < LOG_MAX_NAMES && layout->names[i]; i++) {
        add_json_key(out, ',', layout->names[i]);
        text_add_quoted(out, record->names[i]);
    }
    if (layout->hit) {
        add_json_hits(out, record, layout->hit);
    } else {
        add_json_values(out, record, record->keys);
    }
    text_add_char(out, '}');
}

static void end_line(log_writer *writer) {
    text *lines = &writer->lines;
    text_add_char(lines, '\n');
    if (lines->failed) {
        writer->error = ENOMEM;
    } else if (writer->stream) {
        if (fwrite(lines->data, 1, lines->length, writer->stream) != lines->length) {
            writer->error = errno ? errno : EIO;
        }
        text_truncate(lines, 0);
    } else if (lines->length > LOG_MAX_SIZE) {
        writer->error = EFBIG;
    }
}

void log_write_header(log_writer *writer, uint32_t engine_revision, const char *scene_name) {
    text *out = &writer->lines;
    char engine[48];
    if (writer->engine) {
        const char *quote = writer->format == LOG_TEXT ? "" : "\"";
        snprintf(engine, sizeof engine, "%s%s%s", quote, writer->engine, quote);
    } else {
        snprintf(engine, sizeof engine, "%" PRIu32, engine_revision);
    }
    if (writer->format == LOG_TEXT) {
        text_format(out, "# physsim log=%d engine=%s%s", LOG_VERSION, engine,
                    writer->no_golden ? " " LOG_NO_GOLDEN : "");
    } else if (writer->format == LOG_CSV) {
        csv_add_header(out);
    } else {
        text_format(out, "{\"type\":\"header\",\"log\":%d,\"engine\":%s,\"scene\":", LOG_VERSION,
                    engine);
        text_add_quoted(out, scene_name);
        text_add_char(out, '}');
    }
    end_line(writer);
}

void log_write(void *writer, const log_record *record) {
    log_writer *self = writer;
    if (self->error) {
        return;
    }
    if (self->format == LOG_TEXT) {
        add_text_record(&self->lines, record, self->decimals);
    } else if (self->format == LOG_CSV) {
        csv_add_record(&self->lines, record);
    } else {
        add_json_record(&self->lines, record);
    }
    end_line(self);
}

void log_writer_free(log_writer *writer) { text_free(&writer->lines); }
