// Getting a sliding body out of the solids that it starts in.
#include "query/slider.h"

// It looks for a way out this many times, in steps of this share of its size.
enum { ESCAPE_STEPS = 16 };
#define ESCAPE_SHARE 0.25f

// The skin may be pressed in by this share of itself, which is rounding.
#define SKIN_TOLERANCE 0.02f

// A way out that is this many times as long as the overlap is deep would squirt it from a wedge.
#define MOST_LEVERAGE 8.0f

// Left this many skins deep in a kinematic solid, the body is being crushed.
#define CRUSHING_DEPTH 4.0f

// A dynamic body gives way by itself, unless it is underfoot. Otherwise leaning on the body would
// be enough to move it. Nor does an overlap count that the body's locks hold it in.
static float depth_of(const phys_slider *slider, const phys_slide_contact *contact,
                      const void *context) {
    unsigned type = slider_type_of(slider, contact), solids = *(const unsigned *)context;
    bool counts = (solids >> type & 1) &&
                  (type != PHYS_BODY_DYNAMIC || slider_may_climb(slider, contact->normal));
    counts = counts && vec3_length(slider_unlocked(slider, contact->normal)) > 1 / MOST_LEVERAGE;
    return counts ? -contact->distance - SKIN_TOLERANCE * slider->skin : -1;
}

static bool find_deepest(const phys_slider *slider, phys_vec3 position, unsigned solids,
                         phys_slide_contact *out) {
    return phys_slider_best_contact(slider, position, 0, depth_of, &solids, out);
}

// The moves from a starting point that leave every contact met so far.
typedef struct ways_out {
    phys_vec3 start;
    phys_half_spaces allowed;
    float deepest;
} ways_out;

// Adds a contact that was met at a position, and gives the nearest place that leaves them all. Out
// of a slope that it may climb the body goes straight up, so that it does not drift downhill.
static bool add_contact(const phys_slider *slider, ways_out *ways, phys_vec3 position,
                        const phys_slide_contact *contact, phys_vec3 *out) {
    if (half_spaces_are_full(&ways->allowed)) {
        return false;
    }
    bool gentle =
        slider_may_climb(slider, contact->normal) && slider_height(slider, contact->normal) > 0.5f;
    phys_vec3 way = gentle ? slider->up : contact->normal, move;
    float offset = vec3_dot(way, vec3_sub(position, ways->start)) -
                   contact->distance / vec3_dot(way, contact->normal);
    ways->deepest = float_max(ways->deepest, -contact->distance);
    if (!slider_add_bound(slider, &ways->allowed, way, offset) ||
        !phys_half_spaces_nearest(&ways->allowed, VEC3_ZERO, &move) ||
        vec3_length(move) > MOST_LEVERAGE * ways->deepest) {
        return false;
    }
    *out = vec3_add(ways->start, move);
    return true;
}

static bool clear_statics(const phys_slider *slider, phys_vec3 *position) {
    ways_out ways = {.start = *position};
    phys_slide_contact contact;
    while (find_deepest(slider, *position, SOLIDS_STATIC, &contact)) {
        if (!add_contact(slider, &ways, *position, &contact, position)) {
            return false;
        }
    }
    return true;
}

// Deep in a floor of tiles or triangles, each would push the body into the next. So it also tries
// from further up and to each side, for any free place that is nearer than `distance`.
static void escape(phys_slider *slider, phys_vec3 start, float distance) {
    phys_vec3 side = vec3_perpendicular(slider->up), other = vec3_cross(slider->up, side);
    const phys_vec3 ways[] = {slider->up, side, vec3_negate(side), other, vec3_negate(other)};
    float step = ESCAPE_SHARE * activity_at(slider->world, slider->body->state)->reach;
    for (int steps = 1; steps <= ESCAPE_STEPS && step * (float)(steps - 1) < distance; steps++) {
        for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
            phys_vec3 offset = vec3_scale(slider_unlocked(slider, ways[i]), step * (float)steps);
            phys_vec3 position = vec3_add(start, offset);
            if (!clear_statics(slider, &position)) {
                continue;
            }
            position = slider_reach(slider, position, vec3_negate(offset));
            if (vec3_distance(position, start) < distance) {
                distance = vec3_distance(position, start);
                slider->now.position = position;
            }
        }
    }
}

// One that is merely a tight fit, with no room for its skin, is left where it is.
static void leave_statics(phys_slider *slider) {
    phys_vec3 start = slider->now.position, position = start;
    phys_slide_contact contact;
    if (clear_statics(slider, &position)) {
        slider->now.position = position;
        if (vec3_distance(position, start) > slider->girth) {
            escape(slider, start, vec3_distance(position, start) - slider->skin);
        }
    } else if (find_deepest(slider, start, SOLIDS_STATIC, &contact) &&
               contact.distance < -2 * slider->skin) {
        escape(slider, start, FLT_MAX);
    }
}

static bool body_has_moved(const phys_slider *slider, const phys_slide_contact *contact) {
    const phys_delta_pose *delta =
        &slider->world->solver.deltas.items[slider_body_of(slider, contact)->state];
    return !vec3_is_zero(delta->translation) || delta->angle > 0;
}

// Static solids stop this, so a body that is crushed against one stays on its side. Returns whether
// it got clear.
static bool leave_movers(phys_slider *slider, const phys_slide_contact *shove) {
    phys_progress *now = &slider->now;
    ways_out ways = {.start = now->position};
    phys_slide_contact contact = shove ? *shove : (phys_slide_contact){0};
    bool pending = shove != NULL;
    while (pending || find_deepest(slider, now->position, SOLIDS_ALL & ~SOLIDS_STATIC, &contact)) {
        // Only a solid that has just moved pushes by pressing in the skin alone.
        bool moving = slider->is_behind && body_has_moved(slider, &contact);
        if (pending || moving || contact.distance < -(1 + SKIN_TOLERANCE) * slider->skin) {
            phys_slider_note(slider, &contact, contact.normal);
        }
        phys_vec3 target;
        if (!add_contact(slider, &ways, now->position, &contact, &target)) {
            return false;
        }
        phys_vec3 motion = vec3_sub(target, now->position);
        pending = phys_slider_sweep(slider, now->position, motion, SOLIDS_STATIC, &contact);
        phys_slider_advance(slider, pending ? motion_until(motion, &contact) : motion);
        contact.distance = 0;
    }
    return true;
}

// `moved` is how far it has got since the shove was found. A fast solid may be past it by now.
static bool is_crushed(const phys_slider *slider, const phys_slide_contact *shove,
                       phys_vec3 moved) {
    float limit = -CRUSHING_DEPTH * slider->skin;
    phys_slide_contact contact;
    return (shove && shove->distance + vec3_dot(moved, shove->normal) < limit) ||
           (find_deepest(slider, slider->now.position, SOLIDS_KINEMATIC, &contact) &&
            contact.distance < limit);
}

void phys_slider_leave_overlap(phys_slider *slider, const phys_slide_contact *shove) {
    phys_vec3 start = slider->now.position;
    phys_slide_contact contact;
    if (shove || find_deepest(slider, start, SOLIDS_ALL, &contact)) {
        leave_statics(slider);
        slider->crushed = !leave_movers(slider, shove) &&
                          is_crushed(slider, shove, vec3_sub(slider->now.position, start));
    }
}
