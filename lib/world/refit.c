#include "world/refit.h"

#include "tree/span.h"
#include "world/padding.h"

// Of the ball around a cube whose half extent is 1.
#define CUBE_RADIUS 1.7321f

// Where a collider is now.
typedef struct extent {
    span bounds;
    float size, rounding; // Half of its greatest width, and how far its coordinates may be off.
} extent;

LANE_INLINE extent extent_of(const phys_collider *collider) {
    span bounds = span_of(phys_shape_bounds(&collider->shape, collider->pose));
    lane farthest = lane_max(lane_abs(bounds.low), lane_abs(bounds.high));
    float rounding = ROUNDING_SHARE * vec3_largest(vec3_of_lane(farthest));
    bounds = span_grow(bounds, rounding);
    return (extent){bounds, 0.5f * vec3_largest(vec3_of_lane(bounds.high - bounds.low)), rounding};
}

// What a motion does to one collider: it stays within `turned` as that moves by `shift`.
typedef struct travel {
    span turned;
    lane shift;
} travel;

// For a turn about the centre of mass. No point of a shape without rounding leaves the ball of its
// swing, however wide the turn.
LANE_INLINE span turned_bounds(const phys_collider *collider, const extent *now, float angle) {
    span grown = span_grow(now->bounds, float_min(angle, 2) * collider->swing);
    if (collider->shape.type <= PHYS_SHAPE_CAPSULE) {
        return grown;
    }
    lane centre = lane_of_vec3(collider->centre);
    span ball = span_grow((span){centre, centre}, collider->swing + now->rounding);
    return span_intersection(grown, span_union(ball, now->bounds));
}

// A part that is far from the centre of mass mostly moves along its tangent:
// |R v - v - turn x v| <= angle^2 |v| / 2.
LANE_INLINE travel travel_of(const phys_collider *collider, const extent *now,
                             const phys_delta_pose *delta) {
    span bounds = now->bounds;
    float radius = CUBE_RADIUS * now->size, swing = collider->swing, angle = delta->angle;
    if (2 * radius >= swing || angle >= FAITHFUL_TURN) {
        return (travel){turned_bounds(collider, now, delta_tilt(delta)),
                        lane_of_vec3(delta->translation)};
    }
    phys_vec3 lever = vec3_sub(vec3_of_lane(0.5f * (bounds.low + bounds.high)), collider->centre);
    return (travel){span_grow(bounds, angle * (radius + 0.5f * angle * (swing + radius))),
                    lane_of_vec3(vec3_add(delta->translation, vec3_cross(delta->turn, lever)))};
}

LANE_INLINE float girth(span box) {
    lane size = box.high - box.low;
    return size[0] + size[1] + size[2];
}

// The radius that its course has to hold, or 0 if it is to have none.
static inline float ball_of(const phys_world *world, const phys_collider *collider) {
    const phys_body *body = body_at(world, collider->body);
    float reach = activity_at(world, body->state)->reach;
    float rounding = ROUNDING_SHARE * (vec3_largest(vec3_abs(collider->centre)) + reach);
    bool compact = collider->type == PHYS_BODY_DYNAMIC && !collider->trigger &&
                   shape_is_convex(&collider->shape) &&
                   body->first_collider == body->last_collider &&
                   reach < COMPACT_RATIO * collider->inner_radius;
    return compact ? reach + world->margin + rounding : 0;
}

// Nothing advances a sleeper's course, so one that may soon sleep must have no pace.
static inline bool may_keep_pace(const phys_world *world, uint32_t state) {
    return state_at(world, state)->rest_time == 0 && state_is_awake(world, state);
}

static inline phys_course plot_course(const phys_world *world, const phys_collider *collider,
                                      uint32_t state, float ball, float size) {
    phys_vec3 pace = world->predictions.items[state].translation;
    float stride = vec3_length(pace);
    float leeway = LEEWAY_PADDINGS * padding_for(size) + LEEWAY_SHARE * stride;
    bool paced = stride * COURSE_STEPS > leeway && may_keep_pace(world, state);
    return (phys_course){collider->centre, ball + (paced ? leeway : float_max(leeway, stride)),
                         paced ? pace : VEC3_ZERO, paced ? COURSE_STEPS : 0};
}

static inline bool is_on_course(const phys_world *world, const phys_collider *collider,
                                uint32_t state, float ball) {
    const phys_course *course = course_of(world, collider);
    if (ball == 0 || course->radius == 0) {
        return ball == course->radius;
    }
    float leeway = course->radius - ball;
    phys_vec3 next = world->predictions.items[state].translation;
    return course_stray(course, collider->centre, next) <= leeway &&
           (vec3_is_zero(course->pace) ? leeway <= ball
                                       : course->steps_left > 0 && may_keep_pace(world, state));
}

// All that its ball covers in the last step and the next. A box that holds this spares the search
// for the shape's own bounds.
LANE_INLINE span ball_path(const phys_collider *collider, float ball, const phys_delta_pose *last,
                           const phys_delta_pose *next) {
    lane centre = lane_of_vec3(collider->centre);
    span here = span_grow((span){centre, centre}, ball);
    return span_union(span_sweep(here, -lane_of_vec3(last->translation)),
                      span_sweep(here, lane_of_vec3(next->translation)));
}

LANE_INLINE span roomy_box(span needed, const travel *next, float size, float steps_ahead) {
    lane most = lane_splat(0.5f * steps_ahead * size);
    return span_grow(span_sweep(needed, lane_clamp(steps_ahead * next->shift, -most, most)),
                     padding_for(size));
}

static bool refit_static(phys_world *world, phys_collider *collider) {
    span old = span_of(collider->box), bounds = extent_of(collider).bounds;
    collider->box = span_box(bounds);
    *course_of(world, collider) = (phys_course){0};
    return !(span_contains(old, bounds) && span_contains(bounds, old));
}

bool phys_collider_refit(phys_world *world, phys_collider *collider, uint32_t state,
                         const phys_delta_pose *delta, phys_vec3 detour) {
    if (state == PHYS_STATIC_STATE) {
        return refit_static(world, collider);
    }
    const phys_delta_pose *prediction = &world->predictions.items[state];
    phys_course *course = course_of(world, collider);
    float ball = ball_of(world, collider);
    bool on_course = is_on_course(world, collider, state, ball);
    span old = span_of(collider->box);
    if (on_course && course->steps_left > 0 && vec3_is_zero(detour) &&
        span_contains(old, ball_path(collider, ball, delta, prediction))) {
        return false;
    }
    extent now = extent_of(collider);
    travel next = travel_of(collider, &now, prediction), last = travel_of(collider, &now, delta);
    span needed =
        span_union(span_sweep(next.turned, next.shift), span_sweep(last.turned, -last.shift));
    if (!vec3_is_zero(detour)) {
        span turned = turned_bounds(collider, &now, delta_tilt(delta));
        needed = span_union(needed, span_sweep(turned, lane_of_vec3(detour)));
    }
    needed = span_grow(needed, world->margin);
    span roomy = roomy_box(needed, &next, now.size, ball > 0 ? COURSE_STEPS - 1 : STEPS_AHEAD);
    if (on_course && span_contains(old, needed) && girth(old) <= girth(roomy) + now.size) {
        return false;
    }
    *course = ball > 0 ? plot_course(world, collider, state, ball, now.size) : (phys_course){0};
    collider->box = span_box(roomy);
    return true;
}

float phys_collider_spare_room(const phys_world *world, const phys_collider *collider) {
    const phys_course *course = course_of(world, collider);
    // A trigger, or the corners of a mesh's bounds, may lie beyond their body's `reach`.
    if (collider->trigger || !shape_is_convex(&collider->shape) || course->steps_left > 0) {
        return 0;
    }
    extent now = extent_of(collider);
    span box = span_of(collider->box);
    lane gaps = lane_min(now.bounds.low - box.low, box.high - now.bounds.high);
    float room = -vec3_largest(vec3_of_lane(-gaps)) - world->margin;
    float leeway =
        course->radius - ball_of(world, collider) - vec3_distance(collider->centre, course->centre);
    return (course->radius > 0 ? float_min(room, leeway) : room) - now.rounding;
}

bool phys_collider_extend(phys_world *world, phys_collider *collider, uint32_t state) {
    const phys_delta_pose *prediction = &world->predictions.items[state];
    extent now = extent_of(collider);
    travel next = travel_of(collider, &now, prediction);
    span old = span_of(collider->box);
    span needed = span_grow(span_sweep(next.turned, next.shift), world->margin);
    bool outgrown = !span_contains(old, needed);
    if (outgrown) {
        collider->box = span_box(span_union(old, roomy_box(needed, &next, now.size, STEPS_AHEAD)));
    }
    phys_course *course = course_of(world, collider);
    float radius =
        ball_of(world, collider) + course_stray(course, collider->centre, prediction->translation);
    if (course->radius > 0 && radius > course->radius) {
        course->radius = radius + padding_for(now.size);
        outgrown = true;
    }
    return outgrown;
}
