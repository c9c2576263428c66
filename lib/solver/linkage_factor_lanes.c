// Lists a linkage's rows, and eliminates the locked ones.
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

static void add_row(linkage *all, member m, const uint16_t places[2]) {
    const joint_ends *ends = &m.joint->ends;
    phys_vec3 way = in_lane(&joint_row_of(&m)->direction, m.lane);
    for (unsigned side = 0; side < 2; side++, way = vec3_negate(way)) {
        if (places[side] == 0) {
            continue;
        }
        phys_vec3 arm = in_lane(side ? &ends->arm_b : &ends->arm_a, m.lane);
        m.at[side] = (uint16_t)(all->width - PHYS_FREEDOMS * places[side]);
        m.bodies[side] = (side ? &ends->b : &ends->a)->bodies[m.lane];
        m.wrenches[side] = row_turns(m.layout, m.row) ? (phys_screw){VEC3_ZERO, way}
                                                      : (phys_screw){way, vec3_cross(arm, way)};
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
                add_row(all, m, joints[slot].places);
            }
        }
    }
}

static void add_gears(const phys_workspace *space, uint32_t first, linkage *all) {
    for (uint32_t i = first; i != PHYS_NONE; i = space->plan->trees.gears.items[i].next) {
        member *m = &all->members[all->count];
        *m = (member){.gear = coupling_at(space, i), .at = {(uint16_t)place_of(all, all->count++)}};
        for (unsigned k = 0; k < PHYS_COUPLED_STATES; k++) {
            m->bodies[k] = coupled_body(space, m->gear->states[k]);
            m->wrenches[k] = m->gear->gear.wrenches[k];
        }
    }
}

// M^-1 times a wrench, for one body.
static void find_response(const phys_workspace *space, uint32_t body, phys_screw wrench,
                          double response[PHYS_FREEDOMS]) {
    const phys_solver_mass *mass = &space->masses[body];
    const phys_sym3 *w = &mass->inverse_inertia;
    phys_vec3 force = vec3_unlocked(space->position_locks[body], wrench.linear);
    const double torque[3] = {wrench.angular.x, wrench.angular.y, wrench.angular.z};
    response[0] = (double)mass->inverse_mass * (double)force.x;
    response[1] = (double)mass->inverse_mass * (double)force.y;
    response[2] = (double)mass->inverse_mass * (double)force.z;
    response[3] = part_along((phys_vec3){w->xx, w->xy, w->xz}, torque);
    response[4] = part_along((phys_vec3){w->xy, w->yy, w->yz}, torque);
    response[5] = part_along((phys_vec3){w->xz, w->yz, w->zz}, torque);
}

// Couples a speed in the front to the gears and free rows, given how it moves one body.
static void couple_to_rows(const linkage *all, unsigned speed, uint32_t body,
                           const double response[PHYS_FREEDOMS]) {
    for (unsigned i = all->first_gear; i < all->count; i++) {
        const member *m = &all->members[i];
        for (unsigned k = 0; k < PHYS_COUPLED_STATES; k++) {
            if (m->bodies[k] == body) {
                responses_to(all, speed)[place_of(all, i)] +=
                    part_along(m->wrenches[k].linear, response) +
                    part_along(m->wrenches[k].angular, response + 3);
            }
        }
    }
}

static void begin_front(const phys_workspace *space, const linkage *all) {
    memset(all->responses, 0, (size_t)all->width * all->width * sizeof *all->responses);
    for (unsigned i = all->first_gear; i < all->count; i++) {
        const member *m = &all->members[i];
        for (unsigned k = 0; k < PHYS_COUPLED_STATES; k++) {
            if (m->bodies[k] != PHYS_STATIC_BODY) {
                double response[PHYS_FREEDOMS];
                find_response(space, m->bodies[k], m->wrenches[k], response);
                couple_to_rows(all, place_of(all, i), m->bodies[k], response);
            }
        }
    }
}

// The body takes the place of one that no later row reads.
static void enter_front(const phys_workspace *space, const linkage *all, uint32_t body,
                        unsigned at) {
    for (unsigned k = 0; k < PHYS_FREEDOMS; k++) {
        phys_vec3 unit = {(float)(k % 3 == 0), (float)(k % 3 == 1), (float)(k % 3 == 2)};
        double *row = responses_to(all, at + k);
        memset(row, 0, all->width * sizeof *row);
        find_response(space, body,
                      k < 3 ? (phys_screw){unit, VEC3_ZERO} : (phys_screw){VEC3_ZERO, unit},
                      row + at);
        couple_to_rows(all, at + k, body, row + at);
        for (unsigned i = 0; i < all->width; i++) {
            responses_to(all, i)[at + k] = row[i];
        }
    }
}

// Rounding may have left a redundant row a response below zero.
static double pivot_of(const member *m, double response) {
    return (response > 0 ? response : 0) + (double)compliance_of(m);
}

static void eliminate(linkage *all, unsigned row) {
    member *m = &all->members[row];
    double *factor = factor_of(all, row);
    for (unsigned i = 0; i < all->width; i++) {
        factor[i] = speed_along(m, responses_to(all, i));
    }
    double pivot = pivot_of(m, speed_along(m, factor));
    m->scale = pivot > 0 ? 1 / sqrt(pivot) : 0;
    for (unsigned i = 0; i < all->width; i++) {
        factor[i] *= m->scale;
    }
    for (unsigned i = 0; i < all->width; i++) {
        if (factor[i] != 0) {
            subtract_scaled(responses_to(all, i), factor, factor[i], all->width);
        }
    }
}

static void list_rows(const phys_workspace *space, const phys_linkage *source, linkage *all) {
    all->count = 0;
    all->width = linkage_width(source);
    all->responses =
        space->linkage_data + source->offset + (size_t)source->rows * LINKAGE_ROW_CELLS;
    all->factors = responses_to(all, all->width);
    all->front = factor_of(all, source->rows);
    add_joints(space, source->first_joint, true, all);
    all->first_gear = all->count;
    add_gears(space, source->first_gear, all);
    all->locked = all->count;
    add_joints(space, source->first_joint, false, all);
}

void LANE_NAME(phys_linkage_factor)(const phys_workspace *space, const phys_linkage *source,
                                    linkage *all) {
    list_rows(space, source, all);
    begin_front(space, all);
    uint32_t occupants[MOST_LINKAGE_ROWS + 2] = {PHYS_STATIC_BODY};
    for (unsigned i = 0; i < all->locked; i++) {
        member *m = &all->members[i];
        for (unsigned side = 0; side < 2 && !m->gear; side++) {
            if (m->bodies[side] == PHYS_STATIC_BODY) {
                continue;
            }
            uint32_t *occupant = &occupants[(all->width - m->at[side]) / PHYS_FREEDOMS];
            m->enters[side] = *occupant != m->bodies[side];
            if (m->enters[side]) {
                *occupant = m->bodies[side];
                enter_front(space, all, *occupant, m->at[side]);
            }
        }
        eliminate(all, i);
    }
    for (unsigned i = all->locked; i < all->count; i++) {
        double *own = &responses_to(all, place_of(all, i))[place_of(all, i)];
        *own = pivot_of(&all->members[i], *own);
    }
}
