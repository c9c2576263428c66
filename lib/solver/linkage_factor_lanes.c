// Lists a linkage's rows, and factors their matrix within its skyline.
#include "solver/linkage_lanes.h"

static phys_vec3 in_lane(const lane3 *v, unsigned i) {
    return (phys_vec3){v->x[i], v->y[i], v->z[i]};
}

// A free row with no law, and no impulse left from one, would only cost time.
static bool takes_part(const member *m, bool locked) {
    const joint_lanes *joint = m->joint;
    unsigned i = m->lane;
    if (is_generic(m->layout) &&
        (joint->drives[m->row % PHYS_JOINT_AXES].locked[i] != 0) != locked) {
        return false;
    }
    if (locked) {
        return true;
    }
    unsigned k = m->row - m->layout.locked;
    const free_axis *axis = &joint->axes[k];
    return axis->min[i] > -PHYS_NO_LIMIT || axis->max[i] < PHYS_NO_LIMIT || axis->most[i] > 0 ||
           joint->spring_turn[i] > 0 || (joint->driven[i] && joint->drives[k].enabled[i]) ||
           joint_row_of(m)->impulse[i] != 0;
}

static void add_row(linkage *all, member m) {
    const joint_ends *ends = &m.joint->ends;
    phys_vec3 way = in_lane(&joint_row_of(&m)->direction, m.lane);
    for (unsigned side = 0; side < 2; side++) {
        phys_vec3 arm = in_lane(side ? &ends->arm_b : &ends->arm_a, m.lane);
        m.bodies[side] = (side ? &ends->b : &ends->a)->bodies[m.lane];
        m.wrenches[side] = row_turns(m.layout, m.row) ? (phys_screw){VEC3_ZERO, way}
                                                      : (phys_screw){way, vec3_cross(arm, way)};
        way = vec3_negate(way);
    }
    all->members[all->count++] = m;
}

static void add_joints(const phys_workspace *space, uint32_t first, bool locked, linkage *all) {
    const phys_tree_joint *joints = space->plan->trees.joints.items;
    for (uint32_t slot = first; slot != PHYS_NONE; slot = joints[slot].next) {
        const phys_wide *wide = &space->wides[joints[slot].wide];
        member m = {.joint = wide_data(space, wide),
                    .layout = layout_of(form_of(wide)),
                    .lane = joints[slot].lane};
        unsigned end = locked ? m.layout.locked : m.layout.count;
        for (m.row = locked ? 0 : m.layout.locked; m.row < end; m.row++) {
            if (takes_part(&m, locked)) {
                add_row(all, m);
            }
        }
    }
}

static void add_gears(const phys_workspace *space, uint32_t first, linkage *all) {
    for (uint32_t i = first; i != PHYS_NONE; i = space->plan->trees.gears.items[i].next) {
        member *m = &all->members[all->count++];
        *m = (member){.gear = coupling_at(space, i)};
        for (unsigned k = 0; k < PHYS_COUPLED_STATES; k++) {
            m->bodies[k] = coupled_body(space, m->gear->states[k]);
            m->wrenches[k] = m->gear->gear.wrenches[k];
        }
    }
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

static double coupling_of(const phys_workspace *space, const member *a, const member *b) {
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

static void factor_row(const phys_workspace *space, linkage *all, unsigned i) {
    member *m = &all->members[i];
    double *row = row_of(all, i), scaled[MOST_LINKAGE_ROWS];
    for (unsigned j = 0; j <= i; j++) {
        const member *earlier = &all->members[j];
        const double *other = row_of(all, j);
        unsigned begin = m->first > earlier->first ? m->first : earlier->first;
        double left = coupling_of(space, m, earlier) -
                      dot_of(scaled, other, begin, j < all->locked ? j : all->locked);
        scaled[j] = left;
        row[j] = j < all->locked ? left * other[j] : left;
        m->first = (uint16_t)(m->first + (m->first == j && left == 0));
    }
    double pivot = (scaled[i] > 0 ? scaled[i] : 0) + (double)compliance_of(m);
    row[i] = i < all->locked && pivot > 0 ? 1 / pivot : pivot;
}

void LANE_NAME(phys_linkage_factor)(const phys_workspace *space, const phys_linkage *source,
                                    linkage *all) {
    all->count = 0;
    all->matrix = space->linkage_data + source->offset + (size_t)source->rows * LINKAGE_ROW_CELLS;
    add_joints(space, source->first_joint, true, all);
    add_gears(space, source->first_gear, all);
    all->locked = all->count;
    add_joints(space, source->first_joint, false, all);
    for (unsigned i = 0; i < all->count; i++) {
        row_of(all, i)[i] = 0;
        factor_row(space, all, i);
    }
}
