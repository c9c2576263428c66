// The hierarchy of nodes, and where each one is.
#include "import/importer.h"

// A scale beyond this is of no use, and a few more like it would overflow.
#define LARGEST_SCALE 1e30

model_node *node_follow(importer *job, const gltf_value *index) {
    uint32_t found = gltf_index(job->in, index, gltf_list(job->in, &job->in->root, "nodes"));
    return found == NO_INDEX ? NULL : &job->nodes[found];
}

bool node_is_under(const model_node *node, const model_node *ancestor) {
    return node->place > ancestor->place && node->place < ancestor->end;
}

triple node_direction(const model_node *node, triple direction, bool is_rotation) {
    if (affine_mirrors(&node->unsigned_world)) {
        direction.at[2] = -direction.at[2];
        direction = triple_scale(direction, is_rotation ? -1 : 1);
    }
    return affine_direction(&node->frame, direction);
}

static affine read_matrix(gltf_document *in, const gltf_value *value) {
    double numbers[16] = {[15] = 1};
    gltf_numbers(in, value, numbers, COUNT_OF(numbers));
    if (fabs(numbers[3]) + fabs(numbers[7]) + fabs(numbers[11]) + fabs(numbers[15] - 1) > 1e-5) {
        document_fail(in, value, "its last row is not 0, 0, 0, 1; a matrix is listed by columns");
    }
    affine map;
    for (size_t i = 0; i < 4; i++) {
        memcpy(i < 3 ? &map.axes[i] : &map.origin, &numbers[4 * i], sizeof(triple));
    }
    return map;
}

// Leaves `unsigned_world` relative to the parent.
static void read_transform(gltf_document *in, model_node *node) {
    const gltf_value *matrix = gltf_member(in, node->value, "matrix");
    if (matrix) {
        node->local = node->unsigned_world = read_matrix(in, matrix);
        return;
    }
    double turn[4];
    gltf_rotation(in, gltf_member(in, node->value, "rotation"), turn);
    double scale[3] = {1, 1, 1};
    gltf_numbers(in, gltf_member(in, node->value, "scale"), scale, 3);
    affine map = affine_from_quaternion(turn);
    gltf_numbers(in, gltf_member(in, node->value, "translation"), map.origin.at, 3);
    node->local = node->unsigned_world = map;
    for (int i = 0; i < 3; i++) {
        node->local.axes[i] = triple_scale(map.axes[i], scale[i]);
        node->unsigned_world.axes[i] = triple_scale(map.axes[i], fabs(scale[i]));
    }
}

static void read_node(gltf_document *in, const gltf_value *value, model_node *out) {
    const gltf_value *physics = gltf_extension(in, value, RIGID_BODIES);
    document_warn_of_other_keys(in, physics, "motion collider trigger joint");
    out->value = value;
    out->motion = gltf_member(in, physics, "motion");
    out->collider = gltf_member(in, physics, "collider");
    out->trigger = gltf_member(in, physics, "trigger");
    out->joint = gltf_member(in, physics, "joint");
    out->mesh = gltf_index(in, gltf_member(in, value, "mesh"), gltf_list(in, &in->root, "meshes"));
    out->parent = out->first_child = out->next_sibling = NO_INDEX;
    out->place = out->mover = out->holder = out->body = NO_INDEX;
    read_transform(in, out);
}

static void link_children(importer *job, uint32_t index) {
    model_node *node = &job->nodes[index];
    const gltf_value *children = gltf_list(job->in, node->value, "children");
    for (uint32_t i = children->count; i-- > 0;) {
        model_node *child = node_follow(job, &children->items[i]);
        if (child && child->parent != NO_INDEX) {
            document_fail(job->in, &children->items[i], "node %td is a child of node %u already",
                          child - job->nodes, child->parent);
        } else if (child) {
            child->parent = index;
            child->next_sibling = node->first_child;
            node->first_child = (uint32_t)(child - job->nodes);
        }
    }
}

// Lists a tree from place `next` on, without recursion, since it may be of any depth.
static uint32_t list_tree(importer *job, uint32_t root, uint32_t next) {
    for (uint32_t at = root; at != NO_INDEX;) {
        model_node *node = &job->nodes[at];
        node->place = next;
        job->order[next++] = at;
        at = node->first_child;
        while (at == NO_INDEX && node) {
            node->end = next;
            at = node->next_sibling;
            node = node->parent == NO_INDEX ? NULL : &job->nodes[node->parent];
        }
    }
    return next;
}

static void list_nodes(importer *job) {
    uint32_t listed = 0;
    for (uint32_t i = 0; i < job->node_count; i++) {
        listed = job->nodes[i].parent == NO_INDEX ? list_tree(job, i, listed) : listed;
    }
    if (listed == job->node_count) {
        return;
    }
    // No root leads to the rest, so going up from any of them ends in a cycle.
    const model_node *node = job->nodes;
    while (node->place != NO_INDEX) {
        node++;
    }
    for (uint32_t i = 0; i < job->node_count; i++) {
        node = &job->nodes[node->parent];
    }
    document_fail(job->in, node->value,
                  "this node is its own descendant: the children form a cycle");
}

static void mark_scene(importer *job) {
    gltf_document *in = job->in;
    const gltf_value *scenes = gltf_list(in, &in->root, "scenes");
    const gltf_value *chosen = gltf_follow(in, gltf_member(in, &in->root, "scene"), scenes);
    chosen = chosen || scenes->count == 0 ? chosen : &scenes->items[0];
    for (uint32_t i = 0; i < scenes->count; i++) {
        if (&scenes->items[i] != chosen) {
            document_warn(in, &scenes->items[i], "left out: only the default scene is imported");
        }
    }
    for (uint32_t i = 0; i < job->node_count; i++) {
        job->nodes[i].in_scene = !chosen;
    }
    const gltf_value *roots = gltf_list(in, chosen, "nodes");
    for (uint32_t i = 0; i < roots->count; i++) {
        model_node *root = node_follow(job, &roots->items[i]);
        if (root) {
            root->in_scene = true;
        }
    }
}

static void place_node(importer *job, uint32_t index) {
    model_node *node = &job->nodes[index];
    node->world = node->local;
    if (node->parent != NO_INDEX) {
        const model_node *parent = &job->nodes[node->parent];
        node->world = affine_multiply(&parent->world, &node->local);
        node->unsigned_world = affine_multiply(&parent->world, &node->unsigned_world);
        node->in_scene |= parent->in_scene;
        node->mover = parent->mover;
    }
    node->mover = node->motion && node->in_scene ? index : node->mover;
    node->frame = affine_rigid_part(&node->unsigned_world);
    for (int i = 0; i < 3; i++) {
        if (triple_length(node->world.axes[i]) > LARGEST_SCALE) {
            document_fail(job->in, node->value, "its scale in the world passes the limit of 1e30");
        }
    }
    job->plain &= !node->motion && !node->collider && !node->trigger && !node->joint;
}

void nodes_load(importer *job) {
    gltf_document *in = job->in;
    const gltf_value *list = gltf_list(in, &in->root, "nodes");
    if (list->count > SCENE_MAX_BODIES) {
        document_fail(in, list, "the model passes the limit of 2 million nodes");
    }
    job->nodes = document_allocate(in, list->count, sizeof *job->nodes);
    job->order = document_allocate(in, list->count, sizeof *job->order);
    if (!job->nodes || !job->order) {
        return;
    }
    job->node_count = list->count;
    for (uint32_t i = 0; i < list->count; i++) {
        read_node(in, &list->items[i], &job->nodes[i]);
    }
    for (uint32_t i = 0; i < list->count; i++) {
        link_children(job, i);
    }
    list_nodes(job);
    mark_scene(job);
    job->plain = true;
    for (uint32_t i = 0; i < list->count && document_is_sound(in); i++) {
        place_node(job, job->order[i]);
    }
}
