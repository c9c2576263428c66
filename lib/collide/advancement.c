// Conservative advancement (Mirtich 1996), with a second-order bound on the motion.
//
// Along an axis, the separation of two proxies is the least of the separations of their points. If
// none of those accelerates faster than k, then between two times it sags below its chord by no
// more than a parabola of that curvature. So two samples prove a whole span of time to be clear,
// however the proxies tumble in it, and no crossing is stepped over. The axis may be fixed, turn
// with a proxy, or swing from the normal at one time to that at the other.
#include "collide/advancement.h"

#include "math/nearest.h"

// Any two proxies get a few axes. Those beyond come from a store for the whole search, or each of
// two meshes' many pairs of triangles could use as many.
enum { FEW_AXES = 8, MOST_AXES = 4096, AXES_IN_STORE = 8 * MOST_AXES, MOST_SPANS = 12 };

// The share of the distance by which an axis may fall short of the best.
#define LOOSENESS 0.05

// Other axes are tried if less than this share of the way to a guess is found to be clear.
#define SLOW_SHARE 0.25

// A guess may land in overlap, where any nearby way out serves. GJK's clearance for that, in
// tolerances.
#define PROBE_CLEARANCE 4

static phys_frame frame_after(const phys_path *path, double time) {
    phys_frame frame = path->start;
    if (path->angle > 0) {
        phys_quat turned = phys_quat_from_turn(vec3_scale(path->turn, (float)time));
        phys_frame turn = frame_from_pose((phys_pose){VEC3_ZERO, turned});
        frame.x = frame_rotate(&turn, frame.x);
        frame.y = frame_rotate(&turn, frame.y);
        frame.z = frame_rotate(&turn, frame.z);
        frame.origin = wide3_sub(path->pivot, frame_rotate(&frame, path->local_pivot));
    }
    frame.origin = wide3_add_scaled(frame.origin, path->translation, time);
    return frame;
}

void phys_path_init(phys_path *path, const phys_shape *shape, const phys_motion *motion) {
    path->pivot = wide3_from(motion->pivot);
    path->translation = wide3_from(motion->translation);
    path->turn = motion->turn;
    if (shape->type == PHYS_SHAPE_SPHERE) {
        path->start = FRAME_IDENTITY;
        path->start.origin = wide3_from(motion->start.position);
        if (vec3_is_zero(vec3_sub(motion->start.position, motion->pivot))) {
            path->turn = VEC3_ZERO;
        }
    } else {
        path->start = frame_from_pose(motion->start);
    }
    path->local_pivot = frame_unapply(&path->start, path->pivot);
    path->axis = wide3_normalize_or(wide3_from(path->turn), WIDE3_ZERO);
    path->angle = wide3_dot(path->axis, wide3_from(path->turn));
    path->end = frame_after(path, 1);
}

phys_frame phys_path_frame(const phys_path *path, double time) {
    return time == 0 ? path->start : time == 1 ? path->end : frame_after(path, time);
}

// The corners of a box around the core, or the core's own; returns how many.
static int outer_points(const phys_convex *proxy, phys_wide3 points[8]) {
    if (proxy->kind == PHYS_CONVEX_TRIANGLE) {
        memcpy(points, proxy->corners, sizeof proxy->corners);
        return 3;
    }
    phys_wide3 low = wide3_negate(proxy->half), high = proxy->half;
    if (proxy->kind == PHYS_CONVEX_HULL) {
        low = wide3_from(proxy->hull->bounds.min);
        high = wide3_from(proxy->hull->bounds.max);
    }
    // A curved core counts as its axis here. A ball at its end does not move as it turns, and a rim
    // is allowed for apart.
    bool is_slender = convex_is_round(proxy) || kind_is_curved(proxy->kind);
    int count = proxy->kind == PHYS_CONVEX_POINT ? 1 : is_slender ? 2 : 8;
    for (int i = 0; i < count; i++) {
        phys_wide3 local = {i & 2 ? low.x : high.x, i & 1 ? low.y : high.y, i & 4 ? low.z : high.z};
        points[i] = wide3_add(proxy->frame.origin, is_slender ? wide3_along(1, local.y) : local);
    }
    return count;
}

void phys_swept_init(phys_swept *swept, const phys_path *path, const phys_convex *proxy) {
    phys_wide3 points[8], axis = frame_unrotate(&path->start, path->axis);
    double from_pivot = 0, from_axis = 0;
    for (int i = outer_points(proxy, points); i-- > 0;) {
        phys_wide3 arm = wide3_sub(points[i], path->local_pivot);
        from_pivot = double_max(wide3_length_squared(arm), from_pivot);
        from_axis = double_max(wide3_length_squared(wide3_cross(arm, axis)), from_axis);
    }
    swept->path = path;
    swept->proxy = *proxy;
    swept->reach = sqrt(from_pivot);
    swept->speed = path->angle * sqrt(from_axis);
    swept->acceleration = path->angle * swept->speed;
    swept->precesses = kind_has_rim(proxy->kind);
    if (swept->precesses) {
        // A rim can be followed by points that do not spin with it, and only swing with its axis.
        double swing = path->angle * wide3_length(wide3_cross(axis, proxy->frame.y));
        double rim = double_max(proxy->half.x, proxy->half.z);
        swept->reach += rim;
        swept->speed += rim * swing;
        swept->acceleration += rim * swing * (swing + path->angle);
    }
}

double phys_swept_acceleration_in(const phys_swept *swept, const phys_path *path) {
    if (path->angle == 0) {
        return swept->acceleration;
    }
    phys_wide3 drift = wide3_sub(swept->path->translation, path->translation);
    phys_wide3 first = wide3_sub(swept->path->pivot, path->pivot), last = wide3_add(first, drift);
    double from_axis = sqrt(double_max(wide3_length_squared(wide3_cross(first, path->axis)),
                                       wide3_length_squared(wide3_cross(last, path->axis))));
    double speed = wide3_length(wide3_cross(drift, path->axis)) + swept->speed;
    // Its own, the Coriolis and the centrifugal.
    return swept->acceleration +
           path->angle * (2 * speed + path->angle * (from_axis + swept->reach));
}

// Both swept proxies' frames at one time.
typedef struct moment {
    double time;
    phys_frame a, b;
} moment;

typedef struct swept_pair {
    const phys_swept *a, *b;
    double tolerance;
    double end; // No later time is of interest.
} swept_pair;

// A direction from a to b that is fixed in the world, or turns with one of the swept proxies.
typedef struct separating_axis {
    enum { FIXED, TURNS_WITH_A, TURNS_WITH_B } kind;
    phys_wide3 direction; // In the frame that it is fixed in.
    double curvature;
} separating_axis;

static moment moment_at(const swept_pair *pair, double time) {
    return (moment){time, phys_path_frame(pair->a->path, time),
                    phys_path_frame(pair->b->path, time)};
}

static double height_in(const phys_swept *swept, const phys_frame *frame, phys_wide3 direction) {
    return convex_height(&swept->proxy, frame_unrotate(frame, direction)) +
           wide3_dot(frame->origin, direction);
}

static double axis_separation(const swept_pair *pair, const separating_axis *axis,
                              const moment *at) {
    phys_wide3 direction = axis->direction;
    if (axis->kind != FIXED) {
        direction = frame_rotate(axis->kind == TURNS_WITH_A ? &at->a : &at->b, direction);
    }
    return -height_in(pair->b, &at->b, wide3_negate(direction)) -
           height_in(pair->a, &at->a, direction);
}

static double acceleration_along(const phys_swept *swept, phys_wide3 direction) {
    if (swept->precesses || swept->acceleration == 0) {
        return swept->acceleration;
    }
    return swept->acceleration * wide3_length(wide3_cross(direction, swept->path->axis));
}

static separating_axis fixed_axis(const swept_pair *pair, phys_wide3 direction) {
    return (separating_axis){FIXED, direction,
                             acceleration_along(pair->a, direction) +
                                 acceleration_along(pair->b, direction)};
}

static separating_axis turning_axis(const swept_pair *pair, bool with_a, const moment *at,
                                    phys_wide3 direction) {
    const phys_swept *owner = with_a ? pair->a : pair->b, *other = with_a ? pair->b : pair->a;
    return (separating_axis){with_a ? TURNS_WITH_A : TURNS_WITH_B,
                             frame_unrotate(with_a ? &at->a : &at->b, direction),
                             phys_swept_acceleration_in(other, owner->path)};
}

// The part of a span that is sure to be clear, given the room at its ends and the parabola's sag:
// the first root of room_before + (room_after - room_before) u - sag u (1 - u), or 1.
static double clear_fraction(double room_before, double room_after, double sag) {
    double fall = room_before - room_after + sag;
    double discriminant = fall * fall - 4 * sag * room_before;
    if (fall <= 0 || discriminant < 0) {
        return 1;
    }
    return double_min(2 * room_before / (fall + sqrt(discriminant)), 1);
}

// A time up to which the axis keeps the proxies at least half the tolerance apart.
static double follow_axis(const swept_pair *pair, const separating_axis *axis, const moment *from,
                          int spans) {
    double least = pair->tolerance / 2, time = from->time, span = 1;
    double room = axis_separation(pair, axis, from) - least;
    while (room > least / 2 && spans-- > 0) {
        moment ahead = moment_at(pair, double_min(time + span, 1));
        span = ahead.time - time;
        double room_ahead = axis_separation(pair, axis, &ahead) - least;
        double fraction = clear_fraction(room, room_ahead, axis->curvature * span * span / 2);
        span *= fraction;
        time = fraction == 1 ? ahead.time : time + span;
        if (time >= pair->end || spans == 0) {
            break;
        }
        if (fraction < 1) {
            ahead = moment_at(pair, time);
            room_ahead = axis_separation(pair, axis, &ahead) - least;
        }
        room = room_ahead;
        span *= 2;
    }
    return time;
}

// A time up to which some axis along the present normal keeps the proxies apart.
static double follow_normal(const swept_pair *pair, const moment *now, phys_wide3 normal) {
    separating_axis axis = fixed_axis(pair, normal);
    double time = follow_axis(pair, &axis, now, MOST_SPANS);
    // A face that turns under something small soon tilts a fixed axis out of use.
    for (int with_a = 0; with_a < 2 && time < pair->end; with_a++) {
        if ((with_a ? pair->a : pair->b)->speed > 0) {
            axis = turning_axis(pair, with_a, now, normal);
            time = double_max(time, follow_axis(pair, &axis, now, MOST_SPANS));
        }
    }
    return time;
}

// Whether a triangle's own plane keeps the other proxy off for all the time that is of interest.
static bool plane_keeps_apart(const swept_pair *pair, const moment *start) {
    phys_wide3 normal = wide3_normalize_or(triangle_normal(pair->a->proxy.corners), WIDE3_ZERO);
    phys_wide3 direction = frame_rotate(&start->a, normal);
    phys_wide3 other = frame_apply(&start->b, phys_convex_support(&pair->b->proxy, WIDE3_ZERO));
    if (wide3_dot(direction, wide3_sub(other, frame_apply(&start->a, pair->a->proxy.corners[0]))) <
        0) {
        direction = wide3_negate(direction);
    }
    separating_axis axis = pair->a->speed > 0 ? turning_axis(pair, true, start, direction)
                                              : fixed_axis(pair, direction);
    swept_pair wary = *pair;
    wary.tolerance *= 2;
    return follow_axis(&wary, &axis, start, 1) >= pair->end;
}

// The proxies at one time.
typedef struct sample {
    moment at;
    phys_separation separation;
} sample;

// Beyond `reach`, any axis that is nearly the best will do.
static void measure(const swept_pair *pair, double reach, phys_warm_start *warm, sample *s) {
    phys_frame a_from_b = frame_relative(&s->at.b, &s->at.a);
    phys_convex b_in_a = phys_convex_seen_from(&pair->b->proxy, &a_from_b);
    phys_separation separation;
    phys_convex_separation_from(&pair->a->proxy, &b_in_a, reach, warm, &separation);
    warm->normal = separation.normal;
    s->separation = separation_place(&separation, &s->at.a);
}

static phys_wide3 velocity_at(const phys_path *path, double time, phys_wide3 point) {
    phys_wide3 arm = wide3_sub(point, wide3_add_scaled(path->pivot, path->translation, time));
    return wide3_add(path->translation, wide3_cross(wide3_from(path->turn), arm));
}

// How fast the nearest points approach each other.
static double closing_speed(const swept_pair *pair, const sample *now) {
    const phys_separation *nearest = &now->separation;
    phys_wide3 approach = wide3_sub(velocity_at(pair->a->path, now->at.time, nearest->on_a),
                                    velocity_at(pair->b->path, now->at.time, nearest->on_b));
    return wide3_dot(approach, nearest->normal);
}

// When they would meet if they kept their velocities: a step of Newton's method.
static double guess_impact(const swept_pair *pair, const sample *now) {
    double closing = double_max(closing_speed(pair, now), 0);
    return now->at.time + unit_quotient(now->separation.distance - 0.75 * pair->tolerance, closing);
}

// The part of the span between two samples that is sure to be clear. Along an axis n that swings
// evenly from one normal to the other, an offset p has (n . p)'' = 2 n' . p' + n . p''.
static double clear_between(const swept_pair *pair, const sample *from, const sample *to) {
    const phys_swept *a = pair->a, *b = pair->b;
    phys_wide3 swing = wide3_sub(to->separation.normal, from->separation.normal);
    double span = to->at.time - from->at.time, least = pair->tolerance / 2;
    double sideways = wide3_dot(swing, wide3_sub(b->path->translation, a->path->translation)) +
                      wide3_length(swing) * (a->speed + b->speed);
    double sag = span * (double_max(sideways, 0) + span * (a->acceleration + b->acceleration) / 2);
    return clear_fraction(from->separation.distance - least, to->separation.distance - least, sag);
}

// The separation closes no faster than the points move along its normal. With no turning, that is
// exactly how it closes. And however fast a spin is, it moves no point by more than a diameter.
static double earliest_impact(const swept_pair *pair, const sample *now) {
    const phys_swept *sides[2] = {pair->a, pair->b};
    phys_wide3 drift = wide3_sub(pair->a->path->translation, pair->b->path->translation);
    double room = now->separation.distance - pair->tolerance / 2, room_left = room;
    double closing = wide3_dot(drift, now->separation.normal), closing_left = closing;
    for (int i = 0; i < 2; i++) {
        bool whirls = sides[i]->speed > 2 * sides[i]->reach;
        closing += sides[i]->speed;
        closing_left += whirls ? 0 : sides[i]->speed;
        room_left -= whirls ? 2 * sides[i]->reach : 0;
    }
    double span = unit_quotient(room, double_max(closing, 0));
    if (room_left > 0 && room_left < room) {
        span = double_max(span, unit_quotient(room_left, double_max(closing_left, 0)));
    }
    return now->at.time + span;
}

// Moves on to the next time at which the proxies need to be looked at, if there is one.
static bool advance(const swept_pair *pair, phys_warm_start *warm, sample *now) {
    double start = now->at.time, time = earliest_impact(pair, now);
    bool turns = pair->a->speed + pair->b->speed > 0;
    double guess = turns ? double_min(guess_impact(pair, now), pair->end) : time;
    if (turns && time < guess && guess == pair->end) {
        separating_axis axis = fixed_axis(pair, now->separation.normal);
        time = double_max(time, follow_axis(pair, &axis, &now->at, 1));
    }
    if (time < guess) {
        sample ahead = {.at = moment_at(pair, guess)};
        warm->clearance = PROBE_CLEARANCE * pair->tolerance;
        measure(pair, pair->tolerance, warm, &ahead);
        warm->clearance = 0;
        double clear = clear_between(pair, now, &ahead);
        if (clear == 1) {
            *now = ahead;
            return guess < pair->end;
        }
        time = double_max(time, start + clear * (guess - start));
        if (clear < SLOW_SHARE) {
            time = double_max(time, follow_normal(pair, &now->at, now->separation.normal));
        }
    }
    if (time >= pair->end) {
        return false;
    }
    now->at = moment_at(pair, time);
    measure(pair, pair->tolerance, warm, now);
    return true;
}

// The foot of a ramp may be close, and yet have no contact until the shape is over it.
static bool is_held(const swept_pair *pair, const phys_held *held, const sample *now) {
    const phys_separation *start = &now->separation;
    bool has_contact = held->normal_count == 0 || pair->a->proxy.kind != PHYS_CONVEX_TRIANGLE ||
                       closing_speed(pair, now) <= held->distance;
    for (uint32_t i = 0; i < held->normal_count; i++) {
        has_contact |=
            fabs(wide3_dot(wide3_from(held->normals[i]), start->normal)) > SAME_MANIFOLD_COSINE;
    }
    return has_contact && start->distance <= held->distance;
}

bool phys_conservative_advancement(const phys_swept *a, const phys_swept *b,
                                   phys_impact_search *search) {
    swept_pair pair = {a, b, search->tolerance, search->time};
    sample now;
    now.at = moment_at(&pair, 0);
    if (a->proxy.kind == PHYS_CONVEX_TRIANGLE && plane_keeps_apart(&pair, &now.at)) {
        return false;
    }
    phys_warm_start warm = {.keys = {search->keys[0], search->keys[1], search->keys[2]},
                            .precision = 1e-4 * search->tolerance,
                            .looseness = LOOSENESS,
                            .trusted_depth = DBL_MAX};
    double reach = search->held ? search->held->distance : 0;
    measure(&pair, double_max(search->tolerance, reach), &warm, &now);
    memcpy(search->keys, warm.keys, sizeof warm.keys);
    if (search->held && is_held(&pair, search->held, &now)) {
        return false;
    }
    // Should the steps run out, stopping short is the safe answer. A spin of more radians than
    // there are steps cannot be followed, so it gets that answer soon.
    int steps = a->path->angle + b->path->angle < MOST_AXES ? MOST_AXES : FEW_AXES;
    for (int step = 0; now.separation.distance > search->tolerance && step < steps; step++) {
        if (step >= FEW_AXES && search->axes_drawn++ >= AXES_IN_STORE) {
            break;
        }
        if (!advance(&pair, &warm, &now)) {
            return false;
        }
    }
    memcpy(search->keys, warm.keys, sizeof warm.keys);
    search->found = true;
    search->time = now.at.time;
    search->separation = now.separation;
    return true;
}
