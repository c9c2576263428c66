#include "step/landing.h"

#include "collide/distance.h"
#include "collide/manifold_clip.h"
#include "collide/manifold_solid.h"

static float separation_after(const phys_sides *sides, const phys_meeting *meeting,
                              phys_vec3 normal, phys_manifold_point point) {
    return point.separation +
           sides_opening(sides, normal, point.position, vec3_negate(meeting->centres[0]));
}

static phys_manifold_point lowest_after_turn(const phys_sides *sides, const phys_meeting *meeting,
                                             const phys_manifold *manifold) {
    phys_solid solid = {0};
    solid_place(&solid, &sides->b->shape, meeting->poses[1]);
    phys_vec3 turn = shape_surface_turn(&sides->b->shape, solid.axes.y,
                                        vec3_sub(sides->delta_b->turn, sides->delta_a->turn));
    phys_vec3 down = quat_unrotate(phys_quat_from_turn(turn), vec3_negate(manifold->normal));
    phys_vec3 lowest = solid_top(&solid, down);
    const phys_manifold_point *known = &manifold->points[0];
    return (phys_manifold_point){
        lowest, known->separation + vec3_dot(manifold->normal, vec3_sub(lowest, known->position))};
}

// Whether a is there to meet it, where it will come down on the manifold's plane.
static bool is_over_a(const phys_world *world, const phys_sides *sides, const phys_meeting *meeting,
                      phys_vec3 normal, phys_manifold_point point) {
    phys_vec3 move =
        vec3_add(sides_translation(sides), vec3_cross(sides->delta_b->turn, point.position));
    move = vec3_add_scaled(move, normal, -vec3_dot(move, normal));
    phys_pose foot = {vec3_add(vec3_add_scaled(point.position, normal, -point.separation), move),
                      QUAT_IDENTITY};
    phys_shape speck = phys_shape_sphere(SWEEP_TOLERANCE);
    phys_closest_points closest;
    return phys_find_closest(&sides->a->shape, meeting->poses[0], &speck, foot,
                             close_distance(world), &closest) &&
           closest.distance <= close_distance(world);
}

void phys_add_landing_point(const phys_world *world, const phys_sides *sides,
                            const phys_meeting *meeting, phys_manifold *manifold) {
    phys_vec3 normal = manifold->normal;
    uint32_t nearest = deepest_index(manifold->points, manifold->point_count), spare = 0;
    float least = 0, most = -FLT_MAX;
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        float after = separation_after(sides, meeting, normal, manifold->points[i]);
        least = float_min(least, after);
        spare = i != nearest && after > most ? i : spare;
        most = i != nearest ? float_max(most, after) : most;
    }
    phys_manifold_point landing = lowest_after_turn(sides, meeting, manifold);
    if (separation_after(sides, meeting, normal, landing) < least - sides_slack(sides) &&
        is_over_a(world, sides, meeting, normal, landing)) {
        bool has_room = manifold->point_count < PHYS_MAX_MANIFOLD_POINTS;
        manifold->points[has_room ? manifold->point_count++ : spare] = landing;
    }
}
