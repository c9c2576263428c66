#include <math.h>

#include "format/mesh_text.h"
#include "platform/strings.h"
#include "util/string_map.h"

enum { HEADER_SIZE = 84, FACET_SIZE = 50, NORMAL_SIZE = 12 };

static uint32_t little_endian(const char *at) {
    const unsigned char *bytes = (const unsigned char *)at;
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static uint64_t binary_size(const text *content) {
    return HEADER_SIZE + (uint64_t)little_endian(content->data + HEADER_SIZE - 4) * FACET_SIZE;
}

// Many binary files begin with "solid" too. But the top byte of their count of facets is zero,
// which in text happens only beside other zeros, as in UTF-16.
static bool is_binary(const text *content) {
    if (content->length < HEADER_SIZE) {
        return false;
    }
    const char *data = content->data;
    bool marked = memcmp(data, "\xFF\xFE", 2) == 0 || memcmp(data, "\xFE\xFF", 2) == 0;
    bool wide = marked || memcmp(data, "s\0o\0", 4) == 0 || memcmp(data, "\0s\0o", 4) == 0;
    return binary_size(content) == content->length ||
           (!wide && memchr(data, '\0', content->length - 1) != NULL);
}

static bool read_binary(mesh_text *in, const text *content) {
    size_t count = (size_t)((binary_size(content) - HEADER_SIZE) / FACET_SIZE);
    size_t present = (content->length - HEADER_SIZE) / FACET_SIZE;
    if (count > MESH_FILE_MAX_TRIANGLES) {
        return mesh_text_fail(
            in, NULL, "the header promises %zu triangles, past the limit of 20 million", count);
    }
    if (count > present) {
        return mesh_text_fail(in, NULL, "the file is cut short: it holds %zu of its %zu triangles",
                              present, count);
    }
    count = count == 0 ? present : count; // A writer that streams may never fill the count in.
    if (!ARRAY_RESERVE(in->mesh->vertices, 3 * count)) {
        return mesh_text_out_of_memory(in);
    }
    for (size_t corner = 0; corner < 3 * count; corner++) {
        const char *facet = content->data + HEADER_SIZE + corner / 3 * FACET_SIZE;
        float point[3];
        for (size_t axis = 0; axis < 3; axis++) {
            uint32_t bits = little_endian(facet + NORMAL_SIZE + 4 * (corner % 3 * 3 + axis));
            memcpy(&point[axis], &bits, sizeof bits);
            if (!(fabsf(point[axis]) <= MESH_FILE_MAX_COORDINATE)) {
                return mesh_text_fail(
                    in, NULL, "triangle %zu has a coordinate that %s", corner / 3 + 1,
                    isfinite(point[axis]) ? "passes the limit of 1e30" : "is not finite");
            }
        }
        in->mesh->vertices.items[in->mesh->vertices.count++] =
            (phys_vec3){point[0], point[1], point[2]};
    }
    return true;
}

static void skip_line_ends(mesh_text *in) {
    if (mesh_text_line_is_over(in)) {
        mesh_text_next_line(in);
    }
}

static bool take_word(mesh_text *in, const char *keyword) {
    bool found = mesh_text_take(in, keyword);
    skip_line_ends(in);
    return found;
}

// Some writers put a space after "end".
static bool take_end(mesh_text *in, const char *what) {
    const char *start = in->at;
    if (strncasecmp(start, "end", 3) == 0) {
        mesh_text_move(in, start + 3);
        if (mesh_text_take(in, what)) {
            return true;
        }
    }
    in->at = start;
    return false;
}

static bool take_end_line(mesh_text *in, const char *what) {
    bool found = take_end(in, what);
    skip_line_ends(in);
    return found;
}

// Reads from after "facet" to after "endfacet". A loop of more than three corners becomes a fan.
static bool read_facet(mesh_text *in) {
    mesh_file *mesh = in->mesh;
    while (!take_word(in, "outer")) { // The normal is not needed, and is often "nan" or worse.
        if (!*in->at || mesh_text_take(in, "vertex")) {
            return mesh_text_expected(in, "\"outer loop\" before the first vertex");
        }
        const char *at = in->at + 1;
        while (!mesh_text_ends_word(*at)) {
            at++;
        }
        mesh_text_move(in, at);
        skip_line_ends(in);
    }
    take_word(in, "loop");
    phys_vec3 triangle[3] = {0};
    size_t corners = 0;
    for (; take_word(in, "vertex"); corners++) {
        triangle[1] = triangle[2];
        if (!mesh_text_point(in, &triangle[corners == 0 ? 0 : 2])) {
            return false;
        }
        skip_line_ends(in);
        for (size_t i = 0; corners >= 2 && i < 3; i++) {
            if (!ARRAY_PUSH(mesh->vertices, triangle[i])) {
                return mesh_text_out_of_memory(in);
            }
        }
    }
    if (corners < 3) {
        return mesh_text_expected(in, "\"vertex\"");
    }
    return (take_end_line(in, "loop") && take_end_line(in, "facet")) ||
           mesh_text_expected(in, "\"endloop\" and \"endfacet\"");
}

// Passes over a solid's name, which runs to the end of the line or to a facet on that line.
static void skip_name(mesh_text *in) {
    const char *at = in->at;
    while (*at && *at != '\n' && *at != '\r' && strncmp(at, "facet normal ", 13) != 0) {
        at++;
    }
    in->at = at;
    skip_line_ends(in);
}

static bool read_facets(mesh_text *in) {
    for (;;) {
        if (mesh_text_take(in, "color")) {
            skip_name(in);
        } else if (!take_word(in, "facet")) {
            return true;
        } else if (!read_facet(in)) {
            return false;
        }
    }
}

static bool read_text(mesh_text *in) {
    do {
        if (!mesh_text_take(in, "solid")) {
            return mesh_text_expected(in, "\"solid\"");
        }
        skip_name(in);
        if (!read_facets(in)) {
            return false;
        }
        if (*in->at && !take_end(in, "solid")) { // Some writers just stop.
            return mesh_text_expected(in, "\"facet\" or \"endsolid\"");
        }
    } while (mesh_text_next_line(in));
    return true;
}

// Turns three vertices a triangle into distinct vertices and indices.
static void weld(mesh_text *in) {
    mesh_file *mesh = in->mesh;
    size_t corners = mesh->vertices.count;
    size_t capacity = 16;
    while (capacity < corners + corners / 2) {
        capacity *= 2;
    }
    uint32_t *slots = calloc(capacity, sizeof *slots); // One more than an index; 0 is empty.
    if (!slots || !ARRAY_RESERVE(mesh->indices, corners)) {
        free(slots);
        mesh_text_out_of_memory(in);
        return;
    }
    phys_vec3 *vertices = mesh->vertices.items;
    uint32_t distinct = 0;
    for (size_t i = 0; i < corners; i++) {
        size_t slot = hash_bytes(0, &vertices[i], sizeof *vertices) & (capacity - 1);
        while (slots[slot] &&
               memcmp(&vertices[slots[slot] - 1], &vertices[i], sizeof *vertices) != 0) {
            slot = (slot + 1) & (capacity - 1);
        }
        if (!slots[slot]) {
            vertices[distinct] = vertices[i];
            slots[slot] = ++distinct;
        }
        mesh->indices.items[i] = slots[slot] - 1;
    }
    mesh->indices.count = corners;
    mesh->vertices.count = distinct;
    free(slots);
}

outcome stl_read(mesh_file *mesh, text *content) {
    mesh_text in = {.mesh = mesh};
    bool read = is_binary(content) ? read_binary(&in, content)
                                   : mesh_text_open(&in, mesh, content) && read_text(&in);
    if (read && mesh->vertices.count == 0) {
        mesh_text_fail(&in, NULL, "there are no triangles");
    } else if (read) {
        weld(&in);
    }
    return in.result;
}
