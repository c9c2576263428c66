// A linkage's rows as one system, in double precision. For *_lanes.c files.
//
// K = J M^-1 J^T has the locked rows first, and those are eliminated by L D L^T. That leaves the
// Schur complement of the free rows, which is small, and on which Gauss-Seidel applies their laws.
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
    uint16_t first;                       // Its row of the matrix is zero before this column.
    uint32_t bodies[PHYS_COUPLED_STATES]; // Any that are unused are static.
    phys_screw wrenches[PHYS_COUPLED_STATES];
} member;

// A locked row of the matrix holds L, and the inverse of D. A free one holds L, and its Schur
// complement.
typedef struct linkage {
    unsigned locked, count;
    double *matrix; // The lower triangle, row by row.
    member members[];
} linkage;

_Static_assert(sizeof(linkage) + sizeof(member) <= LINKAGE_ROW_CELLS * sizeof(double), "It fits.");

LANE_INLINE double *row_of(const linkage *all, unsigned row) {
    return all->matrix + row * (row + 1) / 2;
}

// The sum of a[k] b[k] from `begin` to `end`. Four partial sums need not wait for each other.
LANE_INLINE double dot_of(const double *a, const double *b, unsigned begin, unsigned end) {
    double sums[4] = {0};
    size_t k = begin;
    for (; k + 4 <= end; k += 4) {
        for (size_t i = 0; i < 4; i++) {
            sums[i] += a[k + i] * b[k + i];
        }
    }
    for (; k < end; k++) {
        sums[0] += a[k] * b[k];
    }
    return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

LANE_INLINE joint_row *joint_row_of(const member *m) { return &m->joint->rows[m->row]; }

LANE_INLINE float compliance_of(const member *m) {
    return m->gear ? m->gear->gear.compliance : joint_row_of(m)->compliance[m->lane];
}

void LANE_NAME(phys_linkage_factor)(const phys_workspace *space, const phys_linkage *source,
                                    linkage *all);

#endif
