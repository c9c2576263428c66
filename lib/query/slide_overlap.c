// Getting a sliding body out of the solids that it starts in.
#include "query/slider.h"

enum { MOST_ESCAPE_STEPS = 64 };

// The skin may be pressed in by this share of itself, which is rounding.
#define SKIN_TOLERANCE 0.02f

// A way out that is this many times as long as the overlap is deep would squirt it from a wedge.
#define MOST_LEVERAGE 8.0f

// A dynamic body gives way by itself, unless it is underfoot. Otherwise leaning on the body would
// be enough to move it.
static float depth_of(const phys_slider *slider, const phys_bump *bump, const void *context) {
    unsigned type = slider_type_of(slider, bump), solids = *(const unsigned *)context;
    bool counts = (solids >> type & 1) &&
                  (type != PHYS_BODY_DYNAMIC || slider_may_climb(slider, bump->normal));
    return counts ? -bump->distance - SKIN_TOLERANCE * slider->skin : -1;
}

static bool find_deepest(const phys_slider *slider, phys_vec3 position, unsigned solids,
                         phys_bump *out) {
    return phys_slider_feel(slider, position, 0, depth_of, &solids, out);
}

// Out of a slope that it may climb it goes straight up, so that it does not drift downhill.
static void forbid(const phys_slider *slider, phys_half_spaces *allowed, phys_vec3 moved,
                   const phys_bump *bump) {
    bool gentle =
        slider_may_climb(slider, bump->normal) && slider_height(slider, bump->normal) > 0.5f;
    phys_vec3 way = gentle ? slider->up : bump->normal;
    half_spaces_add(allowed, way,
                    vec3_dot(way, moved) - bump->distance / vec3_dot(way, bump->normal));
}

// Looks for the shortest move that satisfies every bump met so far, never through a static solid.
// If there is none it is false, and the body is left where it had got to.
static bool push_out(phys_slider *slider, unsigned solids, const phys_bump *shove) {
    const phys_vec3 start = slider->now.position;
    phys_half_spaces allowed = {0};
    phys_bump bump = shove ? *shove : (phys_bump){0};
    bool pending = shove != NULL;
    float deepest = slider->skin;
    while (pending || find_deepest(slider, slider->now.position, solids, &bump)) {
        phys_vec3 moved = vec3_sub(slider->now.position, start), target;
        if (half_spaces_are_full(&allowed)) {
            return false;
        }
        forbid(slider, &allowed, moved, &bump);
        deepest = float_max(deepest, -bump.distance);
        // Only a real overlap is a push: one with the skin is not.
        if (bump.distance < -slider->skin) {
            phys_slider_note(slider, &bump, bump.normal);
        }
        if (!phys_half_spaces_nearest(&allowed, VEC3_ZERO, &target) ||
            vec3_length(target) > MOST_LEVERAGE * deepest) {
            return false;
        }
        phys_vec3 motion = vec3_sub(target, moved);
        pending = phys_slider_sweep(slider, slider->now.position, motion, SOLIDS_STATIC, &bump);
        phys_slider_advance(slider, pending ? motion_until(motion, &bump) : motion);
        bump.distance = 0;
    }
    return true;
}

// How far it must go one way to be clear of all static solids; more than `limit` if that fails.
static float escape_distance(const phys_slider *slider, phys_vec3 direction, float limit) {
    float distance = 0;
    phys_bump bump;
    for (int step = 0; step < MOST_ESCAPE_STEPS && distance <= limit; step++) {
        if (!find_deepest(slider, vec3_add_scaled(slider->now.position, direction, distance),
                          SOLIDS_STATIC, &bump)) {
            return distance;
        }
        float cosine = vec3_dot(bump.normal, direction);
        distance += cosine > 0.5f ? -bump.distance / cosine
                                  : float_max(-bump.distance, limit / MOST_ESCAPE_STEPS);
    }
    return FLT_MAX;
}

// Deep in a floor of tiles or triangles, each would push it into the next. So it looks for the
// nearest free place straight up or to a side.
static void escape(phys_slider *slider) {
    phys_vec3 side = vec3_perpendicular(slider->up), other = vec3_cross(slider->up, side);
    const phys_vec3 ways[] = {slider->up, side, vec3_negate(side), other, vec3_negate(other)};
    float shortest = 4 * activity_at(slider->world, slider->body->mover)->reach;
    phys_vec3 best = VEC3_ZERO;
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        float distance = escape_distance(slider, ways[i], shortest);
        if (distance < shortest) {
            shortest = distance;
            best = vec3_scale(ways[i], distance);
        }
    }
    // It may have gone too far: it goes back as far as is free.
    best = slider_reach(slider, vec3_add(slider->now.position, best), vec3_negate(best));
    phys_slider_advance(slider, vec3_sub(best, slider->now.position));
}

void phys_slider_leave_overlap(phys_slider *slider, const phys_bump *shove) {
    const phys_progress start = slider->now;
    if (push_out(slider, SOLIDS_ALL, shove)) {
        return;
    }
    // If it is being crushed, the static solid wins. One that is merely a tight fit is left alone.
    phys_bump bump;
    if (!find_deepest(slider, start.position, SOLIDS_STATIC, &bump) ||
        bump.distance > -2 * slider->skin) {
        bool only_skin = !shove && find_deepest(slider, start.position, SOLIDS_ALL, &bump) &&
                         bump.distance > -2 * slider->skin;
        slider->now = only_skin ? start : slider->now;
        return;
    }
    slider->now = start;
    if (!push_out(slider, SOLIDS_STATIC, NULL)) {
        slider->now = start;
        escape(slider);
    }
}
