// A box holds a collider's whole path, so those of bodies that fly side by side overlap though the
// bodies never meet. A course says when it will be where: it is a ball that moves at a steady pace,
// and holds the collider through its next step. Colliders whose courses do not cross need no pair.
#ifndef PHYS_WORLD_COURSE_H
#define PHYS_WORLD_COURSE_H

#include "math/vector.h"
#include "solver/tuning.h"

#include <stdalign.h>

typedef struct phys_course {
    alignas(32) phys_vec3 centre; // At the start of the next step.
    float radius;   // 0 if the collider has no course, and may be anywhere in its box.
    phys_vec3 pace; // In a step.
    uint32_t steps_left;
} phys_course;

// Follows each move of the collider's body.
static inline void course_advance(phys_course *course) {
    if (course->steps_left > 0) {
        course->centre = vec3_add(course->centre, course->pace);
        course->steps_left--;
    }
}

// The farthest that a point gets from the centre, as it moves over the next step.
static inline float course_stray(const phys_course *course, phys_vec3 point, phys_vec3 move) {
    phys_vec3 start = vec3_sub(point, course->centre);
    phys_vec3 end = vec3_add(start, vec3_sub(move, course->pace));
    return sqrtf(float_max(vec3_length_squared(start), vec3_length_squared(end)));
}

// Whether they may meet before one of them is renewed. It gives the same either way round.
static inline bool courses_cross(const phys_course *a, const phys_course *b) {
    phys_vec3 apart = vec3_sub(b->centre, a->centre), pace = vec3_sub(b->pace, a->pace);
    float when = -vec3_dot(apart, pace) / float_max(vec3_length_squared(pace), FLT_MIN);
    phys_vec3 nearest = vec3_add_scaled(apart, pace, float_clamp(when, 0, COURSE_STEPS));
    float reach = a->radius + b->radius;
    return (a->radius == 0) | (b->radius == 0) | !(vec3_length_squared(nearest) > reach * reach);
}

#endif
