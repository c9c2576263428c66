// Putting hulls and meshes into the scene.
#include "import/importer.h"

// A point or a triangle is four JSON values, and a scene file holds each once for each use.
enum { MAX_ELEMENTS = JSON_MAX_VALUES / 4 };

// Whether the scene's own `scale` can do the stretching, so that uses share one built shape.
static bool is_plain_scale(const affine *stretch) {
    bool plain = affine_is_diagonal(stretch);
    for (int i = 0; i < 3; i++) {
        double size = fabs(stretch->axes[i].at[i]);
        plain &= size >= 1e-3 && size <= 1e3;
    }
    return plain;
}

bool shape_from_points(importer *job, const model_node *node, phys_vec3 *points,
                       scene_geometry data, const affine *stretch, scene_shape *out) {
    gltf_document *in = job->in;
    bool scaled = is_plain_scale(stretch);
    for (uint32_t i = 0; i < data.point_count; i++) {
        if (!triple_is_within_reach(affine_direction(stretch, triple_of(points[i])))) {
            return document_fail(in, node->value, "its shape passes the limit of 1000000 m");
        }
        scaled &= triple_is_within_reach(triple_of(points[i]));
    }
    for (uint32_t i = 0; !scaled && i < data.point_count; i++) {
        points[i] = triple_narrow(affine_direction(stretch, triple_of(points[i])));
    }
    triple scale = {{stretch->axes[0].at[0], stretch->axes[1].at[1], stretch->axes[2].at[2]}};
    data.points = points;
    data.scale = scaled ? triple_narrow(scale) : (phys_vec3){1, 1, 1};

    job->elements += data.point_count + (data.type == PHYS_SHAPE_MESH ? data.triangle_count : 0);
    if (job->elements > MAX_ELEMENTS) {
        return document_fail(in, node->value,
                             "the scene passes the limit of 7.5 million points and triangles");
    }
    phys_status status = PHYS_ERROR_DEGENERATE;
    if (data.type == PHYS_SHAPE_HULL) {
        scene_geometry hull = data;
        hull.indices = NULL;
        hull.triangle_count = 0;
        status = scene_add_geometry(&job->out, &hull, &out->geometry);
    }
    if (status == PHYS_ERROR_DEGENERATE && data.triangle_count > 0) {
        if (data.type == PHYS_SHAPE_HULL) {
            document_warn(in, node->value, "its convex hull is flat, so it becomes a mesh");
        }
        data.type = PHYS_SHAPE_MESH;
        out->scale = data.scale;
        status = scene_add_geometry(&job->out, &data, &out->geometry);
    }
    out->type = data.type;
    if (status == PHYS_ERROR_MEMORY) {
        document_out_of_memory(in);
    } else if (status != PHYS_OK) {
        document_warn(in, node->value, "its shape has no %s, and is left out",
                      data.type == PHYS_SHAPE_HULL ? "volume" : "area");
    }
    return status == PHYS_OK;
}
