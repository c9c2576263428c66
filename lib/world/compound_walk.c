#include "world/compound_walk.h"

#include "tree/node.h"
#include "world/envelope.h"

typedef struct descent descent;

// Chooses among a node's slots, given their boxes in the world.
typedef uint32_t slot_test(const descent *d, const phys_tree_node *boxes);

struct descent {
    const phys_world *world;
    const phys_compound *compound;
    const phys_envelope *envelope;
    slot_test *test;
    phys_aabb box;
    bool moving_too;
    phys_tree_visit *visit;
    void *context;
};

static void descend(const descent *d, uint32_t index) {
    const phys_tree_node *node = &compound_tree(d->world, d->compound).items[index];
    phys_tree_node boxes;
    phys_envelope_node(d->envelope, node, &boxes);
    for (uint32_t slots = d->test(d, &boxes); slots;) {
        uint32_t child = node->children[slots_pop(&slots)];
        if (tree_is_item(child)) {
            d->visit(d->context, tree_item(child));
        } else {
            descend(d, child);
        }
    }
}

// ---- By a box

static uint32_t slots_meeting(const phys_tree_node *boxes, phys_aabb box) {
    box_lanes lanes = box_lanes_splat(box);
    return node_test_box(boxes, &lanes);
}

static uint32_t test_box(const descent *d, const phys_tree_node *boxes) {
    return slots_meeting(boxes, d->box);
}

void phys_query_item(const phys_world *world, uint32_t item, phys_aabb box, phys_tree_visit *visit,
                     void *context) {
    const phys_collider *collider = collider_at(world, item);
    if (!collider_is_part(world, collider)) {
        visit(context, item);
        return;
    }
    const phys_compound *compound = compound_of(world, body_at(world, collider->body));
    descend(&(descent){world, compound, &compound->envelope, test_box, box, .visit = visit,
                       .context = context},
            0);
}

static void query_item(void *context, uint32_t item) {
    const descent *d = context;
    phys_query_item(d->world, item, d->box, d->visit, d->context);
}

void phys_query_moving(const phys_world *world, phys_aabb box, phys_tree_visit *visit,
                       void *context) {
    if (world->compounds.count == 0) {
        phys_dynamic_tree_query(&world->moving_tree, box, visit, context);
        return;
    }
    phys_dynamic_tree_query(&world->moving_tree, box, query_item,
                            &(descent){world, .box = box, .visit = visit, .context = context});
}

// ---- By a sweep

float phys_sweep_item(const phys_box_sweep *sweep, uint32_t item, float limit) {
    const phys_world *world = sweep->world;
    if (!collider_is_part(world, collider_at(world, item))) {
        return sweep->visit(sweep->context, item, limit);
    }
    const phys_body *body = body_at(world, collider_at(world, item)->body);
    const phys_compound *compound = compound_of(world, body);
    phys_aabb all = aabb_include(aabb_union(sweep->box, compound->box), body->pose.position);
    float rounding = 8 * TREE_SLACK * vec3_largest(vec3_max(vec3_abs(all.min), vec3_abs(all.max)));
    phys_aabb box =
        aabb_grow(aabb_posed(sweep->box, pose_relative(body->pose, POSE_IDENTITY)), rounding);
    phys_vec3 motion = quat_unrotate(body->pose.rotation, sweep->motion);
    phys_tree tree = compound_tree(world, compound);
    return sweep->walks->sweep(&tree, &box, &motion, limit, sweep->visit, sweep->context);
}

static float sweep_item(void *sweep, uint32_t item, float limit) {
    return phys_sweep_item(sweep, item, limit);
}

float phys_sweep_moving(phys_box_sweep sweep, float limit) {
    bool plain = sweep.world->compounds.count == 0;
    return sweep.walks->sweep(&sweep.world->moving_tree.nodes, &sweep.box, &sweep.motion, limit,
                              plain ? sweep.visit : sweep_item, plain ? sweep.context : &sweep);
}

// ---- By other bodies

typedef struct exposure {
    const phys_dynamic_tree *tree;
    const phys_tree_node *boxes;
    uint32_t own_item, slots;
} exposure;

static void expose_to(void *context, uint32_t item) {
    exposure *e = context;
    if (item != e->own_item) {
        e->slots |= slots_meeting(e->boxes, phys_dynamic_tree_box(e->tree, item));
    }
}

static uint32_t test_others(const descent *d, const phys_tree_node *boxes) {
    const phys_world *world = d->world;
    exposure e = {&world->static_tree, boxes, body_at(world, d->compound->body)->first_collider, 0};
    phys_aabb bounds = node_bounds(boxes);
    phys_dynamic_tree_query(e.tree, bounds, expose_to, &e);
    if (d->moving_too && e.slots != node_used_slots(boxes)) {
        e.tree = &world->moving_tree;
        phys_dynamic_tree_query(e.tree, bounds, expose_to, &e);
    }
    return e.slots;
}

void phys_query_exposed(const phys_world *world, const phys_body *body,
                        const phys_envelope *envelope, bool moving_too, phys_tree_visit *visit,
                        void *context) {
    descend(&(descent){world, compound_of(world, body), envelope, test_others,
                       .moving_too = moving_too, .visit = visit, .context = context},
            0);
}
