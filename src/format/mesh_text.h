// Words and numbers in lines of text: what the OBJ and STL readers share.
#ifndef FORMAT_MESH_TEXT_H
#define FORMAT_MESH_TEXT_H

#include "format/mesh_file.h"

typedef struct mesh_text {
    mesh_file *mesh;
    const char *start, *at; // `at` rests on a word, a line's end or the terminator.
    outcome result;
} mesh_text;

// Decodes `content` and rests on its first word. False after a fault.
bool mesh_text_open(mesh_text *in, mesh_file *mesh, text *content);

// Each records a fault and returns false. `at` may be null, for no place in particular.
bool mesh_text_fail(mesh_text *in, const char *at, const char *format, ...) PRINTF_LIKE(3, 4);
bool mesh_text_expected(mesh_text *in, const char *wanted);
bool mesh_text_out_of_memory(mesh_text *in);

// Whether nothing but a comment is left on the line.
static inline bool mesh_text_line_is_over(const mesh_text *in) {
    return *in->at == '\n' || *in->at == '\r' || *in->at == '#' || *in->at == '\0';
}

static inline bool mesh_text_ends_word(char character) {
    return (unsigned char)character <= ' ' || character == '#' || character == '\\';
}

// Rests on the first word from `at` on. A backslash at the end of a line joins the next one to it.
void mesh_text_move_far(mesh_text *in, const char *at);

// The same, and quicker past the usual one space or none.
static inline void mesh_text_move(mesh_text *in, const char *at) {
    in->at = at + (*at == ' ');
    if (*in->at == '\\' || ((unsigned char)*in->at <= ' ' && *in->at != '\n')) {
        mesh_text_move_far(in, in->at);
    }
}

// Rests on the first word of the next line that has one. False at the end of the text.
bool mesh_text_next_line(mesh_text *in);

// Moves past the present word if it is `keyword`, in any case.
bool mesh_text_take(mesh_text *in, const char *keyword);

// Reads three coordinates. False after a fault.
bool mesh_text_point(mesh_text *in, phys_vec3 *out);

#endif
