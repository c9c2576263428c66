// The table that `pair` entries keep, and the contact callbacks that answer from it.
#include <math.h>

#include "run/runner.h"

static int compare_sides(pair_side a, pair_side b) {
    if (a.body != b.body) {
        return a.body < b.body ? -1 : 1;
    }
    return (a.collider > b.collider) - (a.collider < b.collider);
}

static int compare_rows(const pair_row *a, const pair_row *b) {
    int order = compare_sides(a->sides[0], b->sides[0]);
    return order != 0 ? order : compare_sides(a->sides[1], b->sides[1]);
}

static pair_row row_of(pair_side first, pair_side second) {
    bool swapped = compare_sides(first, second) > 0;
    return (pair_row){{swapped ? second : first, swapped ? first : second}, .swapped = swapped};
}

// Finds where the row of the same colliders is, or else where it belongs.
static bool find_row(const pair_table *table, const pair_row *wanted, size_t *index) {
    size_t low = 0;
    for (size_t high = table->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (compare_rows(&table->items[middle], wanted) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    *index = low;
    return low < table->count && compare_rows(&table->items[low], wanted) == 0;
}

// ---- The callbacks

// Null if there is none. `reversed` says whether the entry names the two in the other order.
static const scene_pair *look_up(const runner *run, const phys_event_side *first,
                                 const phys_event_side *second, bool *reversed) {
    pair_row wanted = row_of((pair_side){first->body_user, first->collider_user},
                             (pair_side){second->body_user, second->collider_user});
    size_t index;
    if (!find_row(&run->pairs, &wanted, &index)) {
        return NULL;
    }
    *reversed = run->pairs.items[index].swapped != wanted.swapped;
    return &run->source->script.items[run->pairs.items[index].entry].pair;
}

static bool filter(void *context, const phys_event_side *first, const phys_event_side *second) {
    bool reversed;
    const scene_pair *pair = look_up(context, first, second, &reversed);
    return !pair || pair->meet;
}

static float given_or(float given, float usual) { return isnan(given) ? usual : given; }

static void modify(void *context, const phys_contact_info *info, phys_contact_settings *settings) {
    bool reversed;
    const scene_pair *pair = look_up(context, &info->first, &info->second, &reversed);
    if (!pair) {
        return;
    }
    settings->enabled = pair->enabled;
    settings->friction = given_or(pair->friction, settings->friction);
    settings->restitution = given_or(pair->restitution, settings->restitution);
    settings->rolling_resistance = given_or(pair->rolling_resistance, settings->rolling_resistance);
    phys_vec3 along = pair->surface_velocity;
    if (!isnan(along.x)) {
        settings->surface_velocity = reversed ? (phys_vec3){-along.x, -along.y, -along.z} : along;
    }
}

bool pairs_are_used(const scene *source) {
    for (size_t i = 0; i < source->script.count; i++) {
        if (source->script.items[i].operation == SCENE_DO_PAIR) {
            return true;
        }
    }
    return false;
}

void pairs_listen(runner *run) {
    if (pairs_are_used(run->source)) {
        phys_world_set_contact_callbacks(run->sim.world,
                                         (phys_contact_callbacks){filter, modify, run});
    }
}

// ---- Entries

static bool changes_nothing(const scene_pair *pair) {
    return pair->meet && pair->enabled && isnan(pair->friction) && isnan(pair->restitution) &&
           isnan(pair->rolling_resistance) && isnan(pair->surface_velocity.x);
}

static bool store_row(pair_table *table, pair_row row, bool keep) {
    size_t index;
    bool found = find_row(table, &row, &index);
    if (keep && !found) {
        if (!ARRAY_RESERVE(*table, table->count + 1)) {
            return false;
        }
        memmove(table->items + index + 1, table->items + index,
                (table->count++ - index) * sizeof row);
    } else if (!keep && found) {
        memmove(table->items + index, table->items + index + 1,
                (--table->count - index) * sizeof row);
    }
    if (keep) {
        table->items[index] = row;
    }
    return true;
}

void pairs_enter(runner *run, const cue *call) {
    phys_world *world = run->sim.world;
    const scene_action *action = call->action;
    phys_collider_id colliders[2];
    phys_collider_def defs[2];
    pair_side sides[2];
    for (size_t i = 0; i < 2; i++) {
        colliders[i] = script_find_collider(run, call->event, action->pair.between[i]);
        phys_body_def owner;
        if (phys_collider_get_def(world, colliders[i], &defs[i]) != PHYS_OK ||
            phys_body_get_def(world, phys_collider_body(world, colliders[i]), &owner) != PHYS_OK) {
            return;
        }
        sides[i] = (pair_side){owner.user, defs[i].user};
    }
    pair_row row = row_of(sides[0], sides[1]);
    row.entry = (uint32_t)(action - run->source->script.items);
    bool keep = !changes_nothing(&action->pair);
    if (!store_row(&run->pairs, row, keep)) {
        run_out_of_memory(run);
    } else if (keep && !defs[0].callbacks && !defs[1].callbacks) {
        defs[0].callbacks = true;
        run_accept(run, action, phys_collider_update(world, colliders[0], &defs[0]));
    }
}
