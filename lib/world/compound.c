#include "world/compound.h"

#include "tree/node.h"
#include "world/collider.h"
#include "world/envelope.h"
#include "world/motion_state.h"

bool phys_body_may_become_compound(const phys_world *world, const phys_body *body, uint32_t parts) {
    if (body->compound != 0 || body->type == PHYS_BODY_STATIC || body->disabled) {
        return false;
    }
    uint32_t count = 0;
    FOR_COLLIDERS(slot, world, body) {
        if (++count == parts) {
            return true;
        }
    }
    return false;
}

// ---- Parts

static phys_aabb local_bounds(const phys_collider *part) {
    return phys_shape_bounds(&part->shape, part->local);
}

phys_aabb phys_part_box(const phys_world *world, const phys_collider *part) {
    return phys_envelope_box(&compound_of(world, body_at(world, part->body))->envelope,
                             local_bounds(part));
}

const phys_collider *phys_part_copy(const phys_world *world, uint32_t slot, phys_collider *copy) {
    *copy = *collider_at(world, slot);
    phys_collider_place(world, copy);
    return copy;
}

void phys_part_place(phys_world *world, uint32_t slot) {
    phys_collider *part = collider_at(world, slot);
    phys_compound *compound = compound_of(world, body_at(world, part->body));
    world->placed_parts.items[compound->first_part + compound->placed_count++] = slot;
    phys_collider_place(world, part);
    part->box = phys_part_box(world, part);
}

static void stow(phys_collider *part) {
    part->box = AABB_EMPTY;
    part->moved = false;
}

void phys_compound_stow(phys_world *world, phys_compound *compound) {
    uint32_t *placed = &world->placed_parts.items[compound->first_part], kept = 0;
    for (uint32_t i = 0; i < compound->placed_count; i++) {
        if (collider_at(world, placed[i])->first_pair == PHYS_NONE) {
            stow(collider_at(world, placed[i]));
        } else {
            placed[kept++] = placed[i];
        }
    }
    compound->placed_count = kept;
}

// ---- Boxes

void phys_compound_rebox(phys_world *world, phys_compound *compound) {
    phys_tree_node root;
    phys_envelope_node(&compound->envelope, compound_tree(world, compound).items, &root);
    compound->box = node_bounds(&root);
    compound->moved = true;
    FOR_PLACED_COLLIDERS(slot, world, body_at(world, compound->body)) {
        collider_at(world, slot)->box = phys_part_box(world, collider_at(world, slot));
    }
}

void phys_compound_tell_tree(phys_world *world, const phys_compound *compound) {
    phys_dynamic_tree_move(&world->moving_tree, body_at(world, compound->body)->first_collider,
                           compound->box);
}

void phys_compound_refit(phys_world *world, const phys_body *body, const phys_delta_pose *delta) {
    phys_compound *compound = compound_of(world, body);
    if (phys_envelope_refit(world, compound, delta, VEC3_ZERO)) {
        phys_compound_rebox(world, compound);
        phys_compound_tell_tree(world, compound);
    }
}

// ---- Making one

// Appends its tree to the world's nodes, and makes room for the rest of it.
static bool build(phys_world *world, phys_compound *compound, phys_tree_builder *builder) {
    const phys_body *body = body_at(world, compound->body);
    FOR_COLLIDERS(slot, world, body) { compound->part_count++; }
    if (!phys_tree_builder_begin(&world->heap, builder, compound->part_count)) {
        return false;
    }
    FOR_COLLIDERS(slot, world, body) {
        phys_aabb box = local_bounds(collider_at(world, slot));
        tree_builder_add(builder, slot, box);
        compound->bounds = aabb_union(compound->bounds, box);
        compound->grain += vec3_largest(aabb_half_extents(box)) / (float)compound->part_count;
    }
    phys_tree_builder_plan(builder);
    if (!ARRAY_RESERVE_MORE(&world->heap, world->compounds, 1) ||
        !ARRAY_RESERVE_MORE(&world->heap, world->part_nodes, builder->node_count) ||
        !ARRAY_RESERVE_MORE(&world->heap, world->placed_parts, compound->part_count)) {
        return false;
    }
    phys_tree tree = {world->part_nodes.items + compound->first_node, 0, builder->node_count};
    phys_tree_builder_finish(builder, &tree);
    compound->node_count = tree.count;
    return true;
}

bool phys_compound_create(phys_world *world, uint32_t body_slot, const phys_envelope *envelope) {
    phys_compound made = {.body = body_slot,
                          .envelope = {.pose = POSE_IDENTITY, .shifts = AABB_EMPTY},
                          .bounds = AABB_EMPTY,
                          .first_node = world->part_nodes.count,
                          .first_part = world->placed_parts.count};
    phys_tree_builder builder = {0};
    bool built = build(world, &made, &builder);
    phys_tree_builder_free(&world->heap, &builder);
    if (!built) {
        return false;
    }
    world->part_nodes.count += made.node_count;
    world->placed_parts.count += made.part_count;
    ARRAY_APPEND(world->compounds, made);
    phys_body *body = body_at(world, body_slot);
    body->compound = world->compounds.count;

    phys_compound *compound = compound_of(world, body);
    if (envelope) {
        compound->envelope = *envelope;
    } else {
        phys_envelope_refit(world, compound, &(phys_delta_pose){0}, VEC3_ZERO);
    }
    phys_compound_rebox(world, compound);
    compound->moved = !envelope || collider_at(world, body->first_collider)->moved;
    FOR_COLLIDERS(slot, world, body) {
        stow(collider_at(world, slot));
        if (collider_at(world, slot)->first_pair != PHYS_NONE) {
            phys_part_place(world, slot);
        }
        if (slot != body->first_collider) {
            phys_dynamic_tree_remove(&world->moving_tree, slot);
        }
    }
    phys_compound_tell_tree(world, compound);
    return true;
}

// ---- Undoing that

static void place_all(phys_world *world, const phys_body *body) {
    FOR_COLLIDERS(slot, world, body) { place_if_stowed(world, slot); }
}

static void erase(phys_world *world, phys_body *body) {
    phys_compound gone = *compound_of(world, body);
    FOR_COLLIDERS(slot, world, body) { collider_at(world, slot)->moved = gone.moved; }
    ARRAY_ERASE(world->part_nodes, gone.first_node, gone.node_count);
    ARRAY_ERASE(world->placed_parts, gone.first_part, gone.part_count);
    ARRAY_ERASE(world->compounds, body->compound - 1, 1);
    for (uint32_t i = body->compound - 1; i < world->compounds.count; i++) {
        phys_compound *later = &world->compounds.items[i];
        later->first_node -= gone.node_count;
        later->first_part -= gone.part_count;
        body_at(world, later->body)->compound--;
    }
    body->compound = 0;
}

bool phys_compound_dissolve(phys_world *world, phys_body *body) {
    if (body->compound == 0) {
        return true;
    }
    place_all(world, body);
    const phys_collider *first = collider_at(world, body->first_collider);
    if (!phys_colliders_enter_tree(world, first->next, body->type)) {
        return false;
    }
    phys_dynamic_tree_move(&world->moving_tree, body->first_collider, first->box);
    erase(world, body);
    return true;
}

void phys_compound_withdraw(phys_world *world, phys_body *body) {
    if (body->compound != 0) {
        place_all(world, body);
        phys_dynamic_tree_remove(&world->moving_tree, body->first_collider);
        erase(world, body);
    }
}
