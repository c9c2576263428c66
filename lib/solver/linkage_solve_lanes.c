// Solves a factored linkage.
//
// In a jam, a motor of unlimited force would stretch the joints without end, since those have some
// compliance. So actuators stall once they strain a joint by MOST_STRAIN.
#include "solver/joint_law_lanes.h"
#include "solver/linkage_lanes.h"

typedef struct solution {
    const linkage *all;
    double most_stretch; // The speed at which a row that has that strain would be corrected.
    unsigned sweeps;
    double speeds[MOST_LINKAGE_ROWS], changes[MOST_LINKAGE_ROWS];
    float caps[MOST_LINKAGE_ROWS]; // On the free rows' impulses.
} solution;

static double total_of(const solution *s, unsigned i) {
    const member *m = &s->all->members[i];
    return (double)joint_row_of(m)->impulse[m->lane] + s->changes[i];
}

static double response_of(const linkage *all, unsigned i) {
    return responses_to(all, place_of(all, i))[place_of(all, i)];
}

// The change that a free row's law asks for, after the changes so far. An actuator passes its cap
// only so as not to be driven backwards.
static double lawful_change(const solution *s, unsigned i) {
    const member *m = &s->all->members[i];
    unsigned k = m->row - m->layout.locked;
    float impulse = (float)total_of(s, i), cap = s->caps[i];
    joint_row row = {.impulse = lane_splat(impulse),
                     .response = lane_splat((float)response_of(s->all, i))};
    row.mass = lane_inverse_or_zero(row.response);
    lane hold, speed = lane_splat((float)s->speeds[i]);
    lane driven = drive(m->joint, k, &row, speed, false, &hold);
    lane capped = lane_clamp(driven, lane_splat(-cap - impulse), lane_splat(cap - impulse));
    driven = lane_clamp(-speed * row.mass, lane_min(driven, capped), lane_max(driven, capped));
    return (double)stop(&row, &m->joint->axes[k], speed, driven, &hold)[m->lane];
}

static void change_free(solution *s, unsigned i, double more) {
    const linkage *all = s->all;
    s->changes[i] += more;
    subtract_scaled(&s->speeds[all->locked],
                    responses_to(all, place_of(all, i)) + place_of(all, all->locked), -more,
                    all->count - all->locked);
}

static bool settle_free(solution *s) {
    bool settled = false;
    for (unsigned sweep = 0; !settled && sweep < s->sweeps; sweep++) {
        settled = true;
        for (unsigned i = s->all->locked; i < s->all->count; i++) {
            double more = lawful_change(s, i);
            change_free(s, i, more);
            settled = settled && fabs(more * response_of(s->all, i)) < (double)LINKAGE_TOLERANCE;
        }
    }
    return settled;
}

// Four partial sums need not wait for each other.
static double dot_of(const double *a, const double *b, unsigned width) {
    double sums[4] = {0};
    for (size_t k = 0; k < width; k += 4) {
        for (size_t i = 0; i < 4; i++) {
            sums[i] += a[k + i] * b[k + i];
        }
    }
    return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

static void add_vector(double *sum, phys_vec3 v, double scale) {
    sum[0] += (double)v.x * scale;
    sum[1] += (double)v.y * scale;
    sum[2] += (double)v.z * scale;
}

// Adds J^T times an impulse, for a locked row.
static void add_impulse(double *front, const member *m, double impulse) {
    if (m->gear) {
        front[m->at[0]] += impulse;
        return;
    }
    for (unsigned side = 0; side < 2; side++) {
        add_vector(&front[m->at[side]], m->wrenches[side].linear, impulse);
        add_vector(&front[m->at[side] + 3], m->wrenches[side].angular, impulse);
    }
}

// Where a row's bodies enter the front, what their places held is another body's.
static void clear_entries(double *front, const member *m) {
    for (unsigned side = 0; side < 2; side++) {
        if (m->enters[side]) {
            memset(&front[m->at[side]], 0, PHYS_FREEDOMS * sizeof *front);
        }
    }
}

// L^-1: gives each locked row the impulse that stops it, with those before it holding, and leaves
// the free rows the speeds that they then have.
static void substitute_forward(solution *s) {
    const linkage *all = s->all;
    memset(all->front, 0, all->width * sizeof *all->front);
    for (unsigned i = 0; i < all->locked; i++) {
        const member *m = &all->members[i];
        clear_entries(all->front, m);
        double scaled = (s->speeds[i] + speed_along(m, all->front)) * m->scale;
        subtract_scaled(all->front, factor_of(all, i), scaled, all->width);
        s->changes[i] = -scaled * m->scale;
    }
    for (unsigned i = all->locked; i < all->count; i++) {
        s->speeds[i] += all->front[place_of(all, i)];
        s->changes[i] = 0;
        s->caps[i] = FLT_MAX;
    }
}

// L^-T: adds to the locked rows' impulses what answers those of the later rows.
static void substitute_back(const linkage *all, double *impulses) {
    memset(all->front, 0, all->width * sizeof *all->front);
    for (unsigned i = all->locked; i < all->count; i++) {
        all->front[place_of(all, i)] = impulses[i];
    }
    for (unsigned i = all->locked; i-- > 0;) {
        const member *m = &all->members[i];
        impulses[i] -= dot_of(factor_of(all, i), all->front, all->width) * m->scale;
        add_impulse(all->front, m, impulses[i]);
        clear_entries(all->front, m);
    }
}

// The greatest that the free rows' impulses cause, as a share of MOST_STRAIN.
static double strain_of(const solution *s) {
    const linkage *all = s->all;
    double impulses[MOST_LINKAGE_ROWS], worst = 0;
    for (unsigned i = 0; i < all->count; i++) {
        impulses[i] = i < all->locked ? 0 : total_of(s, i);
    }
    substitute_back(all, impulses);
    double squares[2] = {0}; // Of one joint's rows, which may lie any way: linear, and angular.
    for (unsigned i = 0; i < all->locked; i++) {
        const member *m = &all->members[i];
        if (i == 0 || m->gear || m->joint != m[-1].joint || m->lane != m[-1].lane) {
            squares[0] = squares[1] = 0;
        }
        bool turns = m->gear ? !m->gear->gear.slides[1] : row_turns(m->layout, m->row);
        double stretch = impulses[i] * (double)(compliance_of(m) * (turns ? JOINT_ARM : 1));
        squares[turns] += stretch * stretch;
        worst = squares[turns] > worst ? squares[turns] : worst;
    }
    return sqrt(worst) / s->most_stretch;
}

// Rows that contradict each other never settle. Capping the actuators gives stops the last word.
static void solve_free(solution *s) {
    bool settled = settle_free(s);
    double strain = strain_of(s);
    if (settled && strain <= 1) {
        return;
    }
    for (unsigned i = s->all->locked; i < s->all->count; i++) {
        change_free(s, i, strain > 1 ? total_of(s, i) * (1 / strain - 1) : 0);
        s->caps[i] = (float)fabs(total_of(s, i));
    }
    settle_free(s);
}

static void solve(solution *s) {
    const linkage *all = s->all;
    substitute_forward(s);
    if (all->count > all->locked) {
        solve_free(s);
    }
    substitute_back(all, s->changes);
}

// `last` is the linkage's last joint, which speaks for the state of all.
static void solve_linkage(phys_workspace *space, const phys_linkage *source, joint_lanes *last,
                          unsigned at, bool iterating) {
    linkage *all = (linkage *)(space->linkage_data + source->offset);
    if (last->unfactored[at]) {
        LANE_NAME(phys_linkage_factor)(space, source, all);
        last->unfactored[at] = 0;
    }
    solution s;
    s.all = all;
    s.sweeps = iterating ? LINKAGE_RESWEEPS : LINKAGE_SWEEPS;
    // That of the usual sub-step, so that shorter ones stall at the same force.
    float usual = space->settings.substep * batch_parts(space->batch);
    s.most_stretch = (double)(MOST_STRAIN * JOINT_CORRECTION / usual);
    for (unsigned i = 0; i < all->count; i++) {
        const member *m = &all->members[i];
        s.speeds[i] = (double)(m->gear ? phys_gear_error(space, m->gear, last->biased[at])
                                       : joint_row_of(m)->speed[m->lane]);
    }
    solve(&s);
    for (unsigned i = 0; i < all->count; i++) {
        const member *m = &all->members[i];
        if (m->gear) {
            phys_gear_push(space, m->gear, (float)s.changes[i], last->impact[at]);
        } else {
            joint_row_of(m)->change[m->lane] = (float)s.changes[i];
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
                                        joint_lanes *joint, const joint_turn *turn) {
    const phys_trees *trees = &space->plan->trees;
    for (unsigned i = 0; i < wide->count; i++) {
        if (joint->last_of_parent[i] && turn->lanes[i]) {
            uint32_t root = trees->joints.items[entries_of(space, wide)[i].item].root;
            solve_linkage(space, &trees->bodies.items[root].linkage, joint, i, turn->iterating);
        }
    }
    row_layout layout = layout_of(form_of(wide));
    lane_spatial sum = LANE_SPATIAL_ZERO;
    for (unsigned k = 0; k < layout.count; k++) {
        joint_row *row = &joint->rows[k];
        lane change = lane_keep(turn->lanes, row->change);
        row->impulse += change;
        add_row_impulse(&sum, joint, layout, k, change);
    }
    joint_push(space, joint, turn->lanes, sum);
    // Its slip would say too little, since a loop that is nearly straight has a great leverage.
    return turn->iterating ? lane_bits(is_unsettled_by(joint, layout, layout.count, sum)) : 0;
}
