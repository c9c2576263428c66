// A kinematic body in the course of one slide. Nothing in the world changes until it is over, but
// for the touch notes, which a path that is given up takes back.
//
// Positions and points are measured from where the body's centre began, so they keep their
// precision far from the world's origin. The body is swept with a thin skin around it: that gives
// even two boxes a normal, and keeps it off the seams of what it slides along.
#ifndef PHYS_QUERY_SLIDER_H
#define PHYS_QUERY_SLIDER_H

#include "math/half_spaces.h"
#include "world/world.h"

// Where the body meets a solid.
typedef struct phys_slide_contact {
    phys_vec3 point;         // On the solid.
    phys_vec3 normal;        // From the solid to the body.
    float distance;          // Along a sweep; otherwise from the skin, negative if inside it.
    uint32_t collider, part; // The solid, and the body's own collider.
    uint32_t triangle;       // Only to break ties.
} phys_slide_contact;

// What the body stands on.
typedef struct phys_ground {
    bool found;
    phys_slide_contact contact;
    phys_vec3 normal; // The contact's if it is gentle enough; on the edge or face of a step, up.
} phys_ground;

// How far a slide has got. Copying it marks a point to go back to.
typedef struct phys_progress {
    phys_vec3 position;
    phys_ground ground;
    bool blocked;
    uint32_t notes; // How many of the world's touch notes are in use.
} phys_progress;

typedef struct phys_slider {
    phys_world *world;
    const phys_body *body;
    phys_vec3 origin; // In the world.
    phys_vec3 up;
    float skin;
    float girth; // The radius of a ball that fits inside the body.
    float step_height;
    float least_cosine; // Of a slope that it may climb.
    float gradient;     // Its tangent, up to a limit.
    uint32_t first_note;
    bool is_trial;    // Its path is not the one that it will be seen to take.
    bool is_behind;   // The last step has moved other bodies, and it has yet to follow.
    uint32_t support; // In a step: the movable body that it stood on, if that is known,
    phys_vec3 foot;   // and where.
    bool displaces; // It passes through dynamic bodies, which would give way, but for its support.
    bool crushed;
    bool out_of_memory;
    phys_progress now;
} phys_slider;

// Which solids a search sees: a bit for each phys_body_type.
enum {
    SOLIDS_STATIC = 1 << PHYS_BODY_STATIC,
    SOLIDS_KINEMATIC = 1 << PHYS_BODY_KINEMATIC,
    SOLIDS_DYNAMIC = 1 << PHYS_BODY_DYNAMIC,
    SOLIDS_ALL = SOLIDS_STATIC | SOLIDS_KINEMATIC | SOLIDS_DYNAMIC,
};

// The body stands on what is no further below its skin than this (m).
#define SLIDE_GROUND_REACH 0.009f

// A steeper face than this, as a cosine, is a wall that nothing rests on.
#define SLIDE_LEAST_UPRIGHT 0.001f

// A shorter move is rounding (m).
#define SLIDE_LEAST_MOVE 1e-6f

// ---- slider.c

phys_slider phys_slider_begin(phys_world *world, const phys_body *body, float step_height,
                              float max_slope);

// Leaves the slide's touch notes in the world. False, with none left, if memory ran out.
bool phys_slider_finish(phys_slider *slider);

// The velocity of a point that is fixed to a body, which may be a walker.
phys_vec3 phys_slider_velocity_at(const phys_slider *slider, const phys_body *body,
                                  phys_vec3 point);

// The velocity that a support gives the body, which stands on it at `foot`. The body tilts with
// that point, but goes round with its own middle: where a flat sole touches is any of many points.
phys_vec3 phys_slider_ride_velocity(const phys_slider *slider, const phys_body *support,
                                    phys_vec3 foot);

// ---- slide_sense.c: looking at the world. No result depends on the layout of a tree.

// The first solid that the body would meet on its way from a position.
bool phys_slider_sweep(const phys_slider *slider, phys_vec3 from, phys_vec3 motion, unsigned solids,
                       phys_slide_contact *out);

// The same for one of its colliders and one solid.
bool phys_slider_sweep_pair(const phys_slider *slider, uint32_t part, uint32_t collider,
                            phys_vec3 from, phys_vec3 motion, phys_slide_contact *out);

// The first solid that a ray meets on its way straight down.
bool phys_slider_ray_down(const phys_slider *slider, uint32_t part, phys_vec3 from, float depth,
                          phys_slide_contact *out);

// How much a search wants a contact. The highest wins, and one below zero is passed over.
typedef float phys_slide_score(const phys_slider *slider, const phys_slide_contact *contact,
                               const void *context);

// The best of the convex solids and the triangles that are within `reach` of the skin.
bool phys_slider_best_contact(const phys_slider *slider, phys_vec3 position, float reach,
                              phys_slide_score *score, const void *context,
                              phys_slide_contact *out);

// How far along a unit direction the body reaches from a position, without its skin.
float phys_slider_extent(const phys_slider *slider, phys_vec3 position, phys_vec3 direction);

// Moves the body, and notes the triggers that it enters on the way.
void phys_slider_advance(phys_slider *slider, phys_vec3 motion);

// Notes that a solid pushed the body.
void phys_slider_note(phys_slider *slider, const phys_slide_contact *contact, phys_vec3 normal);

// ---- slide_ground.c: what can be stood on.

// What the body would stand on after going down by no more than `depth`. The contact's distance is
// how far that is.
phys_ground phys_slider_find_ground(const phys_slider *slider, phys_vec3 from, float depth);

// The same, for a sweep downward that has brought it to a position.
phys_ground phys_slider_ground_at(const phys_slider *slider, phys_vec3 position,
                                  const phys_slide_contact *contact);

// The same, with no regard to whatever else it touches there.
phys_ground phys_slider_ground_on(const phys_slider *slider, phys_vec3 position,
                                  const phys_slide_contact *contact);

// Whether a point is too far above the ground to be stepped up to.
bool phys_slider_is_too_high(const phys_slider *slider, const phys_ground *from, phys_vec3 point);

// Whether a contact is on an edge with a drop before it, however gentle its normal.
bool phys_slider_is_ledge(const phys_slider *slider, const phys_slide_contact *contact);

// ---- slide_carry.c and slide_overlap.c: what the last step did to the body.

// Moves it with what it stood on, if it is behind, and out of what has moved into it.
void phys_slider_follow(phys_slider *slider);

// Moves it out of the solids that it overlaps, and out of one more contact if that is not null.
// If a kinematic solid leaves it no way out, it is crushed.
void phys_slider_leave_overlap(phys_slider *slider, const phys_slide_contact *shove);

// ---- slide_move.c

// Moves it as far as the world lets it, along floors and walls and up steps.
void phys_slider_move(phys_slider *slider, phys_vec3 motion);

static inline bool collider_slides(const phys_collider *collider) { return !collider->trigger; }

static inline float slider_height(const phys_slider *slider, phys_vec3 v) {
    return vec3_dot(v, slider->up);
}

// The part of a vector that is at right angles to up.
static inline phys_vec3 slider_level(const phys_slider *slider, phys_vec3 v) {
    return vec3_add_scaled(v, slider->up, -slider_height(slider, v));
}

// The part of a vector that the body's locks leave it.
static inline phys_vec3 slider_unlocked(const phys_slider *slider, phys_vec3 v) {
    return vec3_unlocked(slider->body->position_locks, v);
}

// Adds a half-space as the body meets it within its locks. False if it cannot move across it.
static inline bool slider_add_bound(const phys_slider *slider, phys_half_spaces *bounds,
                                    phys_vec3 normal, float offset) {
    phys_vec3 free = slider_unlocked(slider, normal);
    float share = slider->body->position_locks ? vec3_length(free) : 1;
    if (share < 1e-4f) {
        return false;
    }
    half_spaces_add(bounds, vec3_scale(free, 1 / share), offset / share);
    return true;
}

// The level unit vector from a solid toward the body, or zero on flat ground.
static inline phys_vec3 slider_outward(const phys_slider *slider, phys_vec3 normal) {
    phys_vec3 level = slider_level(slider, normal);
    float length = vec3_length(level);
    return length > 1e-4f ? vec3_scale(level, 1 / length) : VEC3_ZERO;
}

static inline bool slider_may_climb(const phys_slider *slider, phys_vec3 normal) {
    return slider_height(slider, normal) >= slider->least_cosine;
}

// The height of the body's lowest point.
static inline float slider_sole(const phys_slider *slider, phys_vec3 position) {
    return -phys_slider_extent(slider, position, vec3_negate(slider->up));
}

static inline unsigned slider_type_of(const phys_slider *slider,
                                      const phys_slide_contact *contact) {
    return collider_at(slider->world, contact->collider)->type;
}

static inline const phys_body *slider_body_of(const phys_slider *slider,
                                              const phys_slide_contact *contact) {
    return body_at(slider->world, collider_at(slider->world, contact->collider)->body);
}

// The part of a motion that a sweep found free.
static inline phys_vec3 motion_until(phys_vec3 motion, const phys_slide_contact *contact) {
    return vec3_scale(motion, contact->distance / vec3_length(motion));
}

// Where the body would get to, going straight.
static inline phys_vec3 slider_reach(const phys_slider *slider, phys_vec3 from, phys_vec3 motion) {
    phys_slide_contact contact;
    bool stopped = phys_slider_sweep(slider, from, motion, SOLIDS_ALL, &contact);
    return vec3_add(from, stopped ? motion_until(motion, &contact) : motion);
}

#endif
