// Solves all the rows of a linkage together, in double precision.
//
// K = J M^-1 J^T has the locked rows first, and those are eliminated by L D L^T. That leaves the
// Schur complement of the free rows, which is small, and on which Gauss-Seidel applies their laws.
#include "solver/coupled.h"
#include "solver/joint_law_lanes.h"

// A lane of one of a joint's rows, or a gear.
typedef struct member {
    joint_lanes *joint;
    phys_coupling *gear;
    row_layout layout;
    uint8_t lane, row;
} member;

typedef struct linkage {
    member members[MOST_LINKAGE_ROWS];
    unsigned locked, count;
    double *matrix; // The lower triangle, row by row.
} linkage;

static double *row_of(const linkage *all, unsigned row) {
    return all->matrix + row * (row + 1) / 2;
}

static joint_row *joint_row_of(const member *m) { return &m->joint->rows[m->row]; }

static void list_rows(const phys_workspace *space, uint32_t first, bool locked, linkage *all) {
    const phys_tree_joint *joints = space->plan->trees.joints.items;
    for (uint32_t slot = first; slot != PHYS_NONE; slot = joints[slot].next) {
        const phys_wide *wide = &space->wides[joints[slot].wide];
        member m = {.joint = wide_data(space, wide),
                    .layout = layout_of(form_of(wide)),
                    .lane = joints[slot].lane};
        unsigned end = locked ? m.layout.locked : m.layout.count;
        for (m.row = locked ? 0 : m.layout.locked; m.row < end; m.row++) {
            if (!is_generic(m.layout) ||
                (m.joint->drives[m.row % PHYS_JOINT_AXES].locked[m.lane] != 0) == locked) {
                all->members[all->count++] = m;
            }
        }
    }
}

static void list_members(const phys_workspace *space, const phys_linkage *source, linkage *all) {
    all->count = 0;
    all->matrix = space->linkage_data + source->offset;
    list_rows(space, source->first_joint, true, all);
    for (uint32_t i = source->first_gear; i != PHYS_NONE;
         i = space->plan->trees.gears.items[i].next) {
        all->members[all->count++] = (member){.gear = coupling_at(space, i)};
    }
    all->locked = all->count;
    list_rows(space, source->first_joint, false, all);
}

typedef struct jacobian {
    uint32_t bodies[PHYS_COUPLED_STATES]; // Any that are unused are static.
    phys_screw wrenches[PHYS_COUPLED_STATES];
} jacobian;

static phys_vec3 in_lane(const lane3 *v, unsigned i) {
    return (phys_vec3){v->x[i], v->y[i], v->z[i]};
}

static jacobian jacobian_of(const phys_workspace *space, const member *m) {
    jacobian j = {0};
    if (m->gear) {
        for (unsigned i = 0; i < PHYS_COUPLED_STATES; i++) {
            j.bodies[i] = coupled_body(space, m->gear->states[i]);
            j.wrenches[i] = m->gear->gear.wrenches[i];
        }
        return j;
    }
    const joint_ends *ends = &m->joint->ends;
    phys_vec3 way = in_lane(&joint_row_of(m)->direction, m->lane);
    for (unsigned side = 0; side < 2; side++) {
        phys_vec3 arm = in_lane(side ? &ends->arm_b : &ends->arm_a, m->lane);
        j.bodies[side] = (side ? &ends->b : &ends->a)->bodies[m->lane];
        j.wrenches[side] = row_turns(m->layout, m->row) ? (phys_screw){VEC3_ZERO, way}
                                                        : (phys_screw){way, vec3_cross(arm, way)};
        way = vec3_negate(way);
    }
    return j;
}

static double exact_dot(phys_vec3 a, phys_vec3 b) {
    return (double)a.x * (double)b.x + (double)a.y * (double)b.y + (double)a.z * (double)b.z;
}

// The speed along one wrench for a unit of another, on one body.
static double body_coupling(const phys_workspace *space, uint32_t body, phys_screw a,
                            phys_screw b) {
    const phys_solver_mass *mass = &space->masses[body];
    const phys_sym3 *w = &mass->inverse_inertia;
    phys_vec3 force = vec3_unlocked(space->position_locks[body], a.linear);
    return (double)mass->inverse_mass * exact_dot(force, b.linear) +
           (double)a.angular.x * exact_dot((phys_vec3){w->xx, w->xy, w->xz}, b.angular) +
           (double)a.angular.y * exact_dot((phys_vec3){w->xy, w->yy, w->yz}, b.angular) +
           (double)a.angular.z * exact_dot((phys_vec3){w->xz, w->yz, w->zz}, b.angular);
}

static double coupling_of(const phys_workspace *space, const jacobian *a, const jacobian *b) {
    double sum = 0;
    for (unsigned i = 0; i < PHYS_COUPLED_STATES; i++) {
        for (unsigned k = 0; a->bodies[i] != PHYS_STATIC_BODY && k < PHYS_COUPLED_STATES; k++) {
            if (a->bodies[i] == b->bodies[k]) {
                sum += body_coupling(space, a->bodies[i], a->wrenches[i], b->wrenches[k]);
            }
        }
    }
    return sum;
}

static float compliance_of(const member *m) {
    return m->gear ? m->gear->gear.compliance : joint_row_of(m)->compliance[m->lane];
}

// A locked row then holds L, and the inverse of D. A free one holds L, and its Schur complement.
static void factor(const phys_workspace *space, const linkage *all) {
    jacobian rows[MOST_LINKAGE_ROWS];
    for (unsigned i = 0; i < all->count; i++) {
        double *row = row_of(all, i), scaled[MOST_LINKAGE_ROWS];
        unsigned locked = i < all->locked ? i : all->locked, first = 0;
        rows[i] = jacobian_of(space, &all->members[i]);
        for (unsigned j = 0; j <= i; j++) {
            const double *other = row_of(all, j);
            double left = coupling_of(space, &rows[i], &rows[j]);
            for (unsigned k = first; k < j && k < locked; k++) {
                left -= scaled[k] * other[k];
            }
            scaled[j] = left;
            row[j] = j < locked ? left * other[j] : left;
            first += first == j && left == 0;
        }
        double pivot = (row[i] > 0 ? row[i] : 0) + (double)compliance_of(&all->members[i]);
        row[i] = i < all->locked && pivot > 0 ? 1 / pivot : pivot;
    }
}

// The change that a free row's law asks for, after the changes so far.
static double lawful_change(const member *m, double response, double speed, double change) {
    unsigned k = m->row - m->layout.locked;
    joint_row row = {.impulse = joint_row_of(m)->impulse + (float)change,
                     .response = lane_splat((float)response)};
    row.mass = lane_inverse_or_zero(row.response);
    lane hold, now = lane_splat((float)speed), driven = drive(m->joint, k, &row, now, false, &hold);
    return (double)stop(&row, &m->joint->axes[k], now, driven, &hold)[m->lane];
}

static void solve_free(const linkage *all, double *speeds, double *changes) {
    bool settled = false;
    for (unsigned sweep = 0; !settled && sweep < LINKAGE_SWEEPS; sweep++) {
        settled = true;
        for (unsigned i = all->locked; i < all->count; i++) {
            double response = row_of(all, i)[i];
            double more = lawful_change(&all->members[i], response, speeds[i], changes[i]);
            changes[i] += more;
            for (unsigned j = all->locked; j < all->count; j++) {
                speeds[j] += more * (j < i ? row_of(all, i)[j] : row_of(all, j)[i]);
            }
            settled = settled && fabs(more * response) < (double)LINKAGE_TOLERANCE;
        }
    }
}

static void solve(const linkage *all, double *speeds, double *changes) {
    for (unsigned i = 0; i < all->count; i++) {
        const double *row = row_of(all, i);
        for (unsigned k = 0; k < i && k < all->locked; k++) {
            speeds[i] -= row[k] * speeds[k];
        }
        changes[i] = i < all->locked ? -speeds[i] * row[i] : 0;
    }
    solve_free(all, speeds, changes);
    for (unsigned i = all->count; i-- > 0;) {
        const double *row = row_of(all, i);
        for (unsigned k = 0; k < i && k < all->locked; k++) {
            changes[k] -= row[k] * changes[i];
        }
    }
}

// `last` is the linkage's newest joint, which speaks for the state of all.
static void solve_linkage(phys_workspace *space, const phys_linkage *source, joint_lanes *last,
                          unsigned at) {
    linkage all;
    list_members(space, source, &all);
    if (last->unfactored[at]) {
        factor(space, &all);
        last->unfactored[at] = 0;
    }
    double speeds[MOST_LINKAGE_ROWS], changes[MOST_LINKAGE_ROWS];
    for (unsigned i = 0; i < all.count; i++) {
        const member *m = &all.members[i];
        speeds[i] = (double)(m->gear ? phys_gear_error(space, m->gear, last->biased[at])
                                     : joint_row_of(m)->speed[m->lane]);
    }
    solve(&all, speeds, changes);
    for (unsigned i = 0; i < all.count; i++) {
        const member *m = &all.members[i];
        if (m->gear) {
            phys_gear_push(space, m->gear, (float)changes[i], last->impact[at]);
        } else {
            joint_row_of(m)->change[m->lane] = (float)changes[i];
        }
    }
}

void LANE_NAME(phys_linkages_measure)(const phys_workspace *space, joint_lanes *joint,
                                      row_layout layout) {
    lane_both v = joint_read(space->velocities, &joint->ends);
    lane_spatial relative = joint_relative(&joint->ends, &v);
    for (unsigned k = 0; k < layout.count; k++) {
        joint_row *row = &joint->rows[k];
        lane bias = k < layout.locked ? row->bias + row->compliance * row->impulse : row->bias;
        row->speed = row_part(joint, layout, k, &relative) + lane_keep(joint->biased, bias);
        row->change = LANE_ZERO;
    }
}

uint32_t LANE_NAME(phys_linkages_apply)(phys_workspace *space, const phys_wide *wide,
                                        joint_lanes *joint, joint_turn turn) {
    const phys_trees *trees = &space->plan->trees;
    for (unsigned i = 0; i < wide->count; i++) {
        if (joint->last_of_parent[i] && turn.lanes[i]) {
            uint32_t root = trees->joints.items[entries_of(space, wide)[i].item].root;
            solve_linkage(space, &trees->bodies.items[root].linkage, joint, i);
        }
    }
    row_layout layout = layout_of(form_of(wide));
    lane_spatial sum = LANE_SPATIAL_ZERO;
    lane tolerance = lane_select(joint->impact, lane_splat(SHOCK_TOLERANCE), joint->ends.tolerance);
    lane_mask unsettled = {0};
    for (unsigned k = 0; k < layout.count; k++) {
        joint_row *row = &joint->rows[k];
        lane change = lane_keep(turn.lanes, row->change);
        lane scale = row_turns(layout, k) ? row->response * JOINT_ARM : row->response;
        unsettled |= lane_abs(change) * scale > tolerance;
        row->impulse += change;
        add_row_impulse(&sum, joint, layout, k, change);
    }
    joint_push(space, joint, sum);
    return turn.iterating ? lane_bits(unsettled) : 0;
}
