// A linkage's rows as one system, in double precision. For *_lanes.c files.
//
// K = J M^-1 J^T has the locked rows first, and those are eliminated by Cholesky's method. That
// leaves the Schur complement of the free rows, on which Gauss-Seidel applies their laws.
//
// K is dense wherever joints share a body, so it is never formed. The method is frontal (Irons
// 1970): it keeps only the responses among the speeds that later rows will read. Those are the
// *front*: one for each gear and free row, and six for each body that has locked rows both before
// and after.
#ifndef PHYS_SOLVER_LINKAGE_LANES_H
#define PHYS_SOLVER_LINKAGE_LANES_H

#include "solver/coupled.h"
#include "solver/joint_rows_lanes.h"

// A lane of one of a joint's rows, or a gear.
typedef struct member {
    joint_lanes *joint;
    phys_coupling *gear;
    row_layout layout;
    uint8_t lane, row;
    bool enters[2]; // Whether it is the first row of that side's body.
    uint16_t at[2]; // Where its sides' speeds are in the front; or a gear's own.
    double scale;   // One over the root of its pivot.
    uint32_t bodies[PHYS_COUPLED_STATES]; // Any that cannot move are static, with no wrench.
    phys_screw wrenches[PHYS_COUPLED_STATES];
} member;

// Its members are the joints' locked rows; then the gears, which are locked too; then the free
// rows.
typedef struct linkage {
    unsigned first_gear, locked, count;
    unsigned width;    // Of the front, and of each row of these arrays.
    double *responses; // By speed in the front: how they all answer a unit of impulse on it.
    double *factors;   // By locked row: the same, once those before it hold, times its `scale`.
    double *front;     // Room for one row.
    member members[];
} linkage;

_Static_assert(sizeof(linkage) + sizeof(member) <= LINKAGE_ROW_CELLS * sizeof(double), "It fits.");

LANE_INLINE double *responses_to(const linkage *all, unsigned speed) {
    return all->responses + (size_t)speed * all->width;
}

LANE_INLINE double *factor_of(const linkage *all, unsigned row) {
    return all->factors + (size_t)row * all->width;
}

// Where a gear or a free row is in the front.
LANE_INLINE unsigned place_of(const linkage *all, unsigned row) { return row - all->first_gear; }

LANE_INLINE double part_along(phys_vec3 v, const double *speeds) {
    return (double)v.x * speeds[0] + (double)v.y * speeds[1] + (double)v.z * speeds[2];
}

// J v, for a locked row.
LANE_INLINE double speed_along(const member *m, const double *front) {
    if (m->gear) {
        return front[m->at[0]];
    }
    const double *a = &front[m->at[0]], *b = &front[m->at[1]];
    return (part_along(m->wrenches[0].linear, a) + part_along(m->wrenches[0].angular, a + 3)) +
           (part_along(m->wrenches[1].linear, b) + part_along(m->wrenches[1].angular, b + 3));
}

LANE_INLINE void subtract_scaled(double *restrict from, const double *restrict row, double scale,
                                 unsigned width) {
    for (size_t i = 0; i < width; i++) {
        from[i] -= row[i] * scale;
    }
}

LANE_INLINE joint_row *joint_row_of(const member *m) { return &m->joint->rows[m->row]; }

LANE_INLINE float compliance_of(const member *m) {
    return m->gear ? m->gear->gear.compliance : joint_row_of(m)->compliance[m->lane];
}

void LANE_NAME(phys_linkage_factor)(const phys_workspace *space, const phys_linkage *source,
                                    linkage *all);

#endif
