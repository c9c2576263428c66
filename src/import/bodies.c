// Which nodes become bodies, and which colliders each one holds.
#include "import/importer.h"

// A collider or a trigger that is still to be made.
typedef struct part {
    uint32_t holder, node;
    bool trigger;
} part;

typedef ARRAY(part) part_list;

static const gltf_value *members_of(importer *job, const model_node *node) {
    return gltf_list(job->in, node->trigger, "nodes");
}

// The parts of a static compound trigger make one body, as those of a moving one do anyway.
static void claim_members(importer *job, const model_node *compound) {
    const gltf_value *members = members_of(job, compound);
    for (uint32_t i = 0; i < members->count; i++) {
        model_node *member = node_follow(job, &members->items[i]);
        if (member && (!member->trigger || !node_is_under(member, compound))) {
            document_fail(job->in, &members->items[i],
                          "node %td is not a descendant with a trigger", member - job->nodes);
        } else if (member && member->mover == NO_INDEX) {
            member->holder = compound->holder;
        }
    }
}

static void list_parts_of(importer *job, uint32_t index, part_list *parts) {
    model_node *node = &job->nodes[index];
    bool solid = node->collider || (job->plain && node->mesh != NO_INDEX);
    if (!node->in_scene) {
        if (node->motion || node->trigger || node->joint || solid) {
            document_warn(job->in, node->value, "left out: it is not in the scene");
        }
        return;
    }
    if (node->holder == NO_INDEX && (solid || node->trigger || node->motion)) {
        node->holder = node->mover != NO_INDEX ? node->mover : index;
    }
    claim_members(job, node);
    bool senses = node->trigger && (members_of(job, node)->count == 0 ||
                                    gltf_member(job->in, node->trigger, "geometry"));
    if ((solid && !ARRAY_PUSH(*parts, (part){node->holder, index, false})) ||
        (senses && !ARRAY_PUSH(*parts, (part){node->holder, index, true}))) {
        document_out_of_memory(job->in);
    }
}

static int compare_parts(const void *first, const void *second) {
    const part *a = first;
    const part *b = second;
    if (a->holder != b->holder) {
        return a->holder < b->holder ? -1 : 1;
    }
    return a->node != b->node ? (a->node < b->node ? -1 : 1) : a->trigger - b->trigger;
}

// Early drafts of the extension have `shape` in the collider itself.
static const gltf_value *geometry_of(gltf_document *in, const gltf_value *source) {
    if (!source || gltf_member(in, source, "shape")) {
        return source;
    }
    const gltf_value *geometry = gltf_required(in, source, "geometry");
    document_warn_of_other_keys(in, geometry, "shape node mesh convexHull");
    int given = !!gltf_member(in, geometry, "shape") + !!gltf_member(in, geometry, "node") +
                !!gltf_member(in, geometry, "mesh");
    if (given != 1) {
        document_fail(in, geometry, "it needs exactly one of \"shape\", \"node\" and \"mesh\"");
    }
    return geometry;
}

static bool make_collider(importer *job, part from, scene_collider *out) {
    gltf_document *in = job->in;
    model_node *node = &job->nodes[from.node];
    const gltf_value *source = from.trigger ? node->trigger : node->collider;
    document_warn_of_other_keys(in, source, "geometry shape nodes physicsMaterial collisionFilter");
    *out = scene_collider_default();
    out->trigger = from.trigger;
    surface_apply(job, source, out);
    if (from.trigger && !gltf_member(in, source, "collisionFilter") &&
        gltf_member(in, job->nodes[from.holder].trigger, "collisionFilter")) {
        surface_apply(job, job->nodes[from.holder].trigger, out);
    }
    affine pose = affine_relative(&job->nodes[from.holder].frame, &node->frame);
    if (!triple_is_within_reach(pose.origin)) {
        return document_fail(in, node->value, "its offset passes the limit of 1000000 m");
    }
    out->offset = triple_narrow(pose.origin);
    out->rotation = affine_rotation(&pose);

    const gltf_value *geometry = geometry_of(in, source);
    const gltf_value *shapes =
        gltf_list(in, gltf_extension(in, &in->root, IMPLICIT_SHAPES), "shapes");
    const gltf_value *shape = gltf_follow(in, gltf_member(in, geometry, "shape"), shapes);
    affine stretch = affine_relative(&node->frame, shape ? &node->unsigned_world : &node->world);
    return shape ? shape_from_implicit(job, shape, node, &stretch, out)
                 : shape_from_meshes(job, geometry, node, &stretch, out);
}

static void make_colliders(importer *job, const part *parts, size_t count, scene_body *out) {
    out->colliders = count > 0 ? arena_array(&job->out.arena, count, sizeof *out->colliders) : NULL;
    if (count > 0 && !out->colliders) {
        document_out_of_memory(job->in);
        return;
    }
    string_map names = {0};
    for (size_t i = 0; i < count && document_is_sound(job->in); i++) {
        scene_collider *collider = &out->colliders[out->collider_count];
        const model_node *node = &job->nodes[parts[i].node];
        if (make_collider(job, parts[i], collider)) {
            const char *suffix = parts[i].trigger && node->collider ? "-trigger" : "";
            collider->name = count > 1 ? name_after(job, &names, node, suffix) : NULL;
            out->collider_count++;
        }
    }
    string_map_free(&names);
}

static bool begin_body(importer *job, const model_node *node, scene_body *out) {
    if (!triple_is_within_reach(node->frame.origin)) {
        return document_fail(job->in, node->value, "its position passes the limit of 1000000 m");
    }
    *out = scene_body_default("");
    out->position = triple_narrow(node->frame.origin);
    out->rotation = affine_rotation(&node->frame);
    return true;
}

static void finish_body(importer *job, model_node *node, scene_body body) {
    gltf_document *in = job->in;
    body.name = name_after(job, &job->body_names, node, "");
    const char *given = gltf_string(in, gltf_member(in, node->value, "name"), "");
    if (given[0] && strcmp(given, body.name) != 0) {
        document_warn(in, node->value, "its body is named \"%s\"", body.name);
    }
    if (ARRAY_PUSH(job->out.bodies, body)) {
        node->body = (uint32_t)job->out.bodies.count - 1;
        node->carrier = (uint32_t)(node - job->nodes);
    } else {
        document_out_of_memory(in);
    }
}

static void make_body(importer *job, model_node *node, const part *parts, size_t count) {
    scene_body body = {0};
    if (!begin_body(job, node, &body)) {
        return;
    }
    make_colliders(job, parts, count, &body);
    if (!document_is_sound(job->in) || (body.collider_count == 0 && !node->motion)) {
        return;
    }
    if (node->motion) {
        motion_convert(job, node, &body);
    }
    finish_body(job, node, body);
}

void bodies_add_anchor(importer *job, model_node *node) {
    scene_body body = {0};
    if (begin_body(job, node, &body)) {
        finish_body(job, node, body);
    }
}

void bodies_convert(importer *job) {
    part_list parts = {0};
    if (!ARRAY_RESERVE(parts, 1)) {
        document_out_of_memory(job->in);
        return;
    }
    for (uint32_t i = 0; i < job->node_count; i++) {
        list_parts_of(job, job->order[i], &parts);
    }
    qsort(parts.items, parts.count, sizeof *parts.items, compare_parts);
    size_t end = 0;
    for (uint32_t i = 0; i < job->node_count && document_is_sound(job->in); i++) {
        size_t first = end;
        while (end < parts.count && parts.items[end].holder == i) {
            end++;
        }
        if (job->nodes[i].holder == i) {
            make_body(job, &job->nodes[i], parts.items + first, end - first);
        }
    }
    free(parts.items);
}
