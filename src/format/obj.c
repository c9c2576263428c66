#include "format/mesh_text.h"
#include "format/polygon.h"

// Cutting a concave polygon takes time that grows with the square of its corners. This allows a
// few with thousands of corners, and any number of small ones, while no file takes long.
enum { CUTTING_BUDGET = 150000000, CUTTING_BUDGET_A_TRIANGLE = 50 };

typedef struct obj_polygon {
    uint32_t first, count; // Its triangles.
    uint32_t offset;       // Of its line.
} obj_polygon;

typedef struct obj_reader {
    mesh_text in;
    ARRAY(obj_polygon) polygons;
    // A face may name a vertex that comes later, so the highest index is checked at the end.
    uint64_t highest;
    const char *highest_at;
} obj_reader;

static bool read_vertex(mesh_text *in) {
    phys_vec3 vertex;
    return mesh_text_point(in, &vertex) && // A weight or a colour may follow.
           (ARRAY_PUSH(in->mesh->vertices, vertex) || mesh_text_out_of_memory(in));
}

// Reads "v", "v/vt", "v//vn" or "v/vt/vn".
static bool read_corner(obj_reader *reader, uint32_t *out) {
    mesh_text *in = &reader->in;
    bool backward = *in->at == '-';
    const char *digits = in->at + (backward || *in->at == '+');
    const char *at = digits;
    uint64_t number = 0;
    for (; *at >= '0' && *at <= '9' && number <= UINT32_MAX; at++) {
        number = number * 10 + (uint64_t)(*at - '0');
    }
    if (at == digits || (*at != '/' && !mesh_text_ends_word(*at))) {
        return mesh_text_expected(in, "a vertex number");
    }
    size_t count = in->mesh->vertices.count;
    if (number == 0) {
        return mesh_text_fail(in, in->at, "index 0 is out of range: vertices count from 1");
    }
    if (backward && number > count) {
        return mesh_text_fail(in, in->at, "index -%llu is out of range: %zu vertices come before",
                              (unsigned long long)number, count);
    }
    if (!backward && number > reader->highest) {
        reader->highest = number;
        reader->highest_at = in->at;
    }
    *out = (uint32_t)(backward ? count - number : number - 1);
    while (!mesh_text_ends_word(*at)) {
        at++;
    }
    mesh_text_move(in, at);
    return true;
}

// Adds the face as a fan. With one or two corners it has no area, and adds nothing.
static bool read_face(obj_reader *reader) {
    mesh_text *in = &reader->in;
    mesh_file *mesh = in->mesh;
    obj_polygon polygon = {(uint32_t)(mesh->indices.count / 3), 0, (uint32_t)(in->at - in->start)};
    uint32_t first = 0;
    uint32_t latest = 0;
    for (size_t corner = 0; !mesh_text_line_is_over(in); corner++) {
        uint32_t previous = latest;
        if (!read_corner(reader, &latest)) {
            return false;
        }
        first = corner == 0 ? latest : first;
        if (corner < 2) {
            continue;
        }
        if (polygon.first + polygon.count++ == MESH_FILE_MAX_TRIANGLES) {
            return mesh_text_fail(in, in->start + polygon.offset,
                                  "the mesh passes the limit of 20 million triangles");
        }
        if (!ARRAY_RESERVE(mesh->indices, mesh->indices.count + 3)) {
            return mesh_text_out_of_memory(in);
        }
        uint32_t *triangle = mesh->indices.items + mesh->indices.count;
        triangle[0] = first;
        triangle[1] = previous;
        triangle[2] = latest;
        mesh->indices.count += 3;
    }
    return polygon.count < 2 || ARRAY_PUSH(reader->polygons, polygon) ||
           mesh_text_out_of_memory(in);
}

static bool read_lines(obj_reader *reader) {
    mesh_text *in = &reader->in;
    do {
        if (mesh_text_take(in, "v") ? !read_vertex(in)
                                    : mesh_text_take(in, "f") && !read_face(reader)) {
            return false;
        }
    } while (mesh_text_next_line(in));
    size_t count = in->mesh->vertices.count;
    if (reader->highest > count) {
        return mesh_text_fail(in, reader->highest_at,
                              "index %llu is out of range: there are %zu vertices",
                              (unsigned long long)reader->highest, count);
    }
    return count > 0 || mesh_text_fail(in, NULL, "there are no vertices; is it an OBJ file?");
}

static void cut_polygons(obj_reader *reader) {
    mesh_text *in = &reader->in;
    polygon_cutter cutter = {.budget = CUTTING_BUDGET};
    for (size_t i = 0; i < reader->polygons.count && in->result == OUTCOME_OK; i++) {
        obj_polygon polygon = reader->polygons.items[i];
        cutter.budget += (int64_t)polygon.count * CUTTING_BUDGET_A_TRIANGLE;
        phys_status status =
            polygon_cut(&cutter, in->mesh->vertices.items,
                        in->mesh->indices.items + 3 * (size_t)polygon.first, polygon.count);
        if (status == PHYS_ERROR_LIMIT) {
            mesh_text_fail(in, in->start + polygon.offset,
                           "this concave face of %u corners is too intricate; export triangles",
                           polygon.count + 2);
        } else if (status != PHYS_OK) {
            mesh_text_out_of_memory(in);
        }
    }
    polygon_cutter_free(&cutter);
}

outcome obj_read(mesh_file *mesh, text *content) {
    obj_reader reader = {0};
    if (mesh_text_open(&reader.in, mesh, content) && read_lines(&reader)) {
        cut_polygons(&reader);
    }
    free(reader.polygons.items);
    return reader.in.result;
}
