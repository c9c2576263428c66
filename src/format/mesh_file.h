// Triangle meshes from OBJ and STL files, as modelling tools write them.
#ifndef FORMAT_MESH_FILE_H
#define FORMAT_MESH_FILE_H

#include "physsim/types.h"
#include "util/array.h"
#include "util/diagnostics.h"

enum { MESH_FILE_MAX_TRIANGLES = 20000000 };

// All zeros is an empty one. Free it whether or not reading went well.
// A file may be in any unit, so the limit on lengths applies only once it is scaled.
#define MESH_FILE_MAX_COORDINATE 1e30

typedef struct mesh_file {
    ARRAY(phys_vec3) vertices;
    ARRAY(uint32_t) indices; // Three a triangle.
    position fault_at;       // If reading failed: where (line 0 in a binary file),
    char fault[160];         // and why.
} mesh_file;

// Each may change `content`, and stops at the first fault.

// Every object and group becomes part of one mesh, and polygons are cut into triangles. Points,
// lines, curves, normals and materials are passed over.
outcome obj_read(mesh_file *mesh, text *content);

// Text or binary. Equal vertices are welded.
outcome stl_read(mesh_file *mesh, text *content);

void mesh_file_free(mesh_file *mesh);

#endif
