// Implicit shapes: as the engine's own where it has one that fits, and otherwise as hulls.
#include "import/importer.h"

#define PLANE_REACH 1000.0 // How far an endless plane goes from its origin (m),
#define PLANE_DEPTH 10.0   // and how thick it is if it has a back.
#define SMALLEST_SIZE 1e-6

// A circle is cut into this many steps, of which a ball's rings take every second one.
enum { STEPS = 32, MAX_POINTS = 2 * (STEPS / 2) * (STEPS / 4 + 1) };

typedef struct shaper {
    importer *job;
    const model_node *node;
    const gltf_value *sizes; // The shape's parameters, or null.
    const affine *stretch;
    triple scale;
    bool sheared;
    phys_vec3 points[MAX_POINTS];
    uint32_t point_count;
    scene_collider *out;
} shaper;

static double cosine(uint32_t step) {
    static const double quarter[STEPS / 4 + 1] = {
        1,           0.980785280, 0.923879533, 0.831469612, 0.707106781,
        0.555570233, 0.382683432, 0.195090322, 0,
    };
    step %= STEPS;
    step = step > STEPS / 2 ? STEPS - step : step;
    return step > STEPS / 4 ? -quarter[STEPS / 2 - step] : quarter[step];
}

static double sine(uint32_t step) { return cosine(step + 3 * STEPS / 4); }

static void add_point(shaper *make, double x, double y, double z) {
    make->points[make->point_count++] = triple_narrow((triple){{x, y, z}});
}

static void add_ring(shaper *make, double y, double radius, uint32_t stride) {
    for (uint32_t step = 0; step < (radius > 0 ? STEPS : 1); step += stride) {
        add_point(make, radius * cosine(step), y, radius * sine(step));
    }
}

static void add_ball(shaper *make, double y, double radius) {
    for (uint32_t step = 0; step <= (radius > 0 ? STEPS / 2 : 0); step += 2) {
        add_ring(make, y + radius * cosine(step), radius * sine(step), 2);
    }
}

static bool finish_hull(shaper *make) {
    scene_geometry hull = {.type = PHYS_SHAPE_HULL, .point_count = make->point_count};
    return shape_from_points(make->job, make->node, make->points, hull, make->stretch,
                             &make->out->shape);
}

static bool finish_rounded_hull(shaper *make, const char *kind) {
    document_warn(make->job->in, make->node->value,
                  "its %s is scaled unevenly, so it becomes a convex hull", kind);
    return finish_hull(make);
}

// `sizes` are half extents, or else a radius and a half height.
static bool finish_primitive(shaper *make, phys_shape_type type, triple sizes) {
    if (!triple_is_within_reach(sizes)) {
        return document_fail(make->job->in, make->node->value,
                             "its shape passes the limit of 1000000 m");
    }
    if (sizes.at[0] < SMALLEST_SIZE || sizes.at[1] < SMALLEST_SIZE || sizes.at[2] < SMALLEST_SIZE) {
        document_warn(make->job->in, make->node->value, "its shape has no volume, and is left out");
        return false;
    }
    scene_shape *shape = &make->out->shape;
    shape->type = type;
    if (type == PHYS_SHAPE_BOX) {
        shape->half_extents = triple_narrow(sizes);
    } else {
        shape->radius = (float)sizes.at[0];
        shape->half_height = type == PHYS_SHAPE_SPHERE ? 0 : (float)sizes.at[1];
    }
    return true;
}

static triple scaled(const shaper *make, double x, double y, double z) {
    return (triple){{x * make->scale.at[0], y * make->scale.at[1], z * make->scale.at[2]}};
}

// Whether an axis is scaled as x is.
static bool is_even(const shaper *make, int axis) {
    return !make->sheared &&
           fabs(make->scale.at[axis] - make->scale.at[0]) <= 1e-4 * make->scale.at[0];
}

static const gltf_value *parameter(const shaper *make, const char *key) {
    return gltf_member(make->job->in, make->sizes, key);
}

static bool make_sphere(shaper *make) {
    double radius = gltf_size(make->job->in, parameter(make, "radius"), 0.5);
    if (is_even(make, 1) && is_even(make, 2)) {
        return finish_primitive(make, PHYS_SHAPE_SPHERE, scaled(make, radius, radius, radius));
    }
    add_ball(make, 0, radius);
    return finish_rounded_hull(make, "sphere");
}

static bool make_box(shaper *make) {
    const gltf_value *size = parameter(make, "size");
    double half[3] = {1, 1, 1};
    bool given = gltf_numbers(make->job->in, size, half, 3);
    for (int i = 0; i < 3; i++) {
        half[i] = gltf_size(make->job->in, given ? &size->items[i] : NULL, 1) / 2;
    }
    if (!make->sheared) {
        return finish_primitive(make, PHYS_SHAPE_BOX, scaled(make, half[0], half[1], half[2]));
    }
    for (int corner = 0; corner < 8; corner++) {
        add_point(make, corner & 1 ? half[0] : -half[0], corner & 2 ? half[1] : -half[1],
                  corner & 4 ? half[2] : -half[2]);
    }
    return finish_hull(make);
}

static bool make_round(shaper *make, phys_shape_type type) {
    gltf_document *in = make->job->in;
    bool capped = type == PHYS_SHAPE_CAPSULE;
    double half = gltf_amount(in, parameter(make, "height"), 0.5) / 2;
    double top = gltf_amount(in, parameter(make, "radiusTop"), 0.25);
    double bottom = gltf_amount(in, parameter(make, "radiusBottom"), 0.25);
    if (top == 0 && bottom == 0) {
        return document_fail(in, make->sizes, "both radii are zero");
    }
    if (half == 0 && !capped) {
        return document_fail(in, make->sizes, "the height is zero");
    }
    if (is_even(make, 2) && (!capped || is_even(make, 1))) {
        double widest = top > bottom ? top : bottom;
        // Blender exports a capsule that is wider than it is tall with no height at all.
        if (half == 0) {
            return finish_primitive(make, PHYS_SHAPE_SPHERE, scaled(make, widest, widest, widest));
        }
        if (!finish_primitive(make, type, scaled(make, widest, half, widest))) {
            return false;
        }
        scene_shape *shape = &make->out->shape;
        shape->radius = (float)(bottom * make->scale.at[0]);
        shape->tapered = top != bottom;
        shape->radius_top = shape->tapered ? (float)(top * make->scale.at[0]) : 0;
        return true;
    }
    if (capped) {
        add_ball(make, half, top);
        add_ball(make, -half, bottom);
    } else {
        add_ring(make, half, top, 1);
        add_ring(make, -half, bottom, 1);
    }
    return finish_rounded_hull(make, scene_shape_name(type));
}

static bool make_capsule(shaper *make) { return make_round(make, PHYS_SHAPE_CAPSULE); }

static bool make_cylinder(shaper *make) { return make_round(make, PHYS_SHAPE_CYLINDER); }

static bool make_plane(shaper *make) {
    gltf_document *in = make->job->in;
    const gltf_value *size_x = parameter(make, "sizeX");
    const gltf_value *size_z = parameter(make, "sizeZ");
    bool two_sided = gltf_flag(in, parameter(make, "doubleSided"));
    if (make->scale.at[0] < SMALLEST_SIZE || make->scale.at[2] < SMALLEST_SIZE) {
        document_warn(in, make->node->value, "its shape has no area, and is left out");
        return false;
    }
    if (!size_x || !size_z) {
        document_warn(in, make->node->value, "its endless plane is cut off %g m from its origin",
                      PLANE_REACH);
    }
    phys_quat turn = make->out->rotation;
    affine frame = affine_from_quaternion((const double[]){turn.x, turn.y, turn.z, turn.w});
    if (!size_x && !size_z && !two_sided && !make->sheared) {
        make->out->offset = triple_narrow(
            triple_add(triple_of(make->out->offset), frame.axes[1], -PLANE_DEPTH / 2));
        return finish_primitive(make, PHYS_SHAPE_BOX,
                                (triple){{PLANE_REACH, PLANE_DEPTH / 2, PLANE_REACH}});
    }
    if (!two_sided && !make->out->trigger) {
        const triple *axes = make->stretch->axes;
        affine sheet = affine_rigid_part(&(affine){.axes = {axes[2], axes[0]}});
        triple front = triple_scale(sheet.axes[2], triple_dot(sheet.axes[2], axes[1]) < 0 ? -1 : 1);
        make->out->one_way = triple_narrow(affine_direction(&frame, front));
    }
    double x = gltf_size(in, size_x, 2 * PLANE_REACH / make->scale.at[0]) / 2;
    double z = gltf_size(in, size_z, 2 * PLANE_REACH / make->scale.at[2]) / 2;
    for (int corner = 0; corner < 4; corner++) {
        add_point(make, corner & 1 ? x : -x, 0, corner & 2 ? z : -z);
    }
    static const uint32_t halves[] = {0, 2, 1, 1, 2, 3};
    scene_geometry sheet = {PHYS_SHAPE_MESH, .point_count = 4, halves, .triangle_count = 2};
    return shape_from_points(make->job, make->node, make->points, sheet, make->stretch,
                             &make->out->shape);
}

bool shape_from_implicit(importer *job, const gltf_value *shape, const model_node *node,
                         const affine *stretch, scene_collider *out) {
    static const struct {
        const char *type, *keys;
        bool (*make)(shaper *make);
    } kinds[] = {
        {"sphere", "radius", make_sphere},
        {"box", "size", make_box},
        {"capsule", "height radiusTop radiusBottom", make_capsule},
        {"cylinder", "height radiusTop radiusBottom", make_cylinder},
        {"plane", "sizeX sizeZ doubleSided", make_plane},
    };
    gltf_document *in = job->in;
    const char *type = gltf_string(in, gltf_required(in, shape, "type"), "");
    shaper make = {job, node, gltf_member(in, shape, type), stretch, .out = out};
    make.sheared = !affine_is_diagonal(stretch);
    for (int i = 0; i < 3; i++) {
        make.scale.at[i] = triple_length(stretch->axes[i]);
    }
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (strcmp(type, kinds[i].type) == 0) {
            document_warn_of_other_keys(in, make.sizes, kinds[i].keys);
            return kinds[i].make(&make);
        }
    }
    document_warn(in, node->value, "its shape is of the unknown type \"%.60s\", and is left out",
                  type);
    return false;
}
