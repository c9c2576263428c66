#include "step/validate.h"
#include "world/compound_walk.h"
#include "world/pair.h"

// Brute force stops at about this many tests of two boxes. A larger world is sampled, at other
// colliders after each step.
enum { MOST_BOX_TESTS = 250000, LEAST_SAMPLES = 4 };

static bool is_in_space(const phys_world *world, uint32_t slot) {
    return SLOT_IS_LIVE(world->colliders, slot) &&
           !body_at(world, collider_at(world, slot)->body)->disabled;
}

static bool is_same_box(phys_aabb a, phys_aabb b) {
    return aabb_contains(a, b) && aabb_contains(b, a);
}

// A compound's is its first collider.
static bool is_item(const phys_world *world, uint32_t slot) {
    const phys_body *body = body_at(world, collider_at(world, slot)->body);
    return body->compound == 0 || body->first_collider == slot;
}

static phys_aabb item_box(const phys_world *world, const phys_collider *collider) {
    const phys_body *body = body_at(world, collider->body);
    return body->compound != 0 ? compound_of(world, body)->box : collider->box;
}

// What spares a slow body its refit, and a compact one its pairs. Edits are yet to be taken in.
static const char *audit_room(const phys_world *world, uint32_t slot) {
    const phys_collider *collider = collider_at(world, slot);
    const phys_body *body = body_at(world, collider->body);
    const phys_course *course = course_of(world, collider);
    REQUIRE(is_within(course->radius, 0, FLT_MAX) && course->steps_left <= COURSE_STEPS &&
                vec3_is_finite(course->centre) && vec3_is_finite(course->pace),
            "a course is out of range");
    if (body->type == PHYS_BODY_STATIC || body->edits || world->interrupted) {
        return NULL;
    }
    const phys_activity *activity = activity_at(world, body->state);
    float spare = activity->spare_room;
    phys_aabb bounds = phys_shape_bounds(&collider->shape, collider_pose(world, slot));
    REQUIRE(spare <= 0 || aabb_contains(collider_box(world, slot), aabb_grow(bounds, spare)),
            "a body has less room than it counts on");
    float stray = vec3_distance(collider->centre, course->centre) + float_max(spare, 0);
    bool keeps_pace = course->steps_left > 0 && state_is_awake(world, body->state);
    REQUIRE(course->radius == 0 || (stray + activity->reach <= course->radius &&
                                    keeps_pace != vec3_is_zero(course->pace)),
            "a body is off its course");
    return NULL;
}

static const char *audit_box(const phys_world *world, uint32_t slot) {
    const phys_collider *collider = collider_at(world, slot);
    const phys_dynamic_tree *tree =
        collider->type == PHYS_BODY_STATIC ? &world->static_tree : &world->moving_tree;
    phys_aabb box = collider_box(world, slot), whole = item_box(world, collider);
    REQUIRE(vec3_is_finite(box.min) && vec3_is_finite(box.max), "a collider's box is not finite");
    REQUIRE(!collider_is_part(world, collider) || aabb_contains(whole, box),
            "a part's box is not within its compound's");
    // A step may be cut short between moving a body out of overlap and finding its new boxes.
    bool is_behind = world->interrupted && (body_at(world, collider->body)->edits & BODY_NUDGED);
    REQUIRE(is_behind ||
                aabb_contains(box, phys_shape_bounds(&collider->shape, collider_pose(world, slot))),
            "a collider's box does not hold its shape");
    REQUIRE(dynamic_tree_holds(tree, slot) == is_item(world, slot),
            "a collider is not in its tree");
    REQUIRE(!is_item(world, slot) || is_same_box(phys_dynamic_tree_box(tree, slot), whole),
            "a tree has an old box for a collider");
    return NULL;
}

static const char *audit_compound(phys_audit *audit, uint32_t index) {
    const phys_world *world = audit->world;
    const phys_compound *compound = &world->compounds.items[index];
    const phys_body *body = body_at(world, compound->body);
    REQUIRE(body->compound == index + 1 && body->type != PHYS_BODY_STATIC && !body->disabled,
            "a compound is not its body's");
    REQUIRE(!compound->moved || body->edits || world->interrupted,
            "a compound waits for a search that will not come");
    audit_forget_marks(audit);
    FOR_PLACED_COLLIDERS(slot, world, body) {
        REQUIRE(audit_mark(audit, slot), "a part is placed twice");
    }
    FOR_COLLIDERS(slot, world, body) {
        const phys_collider *part = collider_at(world, slot);
        REQUIRE(audit_is_marked(audit, slot)
                    ? is_same_box(part->box, phys_part_box(world, part))
                    : collider_is_stowed(world, part) && part->first_pair == PHYS_NONE,
                "a part is neither placed nor stowed");
    }
    return NULL;
}

typedef struct finds {
    phys_audit *audit;
    bool repeated;
} finds;

static void mark_found(void *context, uint32_t slot) {
    finds *found = context;
    found->repeated |= !audit_mark(found->audit, slot);
}

// Whether the search for its pairs has been done since it last changed.
static bool is_settled(const phys_world *world, const phys_collider *collider) {
    const phys_body *body = body_at(world, collider->body);
    return !world->interrupted && !collider->moved &&
           !(body->compound != 0 && compound_of(world, body)->moved);
}

// Whether two colliders whose boxes overlap may come near in the next step. It goes by where they
// are and how they move, and not by their courses. An edit counts only once that step takes it in.
static bool may_come_near(const phys_world *world, const phys_collider *a, const phys_collider *b) {
    const phys_body *bodies[] = {body_at(world, a->body), body_at(world, b->body)};
    if (a->type != PHYS_BODY_DYNAMIC || b->type != PHYS_BODY_DYNAMIC || a->trigger || b->trigger) {
        return true;
    }
    phys_vec3 apart = VEC3_ZERO, move = VEC3_ZERO;
    float reach = world->margin;
    for (uint32_t side = 0; side < 2; side++) {
        apart = vec3_sub(state_at(world, bodies[side]->state)->centre, apart);
        move = vec3_sub(world->predictions.items[bodies[side]->state].translation, move);
        reach += activity_at(world, bodies[side]->state)->reach;
    }
    float when = -vec3_dot(apart, move) / float_max(vec3_length_squared(move), FLT_MIN);
    when = bodies[0]->edits || bodies[1]->edits ? 0 : float_clamp(when, 0, 1);
    return vec3_length(vec3_add_scaled(apart, move, when)) <= reach;
}

static bool needs_pair(const phys_world *world, const phys_collider *own,
                       const phys_collider *other) {
    return is_settled(world, other) && phys_pair_kind_of(world, own, other) != PAIR_VACANT &&
           may_come_near(world, own, other);
}

static const char *audit_neighbours(phys_audit *audit, uint32_t slot) {
    const phys_world *world = audit->world;
    const phys_collider *collider = collider_at(world, slot);
    finds found = {audit, false};
    audit_forget_marks(audit);
    phys_aabb box = collider_box(world, slot);
    phys_dynamic_tree_query(&world->static_tree, box, mark_found, &found);
    phys_query_moving(world, box, mark_found, &found);
    REQUIRE(!found.repeated, "a tree finds a collider twice");

    uint32_t unpaired = 0;
    for (uint32_t i = 0; i < world->colliders.count; i++) {
        const phys_collider *other = collider_at(world, i);
        bool near = is_in_space(world, i) && aabb_overlaps(box, item_box(world, other)) &&
                    aabb_overlaps(box, collider_box(world, i));
        REQUIRE(near == audit_is_marked(audit, i), "a tree disagrees with brute force");
        unpaired += near && needs_pair(world, collider, other);
    }
    FOR_PAIR_ENDS(end, world, collider) {
        uint32_t i = link_at(world, end)->other;
        unpaired -= audit_is_marked(audit, i) && needs_pair(world, collider, collider_at(world, i));
    }
    REQUIRE(unpaired == 0 || !is_settled(world, collider), "two nearby colliders have no pair");
    return NULL;
}

const char *phys_audit_space(phys_audit *audit) {
    const phys_world *world = audit->world;
    uint32_t count = world->colliders.count;
    REQUIRE(phys_dynamic_tree_is_valid(&world->static_tree) &&
                phys_dynamic_tree_is_valid(&world->moving_tree),
            "a tree is broken");
    uint32_t held = 0;
    for (uint32_t slot = 0; slot < count; slot++) {
        AUDIT(is_in_space(world, slot) ? audit_box(world, slot) : NULL);
        AUDIT(is_in_space(world, slot) ? audit_room(world, slot) : NULL);
        held += is_in_space(world, slot) && is_item(world, slot);
    }
    for (uint32_t i = 0; i < world->compounds.count; i++) {
        AUDIT(audit_compound(audit, i));
    }
    REQUIRE(world->static_tree.item_count + world->moving_tree.item_count == held,
            "the trees do not hold each collider once");
    uint64_t stride = 1 + count / (LEAST_SAMPLES + MOST_BOX_TESTS / (count + 1));
    for (uint64_t slot = world->steps % stride; slot < count; slot += stride) {
        AUDIT(is_in_space(world, (uint32_t)slot) ? audit_neighbours(audit, (uint32_t)slot) : NULL);
    }
    return NULL;
}
