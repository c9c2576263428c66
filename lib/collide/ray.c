#include "collide/ray.h"

#include "base/float_mode.h"

// At a shallower angle than this, a ray that starts just inside a surface is taken to be inside.
static const double LEAST_SLOPE = 1e-3;

// Whether an origin that is not before the entry is on the surface, and heads in. A caller's floats
// seldom land on a surface exactly, so one that is inside by no more than their rounding counts.
static bool starts_inward(const phys_line *line, const phys_chord *chord, phys_wide3 normal,
                          phys_wide3 position, bool is_turned) {
    phys_wide3 sizes = wide3_add(wide3_abs(line->origin), wide3_abs(position));
    double lever = is_turned ? 2 * wide3_length(wide3_sub(line->origin, position)) : 0;
    double rounding = FLT_EPSILON * (wide3_dot(wide3_abs(normal), sizes) + lever);
    double slope = double_max(-wide3_dot(normal, line->direction), LEAST_SLOPE);
    return -chord->entry * slope <= rounding && chord->exit > -chord->entry;
}

bool phys_line_cast(const phys_line *line, float limit, const phys_shape *target,
                    const phys_pose *pose, const phys_tree_walks *walks, phys_shape_hit *hit) {
    phys_wide3 position = wide3_from(pose->position);
    phys_line local = {wide3_sub(line->origin, position), line->direction};
    bool is_turned =
        target->type != PHYS_SHAPE_SPHERE && !vec3_is_zero(quat_vector(pose->rotation));
    phys_frame frame;
    if (is_turned) {
        frame = frame_from_pose(*pose);
        local = (phys_line){frame_unrotate(&frame, local.origin),
                            frame_unrotate(&frame, local.direction)};
    }
    phys_chord chord;
    bool is_convex = shape_is_convex(target);
    bool is_crossed = is_convex ? phys_convex_chord(&local, target, &chord)
                                : phys_mesh_chord(&local, &target->mesh, limit, walks, &chord);
    // Bounding the distance first keeps it within what a float can hold.
    if (!is_crossed || chord.exit < 0 || chord.entry > FLT_MAX ||
        (chord.entry > 0 && (float)chord.entry > limit)) {
        return false;
    }
    phys_wide3 normal = is_turned ? frame_rotate(&frame, chord.normal) : chord.normal;
    normal = wide3_normalize_or(normal, wide3_negate(line->direction));
    if (is_convex && chord.entry <= 0 &&
        !starts_inward(line, &chord, normal, position, is_turned)) {
        return false;
    }
    double distance = double_max(chord.entry, 0);
    *hit = (phys_shape_hit){wide3_narrow(wide3_add_scaled(line->origin, line->direction, distance)),
                            wide3_narrow(normal), (float)distance};
    return true;
}

bool phys_shape_raycast(const phys_shape *target, phys_pose pose, phys_ray ray,
                        phys_shape_hit *hit) {
    FLOAT_MODE_SCOPE;
    if (!target || !phys_shape_is_valid(target) || !phys_pose_accept(&pose) ||
        !ray_is_valid(&ray) || vec3_is_zero(ray.direction)) {
        return false;
    }
    phys_line line = line_of_ray(&ray);
    phys_shape_hit unwanted;
    return phys_line_cast(&line, ray.max_distance, target, &pose, tree_walks_fastest(),
                          hit ? hit : &unwanted);
}
