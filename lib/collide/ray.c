#include "collide/ray.h"

#include "base/float_mode.h"
#include "shape/material.h"
#include "tree/node.h"

// At a shallower angle than this, a ray that starts just inside a surface is taken to be inside.
static const double LEAST_SLOPE = 1e-3;

// Where a target is. Most are not turned, or are balls, and skip the arithmetic of turning.
typedef struct placement {
    phys_frame frame;
    bool is_turned;
} placement;

static inline void place(placement *at, const phys_pose *pose, bool can_turn) {
    at->is_turned = can_turn && !vec3_is_zero(quat_vector(pose->rotation));
    if (at->is_turned) {
        at->frame = frame_from_pose(*pose);
    } else {
        at->frame = FRAME_IDENTITY;
        at->frame.origin = wide3_from(pose->position);
    }
}

static inline phys_line seen_from(const placement *at, const phys_line *line) {
    phys_wide3 origin = wide3_sub(line->origin, at->frame.origin);
    return at->is_turned ? (phys_line){frame_unrotate(&at->frame, origin),
                                       frame_unrotate(&at->frame, line->direction)}
                         : (phys_line){origin, line->direction};
}

static inline phys_shape_hit entry_hit(const placement *at, const phys_line *line,
                                       const phys_chord *chord) {
    phys_wide3 normal = at->is_turned ? frame_rotate(&at->frame, chord->normal) : chord->normal;
    double distance = double_max(chord->entry, 0);
    return (phys_shape_hit){wide3_narrow(wide3_add_scaled(line->origin, line->direction, distance)),
                            wide3_narrow(wide3_normalize_or(normal, wide3_negate(line->direction))),
                            (float)distance, PHYS_NO_INDEX, PHYS_NO_INDEX};
}

// Whether an origin that is not before the entry is on the surface, and heads in. A caller's floats
// seldom land on a surface exactly, so one that is inside by no more than their rounding counts.
static bool starts_inward(const placement *at, const phys_line *line, const phys_chord *chord) {
    phys_wide3 position = at->frame.origin, normal = wide3_from(entry_hit(at, line, chord).normal);
    phys_wide3 sizes = wide3_add(wide3_abs(line->origin), wide3_abs(position));
    double lever = at->is_turned ? 2 * wide3_length(wide3_sub(line->origin, position)) : 0;
    double rounding = FLT_EPSILON * (wide3_dot(wide3_abs(normal), sizes) + lever);
    double slope = double_max(-wide3_dot(normal, line->direction), LEAST_SLOPE);
    return -chord->entry * slope <= rounding;
}

static inline bool enters_solid(const placement *at, const phys_line *line, const phys_chord *chord,
                                float limit) {
    return chord->entry > 0 ? (float)chord->entry <= limit
                            : chord->exit > -chord->entry && starts_inward(at, line, chord);
}

bool phys_line_cast(const phys_line *line, float limit, const phys_shape *target,
                    const phys_pose *pose, const phys_tree_walks *walks, phys_shape_hit *hit) {
    placement at;
    place(&at, pose, target->type != PHYS_SHAPE_SPHERE);
    phys_line local = seen_from(&at, line);
    phys_chord chord;
    bool is_hit =
        shape_is_convex(target)
            ? phys_convex_chord(&local, target, &chord) && enters_solid(&at, line, &chord, limit)
            : phys_mesh_chord(&local, &target->mesh, limit, walks, &chord);
    if (is_hit) {
        *hit = entry_hit(&at, line, &chord);
        if (!shape_is_convex(target)) {
            hit_set_triangle(hit, target->mesh.data, chord.triangle);
        }
    }
    return is_hit;
}

uint32_t phys_lines_cast(const phys_line *lines, const float *limits, uint32_t members,
                         const phys_mesh_shape *target, const phys_pose *pose,
                         const phys_tree_walks *walks, phys_shape_hit *hits) {
    placement at;
    place(&at, pose, true);
    phys_line local[PHYS_VOLLEY_SIZE];
    for (uint32_t i = 0; i < PHYS_VOLLEY_SIZE; i++) {
        local[i] = seen_from(&at, &lines[i]);
    }
    phys_chord chords[PHYS_VOLLEY_SIZE];
    uint32_t hitting = phys_mesh_chords(local, limits, members, target, walks, chords);
    for (uint32_t left = hitting; left;) {
        uint32_t i = slots_pop(&left);
        hits[i] = entry_hit(&at, &lines[i], &chords[i]);
        hit_set_triangle(&hits[i], target->data, chords[i].triangle);
    }
    return hitting;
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
