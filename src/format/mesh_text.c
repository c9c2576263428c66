#include "format/mesh_text.h"

#include <math.h>
#include <string.h>

#include "util/encoding.h"
#include "util/number.h"

enum { LONGEST_QUOTED = 24 };

void mesh_file_free(mesh_file *mesh) {
    free(mesh->vertices.items);
    free(mesh->indices.items);
    *mesh = (mesh_file){0};
}

bool mesh_text_fail(mesh_text *in, const char *at, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(in->mesh->fault, sizeof in->mesh->fault, format, arguments);
    va_end(arguments);
    in->mesh->fault_at = at ? position_advance((position){1, 1}, in->start, at) : (position){0, 0};
    in->result = OUTCOME_BAD_INPUT;
    return false;
}

bool mesh_text_expected(mesh_text *in, const char *wanted) {
    if (mesh_text_line_is_over(in)) {
        const char *what = *in->at ? "line" : "file";
        return mesh_text_fail(in, in->at, "expected %s, but the %s ends", wanted, what);
    }
    int length = 1;
    while (length < LONGEST_QUOTED && !mesh_text_ends_word(in->at[length])) {
        length++;
    }
    return mesh_text_fail(in, in->at, "expected %s, not \"%.*s\"", wanted, length, in->at);
}

bool mesh_text_out_of_memory(mesh_text *in) {
    mesh_text_fail(in, NULL, "out of memory");
    in->result = OUTCOME_SYSTEM;
    return false;
}

bool mesh_text_open(mesh_text *in, mesh_file *mesh, text *content) {
    bool decoded = encoding_to_utf8(content);
    const char *start = text_string(content);
    *in = (mesh_text){mesh, start, start, OUTCOME_OK};
    if (content->failed) {
        return mesh_text_out_of_memory(in);
    }
    size_t length = content->length;
    while (length > 0 && start[length - 1] == '\0') { // Some writers pad the end.
        length--;
    }
    if (!decoded || strlen(start) < length) {
        return mesh_text_fail(in, start + strlen(start), "this is not text");
    }
    mesh_text_move(in, start);
    if (mesh_text_line_is_over(in)) {
        mesh_text_next_line(in);
    }
    return true;
}

static bool is_blank(char character) {
    return (unsigned char)character <= ' ' && character != '\n' && character != '\r' &&
           character != '\0';
}

static const char *skip_blanks(const char *at) {
    while (is_blank(*at)) {
        at++;
    }
    return at;
}

void mesh_text_move_far(mesh_text *in, const char *at) {
    for (at = skip_blanks(at); *at == '\\';) {
        const char *end = skip_blanks(at + 1);
        if (*end != '\n' && *end != '\r') {
            break;
        }
        at = skip_blanks(end + 1 + (end[0] == '\r' && end[1] == '\n'));
    }
    in->at = at;
}

bool mesh_text_next_line(mesh_text *in) {
    do {
        const char *at = in->at;
        while (*at && *at != '\n' && *at != '\r') {
            at++;
        }
        mesh_text_move(in, at + (*at != '\0'));
    } while (*in->at && mesh_text_line_is_over(in));
    return *in->at != '\0';
}

bool mesh_text_take(mesh_text *in, const char *keyword) {
    const char *at = in->at;
    for (; *keyword; keyword++, at++) {
        if ((*at | 0x20) != *keyword) {
            return false;
        }
    }
    if (mesh_text_ends_word(*at)) {
        mesh_text_move(in, at);
        return true;
    }
    return false;
}

// Tools that print in the user's locale write "0,5". Blanks part the numbers, so that is clear.
static const char *parse_with_comma(const char *from, double *out) {
    char word[NUMBER_SIZE] = {0};
    for (size_t i = 0; i + 1 < sizeof word && !mesh_text_ends_word(from[i]); i++) {
        word[i] = (char)(from[i] == ',' ? '.' : from[i]);
    }
    const char *end = number_parse(word, out);
    return end ? from + (end - word) : NULL;
}

static bool read_coordinate(mesh_text *in, float *out) {
    double value = 0;
    const char *end = number_parse(in->at, &value);
    if (end && *end == ',') {
        end = parse_with_comma(in->at, &value);
    }
    if (!end || !mesh_text_ends_word(*end)) {
        return mesh_text_expected(in, "a finite number");
    }
    if (fabs(value) > MESH_FILE_MAX_COORDINATE) {
        return mesh_text_fail(in, in->at, "a coordinate passes the limit of 1e30");
    }
    *out = (float)value;
    mesh_text_move(in, end);
    return true;
}

bool mesh_text_point(mesh_text *in, phys_vec3 *out) {
    return read_coordinate(in, &out->x) && read_coordinate(in, &out->y) &&
           read_coordinate(in, &out->z);
}
