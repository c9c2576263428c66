#include "format/mesh_file.h"

#include <criterion/criterion.h>
#include <math.h>

#include "util/file.h"

#define SQUARE "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"
#define FACET "outer loop\nvertex 0 0 0\nvertex 2 0 0\nvertex 0 1 0\nendloop\nendfacet\n"

typedef outcome mesh_reader(mesh_file *mesh, text *content);

static mesh_file mesh;
static text content;

static void clear(void) {
    mesh_file_free(&mesh);
    text_free(&content);
}

TestSuite(mesh_file, .fini = clear);

static outcome read_string(mesh_reader *read, const char *string) {
    clear();
    text_add(&content, string);
    return read(&mesh, &content);
}

// Of a mesh in the plane z = 0. Triangles that overlap or stick out make it too large.
static double area(void) {
    double sum = 0;
    for (size_t i = 0; i < mesh.indices.count; i += 3) {
        phys_vec3 a = mesh.vertices.items[mesh.indices.items[i]];
        phys_vec3 b = mesh.vertices.items[mesh.indices.items[i + 1]];
        phys_vec3 c = mesh.vertices.items[mesh.indices.items[i + 2]];
        sum += fabs((double)(b.x - a.x) * (c.y - a.y) - (double)(b.y - a.y) * (c.x - a.x)) / 2;
    }
    return sum;
}

Test(mesh_file, an_area_of_one_in_every_dialect) {
    static const struct {
        mesh_reader *read;
        const char *text;
    } cases[] = {
        {obj_read, SQUARE "f 1 2 3 4"},
        {obj_read, SQUARE "vt 0 0\nvn 0 0 1\nf -4/1/1 -3//1 -2/1 -1 # last\nl 1 2\nf 1 2\n"},
        {obj_read, "f 1 2 3\n" SQUARE "o other\nv 5 0 0\nv 6 0 0\nv 5 1 0\nf -1 -2 -3\n"},
        {obj_read,
         "\xEF\xBB\xBF# caf\xE9\r\n\tv +0 0 0 1\r\nv 2. 0 0\r\nv 0 1e0 0\r\nf 1 \\\r\n2 3\r\n"},
        {obj_read, "v 0 0 0\rv 4,0 0 0\rv 0 0,5 0\rf 1 2 3\r"},
        {stl_read, "solid two words\nfacet normal nan 0 -1.#IND\n" FACET "endsolid two words"},
        {stl_read, "solid\nendsolid\nSOLID b\r\nFACET NORMAL 0 0 1\r\n" FACET "ENDSOLID\r\n"},
        {stl_read, "solid a facet normal 0 0 1 outer loop vertex 0 0 0 vertex 1 0 0 vertex 1 1 0 "
                   "vertex 0 1 0 endloop endfacet endsolid"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cr_assert_eq(read_string(cases[i].read, cases[i].text), OUTCOME_OK, "%zu: %s", i,
                     mesh.fault);
        cr_expect_eq(area(), 1, "%zu: %f", i, area());
    }
}

Test(mesh_file, a_fault_has_a_place_and_a_cause) {
    static const struct {
        mesh_reader *read;
        const char *text, *cause;
        position at;
    } cases[] = {
        {obj_read, "v 0 0\n", "but the line ends", {1, 6}},
        {obj_read, "\r\nv 0 nan 0", "a finite number", {2, 5}},
        {obj_read, "v 0 1e31 0", "limit", {1, 5}},
        {obj_read, SQUARE "f 0 1 2", "count from 1", {5, 3}},
        {obj_read, SQUARE "f 1 2 -5", "out of range", {5, 7}},
        {obj_read, SQUARE "f 1 2 4294967299", "out of range", {5, 7}},
        {obj_read, SQUARE "f 1 2 3.5", "a vertex number", {5, 7}},
        {obj_read, "<html>", "no vertices", {0, 0}},
        {stl_read, "solid\nfacet outer loop\nvertex 0 0 0\n", "but the file ends", {4, 1}},
        {stl_read, "solid\nfacet outer loop\nvertex 0 0 0\nendloop", "\"vertex\"", {4, 1}},
        {stl_read, "solid\nendsolid\n", "no triangles", {0, 0}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cr_expect_eq(read_string(cases[i].read, cases[i].text), OUTCOME_BAD_INPUT, "%zu", i);
        cr_expect(strstr(mesh.fault, cases[i].cause) && mesh.fault_at.line == cases[i].at.line &&
                      mesh.fault_at.column == cases[i].at.column,
                  "%zu: %u:%u: %s", i, mesh.fault_at.line, mesh.fault_at.column, mesh.fault);
    }
}

Test(mesh_file, concave_outlines_keep_their_area_from_any_start_and_either_way_round) {
    enum { CORNERS = 12 };
    static const struct {
        int corners[CORNERS][2];
        double area;
    } outlines[] = {
        {{{0, 0},
          {5, 0},
          {5, 3},
          {4, 3},
          {4, 1},
          {3, 1},
          {3, 3},
          {2, 3},
          {2, 1},
          {1, 1},
          {1, 3},
          {0, 3}},
         11},
        // A square with a straight corner, a repeated one, and a hole that a slit leads to.
        {{{0, 0},
          {2, 0},
          {4, 0},
          {4, 4},
          {4, 4},
          {0, 4},
          {0, 0},
          {1, 1},
          {1, 3},
          {3, 3},
          {3, 1},
          {1, 1}},
         12},
    };
    for (size_t shape = 0; shape < COUNT_OF(outlines); shape++) {
        for (int start = 0; start < 2 * CORNERS; start++) {
            clear();
            for (int i = 0; i < CORNERS; i++) {
                const int *at =
                    outlines[shape].corners[(start + (start < CORNERS ? i : -i)) % CORNERS];
                text_format(&content, "v %d %d 0\n", at[0], at[1]);
            }
            text_add(&content, "f 1 2 3 4 5 6 7 8 9 10 11 12");
            cr_assert_eq(obj_read(&mesh, &content), OUTCOME_OK);
            cr_expect_eq(area(), outlines[shape].area, "%zu from %d: %f", shape, start, area());
        }
    }
}

static outcome read_binary_with(size_t dropped, const char *added) {
    clear();
    cr_assert_eq(file_read(PHYSSIM_SOURCE_DIR "/tests/fuzz/stl/corner_binary.stl", 1000, &content),
                 0);
    text_truncate(&content, content.length - dropped);
    text_add(&content, added);
    return stl_read(&mesh, &content);
}

Test(mesh_file, a_binary_stl_may_begin_with_solid_and_is_welded) {
    cr_assert_eq(read_binary_with(0, "\r\n"), OUTCOME_OK);
    cr_expect(mesh.vertices.count == 4 && mesh.indices.count == 12 && area() == 1);
    cr_expect_eq(read_binary_with(1, ""), OUTCOME_BAD_INPUT);
    cr_expect(strstr(mesh.fault, "3 of its 4 triangles"));
}
