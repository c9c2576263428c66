// Solves a manifold's points together. One after another, as in the usual pass, they would take
// many iterations to share a blow evenly, and leave a spin meanwhile. For *_lanes.c files.
#ifndef PHYS_SOLVER_CONTACT_BLOCK_LANES_H
#define PHYS_SOLVER_CONTACT_BLOCK_LANES_H

#include "solver/contact_lanes.h"

// Each point takes the impulse `kept * its last - mass * speed`, or none if that would pull. One
// with no mass is left as it is.
typedef struct point_rule {
    lane speeds[PHYS_CONTACT_POINTS]; // With their biases, before any of the changes.
    lane masses[PHYS_CONTACT_POINTS], kept[PHYS_CONTACT_POINTS];
} point_rule;

LANE_INLINE lane coupling_of(const contact_lanes *c, unsigned i, unsigned j) {
    return i > j ? c->points[i].coupling[j] : c->points[j].coupling[i];
}

// Solves K changes = -speeds for the active points, by L D L^T. The others' changes are given.
LANE_INLINE void solve_active(const contact_lanes *c, unsigned points, const lane *diagonal,
                              const lane *speeds, const lane_mask *active, lane *changes) {
    lane lower[PHYS_CONTACT_POINTS][PHYS_CONTACT_POINTS], inverse[PHYS_CONTACT_POINTS];
    lane left[PHYS_CONTACT_POINTS], solved[PHYS_CONTACT_POINTS];
    POINT_EACH(i, points) {
        lane pivot = diagonal[i], row[PHYS_CONTACT_POINTS];
        left[i] = speeds[i];
        POINT_EACH(j, points) {
            left[i] +=
                j == i ? LANE_ZERO : coupling_of(c, i, j) * lane_keep(~active[j], changes[j]);
        }
        POINT_EACH(j, i) {
            row[j] = c->points[i].coupling[j];
            POINT_EACH(k, j) { row[j] -= row[k] * lower[j][k]; }
            lower[i][j] = row[j] * inverse[j];
            pivot -= row[j] * lower[i][j];
            left[i] -= lower[i][j] * left[j];
        }
        left[i] = lane_keep(active[i], left[i]);
        inverse[i] = lane_keep(active[i], 1 / lane_max(pivot, BLOCK_COMPLIANCE * diagonal[i]));
    }
    POINT_EACH(back, points) {
        unsigned i = points - 1 - back;
        solved[i] = -left[i] * inverse[i];
        POINT_EACH(j, back) { solved[i] -= lower[i + 1 + j][i] * solved[i + 1 + j]; }
        solved[i] = lane_keep(active[i], solved[i]);
        changes[i] = lane_select(active[i], solved[i], changes[i]);
    }
}

// The multiple of some changes that leaves the least energy. Where points have let go it may be
// under 1, and to take more would let the iterations diverge.
LANE_INLINE lane best_step(const contact_lanes *c, unsigned points, const lane *diagonal,
                           const lane *speeds, const lane *changes) {
    lane slope = LANE_ZERO, curvature = LANE_ZERO;
    POINT_EACH(i, points) {
        lane response = diagonal[i] * changes[i];
        POINT_EACH(j, i) { response += 2 * c->points[i].coupling[j] * changes[j]; }
        slope -= speeds[i] * changes[i];
        curvature += response * changes[i];
    }
    return lane_select(slope < curvature, lane_keep(slope > 0, slope / curvature), lane_splat(1));
}

// An active-set method: the point that would pull hardest lets go, until none would. Gives the new
// impulses, over-relaxed as far as none goes below zero.
LANE_INLINE void solve_block(const contact_lanes *c, unsigned points, const point_rule *rule,
                             lane relaxation, lane_mask lanes, lane *impulses) {
    lane diagonal[PHYS_CONTACT_POINTS], speeds[PHYS_CONTACT_POINTS], changes[PHYS_CONTACT_POINTS];
    lane_mask active[PHYS_CONTACT_POINTS];
    POINT_EACH(i, points) {
        impulses[i] = c->points[i].impulse;
        active[i] = lanes & (rule->masses[i] > 0) & ((impulses[i] > 0) | (rule->speeds[i] < 0));
        lane response = lane_keep(active[i], 1 / rule->masses[i]);
        speeds[i] = rule->speeds[i] + (1 - rule->kept[i]) * response * impulses[i];
        diagonal[i] = response * (1 + BLOCK_COMPLIANCE);
        changes[i] = LANE_ZERO;
    }
    for (unsigned round = 0; round < points; round++) {
        solve_active(c, points, diagonal, speeds, active, changes);
        lane least = LANE_ZERO;
        POINT_EACH(i, points) { least = lane_min(least, impulses[i] + changes[i]); }
        lane_mask pulls = least < 0;
        if (!lane_bits(pulls)) {
            break;
        }
        POINT_EACH(i, points) {
            lane_mask lets_go = pulls & (impulses[i] + changes[i] == least);
            changes[i] = lane_select(lets_go, -impulses[i], changes[i]);
            active[i] &= ~lets_go;
        }
    }
    lane factor = best_step(c, points, diagonal, speeds, changes) * relaxation;
    POINT_EACH(i, points) {
        factor = lane_select(changes[i] < 0, lane_min(factor, -impulses[i] / changes[i]), factor);
    }
    POINT_EACH(i, points) { impulses[i] = lane_max(impulses[i] + factor * changes[i], LANE_ZERO); }
}

#endif
