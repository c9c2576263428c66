// Warnings about what a scene may say but seldom means. A slip is noted as its object is read, and
// stands unless the rest of the scene explains it.
#include <math.h>

#include "scene/reader.h"

enum { MOST_SHOWN = 20 };

static void PRINTF_LIKE(5, 6)
    note(reader *in, const cJSON *object, const char *key, slip found, const char *format, ...) {
    if (in->slips.count >= DIAGNOSTICS_MAX) {
        return;
    }
    text message = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&message, format, arguments);
    va_end(arguments);
    found.at = reader_place_of_key(in, object, key);
    found.message = arena_string(&in->memory, text_string(&message));
    if (message.failed || !found.message || !ARRAY_PUSH(in->slips, found)) {
        reader_out_of_memory(in);
    }
    text_free(&message);
}

// ---- Bodies that cannot move

static void note_body(reader *in, const cJSON *value, const scene_body *body) {
    static const char *const moving[] = {
        "mass",           "density",         "velocity",  "angular_velocity", "gravity_scale",
        "linear_damping", "angular_damping", "max_speed", "lock_rotation",    "can_sleep",
        "lock_position",  "centre_of_mass",  "inertia",   "asleep",           "vehicle"};
    if (body->type != PHYS_BODY_STATIC || find_member(value, "type")) {
        return;
    }
    for (size_t i = 0; i < COUNT_OF(moving); i++) {
        if (find_member(value, moving[i])) {
            note(in, value, moving[i], (slip){.bodies = {body->name}},
                 "this does nothing, since a body without a \"type\" is static; did you mean "
                 "\"type\": \"dynamic\"?");
            return;
        }
    }
}

static void note_mass(reader *in, const cJSON *value, const scene_body *body) {
    bool weighed = false, shares = false;
    for (uint32_t i = 0; i < body->collider_count; i++) {
        const scene_collider *collider = &body->colliders[i];
        weighed |= !collider->trigger && collider->density > 0;
        shares |= !collider->trigger && collider->density == 0;
    }
    if (weighed && !shares && !body->fixed_mass && find_member(value, "mass")) {
        note(in, value, "mass", (slip){0},
             "this does nothing, since each solid has its own density; did you mean "
             "\"fixed_mass\": true?");
    }
    if (body->inertia.x == 0 && find_member(value, "inertia_rotation")) {
        note(in, value, "inertia_rotation", (slip){0}, "this does nothing without \"inertia\"");
    }
}

static void note_collider(reader *in, const cJSON *value, const scene_collider *collider) {
    if (collider->fluid.enabled && !find_member(value, "trigger")) {
        note(in, value, "fluid", (slip){0},
             "only a trigger holds a fluid; did you mean \"trigger\": true?");
    }
}

// Dynamic, which draws no warning, unless one body that has been read has this name.
static phys_body_type type_of(const reader *in, const char *name) {
    const name_entry *entry = name ? names_find(&in->bodies, name) : NULL;
    if (!entry || entry->twin != NAME_NONE) {
        return PHYS_BODY_DYNAMIC;
    }
    return entry->late ? in->scene->script.items[entry->index].spawn.type
                       : in->scene->bodies.items[entry->index].type;
}

static void note_joint(reader *in, const cJSON *value, const scene_joint *joint) {
    if (joint->a && type_of(in, joint->a) != PHYS_BODY_DYNAMIC &&
        (!joint->b || type_of(in, joint->b) != PHYS_BODY_DYNAMIC)) {
        note(in, value, "a", (slip){.bodies = {joint->a, joint->b}},
             "the joint moves nothing, since it holds no dynamic body");
    }
}

static void note_action(reader *in, const cJSON *value, const scene_action *action) {
    if (action->condition && !action->handler && !find_member(value, "frame")) {
        note(in, value, "if", (slip){0},
             "without \"frame\" this is tested at frame 0 only; did you mean "
             "\"frame\": {\"from\": 0}?");
    }
    scene_operation does = action->operation;
    bool pushes = does == SCENE_DO_IMPULSE || does == SCENE_DO_FORCE || does == SCENE_DO_TORQUE;
    bool speeds = does == SCENE_DO_SET &&
                  (action->set.given & (SCENE_SET_VELOCITY | SCENE_SET_ANGULAR_VELOCITY));
    phys_body_type type = pushes || speeds ? type_of(in, action->body) : PHYS_BODY_DYNAMIC;
    if (type == PHYS_BODY_STATIC || (pushes && type == PHYS_BODY_KINEMATIC)) {
        note(in, value, "body", (slip){.bodies = {action->body}},
             "the %s does nothing, since %s is %s",
             pushes ? scene_operation_name(does) : "velocity", reader_quote(in, action->body),
             type == PHYS_BODY_STATIC ? "static" : "kinematic");
    }
}

// ---- Expectations that cannot fail

static bool admits_anything(const scene_check *check) {
    bool unsigned_value = check->value == SCENE_VALUE_COUNT || check->value == SCENE_VALUE_SPEED;
    for (uint32_t i = 0; i < check->bound_count; i++) {
        scene_bound bound = check->bounds[i];
        if (isfinite(bound.max) || bound.min > (unsigned_value ? 0 : -INFINITY)) {
            return false;
        }
    }
    return check->bound_count > 0;
}

// Whether the entry passes only if it has nothing to describe.
static bool wants_nothing(const scene_expect *entry) {
    const scene_check *exists = scene_find_check(entry, SCENE_VALUE_EXISTS);
    const scene_check *count = scene_find_check(entry, SCENE_VALUE_COUNT);
    return (exists && !exists->flag) ||
           (scene_selects_pairs(entry) && count && count->bounds[0].max < 1);
}

static const scene_joint *joint_of(const reader *in, const name_entry *named) {
    return named->late ? &in->scene->script.items[named->index].join
                       : &in->scene->joints.items[named->index];
}

// Whether the entry's joint has no such reading, and so gives it as 0.
static bool joint_lacks(const reader *in, const scene_expect *entry, scene_value value) {
    const name_entry *named = names_find(&in->joints, entry->name);
    if (!named || named->twin != NAME_NONE) {
        return false;
    }
    phys_joint_type type = joint_of(in, named)->type;
    bool turns = type == PHYS_JOINT_HINGE || type == PHYS_JOINT_BALL;
    bool slides = type == PHYS_JOINT_SLIDER || type == PHYS_JOINT_DISTANCE;
    return (value == SCENE_VALUE_ANGLE && !turns) || (value == SCENE_VALUE_TRAVEL && !slides) ||
           ((value == SCENE_VALUE_LINEAR || value == SCENE_VALUE_ANGULAR) &&
            type != PHYS_JOINT_GENERIC);
}

static bool logs_callbacks(const scene *in, phys_event_kind kind) {
    for (size_t i = 0; i < in->script.count; i++) {
        if (in->script.items[i].operation == SCENE_DO_LOG && in->script.items[i].on == kind) {
            return true;
        }
    }
    return false;
}

static bool has_one_hit_at_most(const reader *in, const char *query) {
    const name_entry *named = names_find(&in->queries, query);
    if (!named || named->twin != NAME_NONE) {
        return false;
    }
    const scene_action *action = &in->scene->script.items[named->index];
    return action->operation <= SCENE_DO_SWEEP && !action->query.all;
}

// How many things can be made under the name of an entry; infinite if a handler makes them.
static double most_made(const reader *in, const name_set *set, const name_entry *named) {
    double count = 0;
    for (uint32_t i = named->eldest; i != NAME_NONE; i = set->entries.items[i].twin) {
        const name_entry *maker = &set->entries.items[i];
        const scene_action *action = maker->late ? &in->scene->script.items[maker->index] : NULL;
        if (action && action->handler) {
            count += action->once ? 1 : INFINITY;
        } else if (action) {
            scene_window when = action->frame;
            count += floor((fmin(when.to, in->scene->frames) - when.from) / when.every) + 1;
        } else {
            count++;
        }
    }
    return count;
}

// "shot#9", in a scene that spawns two.
static void note_serial(reader *in, const cJSON *value, const char *key, const name_set *set,
                        const char *name) {
    const name_entry *named = name ? names_find(set, name) : NULL;
    size_t length = named ? strlen(named->name) : 0;
    if (named && name[length] == '#' &&
        (double)strtoul(name + length + 1, NULL, 10) > most_made(in, set, named)) {
        note(in, value, key, (slip){0},
             "%s never exists, since the scene makes only %.0f of that name",
             reader_quote(in, name), most_made(in, set, named));
    }
}

// Whether the script sets one of these keys, on anything.
static bool sets(const scene *in, uint64_t keys) {
    for (size_t i = 0; i < in->script.count; i++) {
        const scene_action *action = &in->script.items[i];
        if (action->operation == SCENE_DO_SET && (action->set.given & keys)) {
            return true;
        }
    }
    return false;
}

// The entry that gives an exact name, unless another may give it too.
static const name_entry *only_entry(const name_set *set, const char *name) {
    const name_entry *named = names_find(set, name);
    named = named ? named : names_find_collider(set, name);
    return named && named->twin == NAME_NONE && &set->entries.items[named->eldest] == named ? named
                                                                                            : NULL;
}

static bool are_one_body(const reader *in, const char *a, const char *b) {
    const name_entry *named = only_entry(&in->bodies, a);
    return named && !named->late && named == only_entry(&in->bodies, b) &&
           (named->copies == 0 || strcmp(a, b) == 0);
}

// A pattern is taken to fit every body.
static bool may_have_trigger(const reader *in, const char *pattern) {
    const name_entry *named = only_entry(&in->bodies, pattern);
    for (size_t i = 0; i < (named ? 1 : in->bodies.entries.count); i++) {
        const name_entry *body = named ? named : &in->bodies.entries.items[i];
        for (uint32_t c = 0; c < body->collider_count; c++) {
            if (body->colliders[c].trigger) {
                return true;
            }
        }
    }
    return in->bodies.attached.count > 0 || sets(in->scene, SCENE_SET_TRIGGER);
}

// A pattern, or a body's name, is taken to fit every joint.
static bool may_break(const reader *in, const char *pattern) {
    const name_entry *named =
        names_find(&in->bodies, pattern) ? NULL : only_entry(&in->joints, pattern);
    for (size_t i = 0; i < (named ? 1 : in->joints.entries.count); i++) {
        const scene_joint *joint = joint_of(in, named ? named : &in->joints.entries.items[i]);
        if (joint->break_force > 0 || joint->break_torque > 0) {
            return true;
        }
    }
    return sets(in->scene, SCENE_SET_BREAK_FORCE | SCENE_SET_BREAK_TORQUE);
}

// Why the entry's event is never raised; null if it may be.
static const char *why_never(const reader *in, const scene_expect *entry) {
    const char *a = entry->between[0], *b = entry->between[1];
    phys_event_kind kind = entry->event;
    if (kind == PHYS_EVENT_JOINT_BREAK) {
        return may_break(in, a) && may_break(in, b)
                   ? NULL
                   : "no such joint has a \"break_force\" or a \"break_torque\"";
    }
    if (are_one_body(in, a, b)) {
        return "a body does not touch itself";
    }
    if (kind == PHYS_EVENT_COLLISION_HIT && in->scene->world.hit_speed == 0 &&
        !sets(in->scene, SCENE_SET_HIT_SPEED)) {
        return "the world has no \"hit_speed\"";
    }
    bool of_trigger = kind >= PHYS_EVENT_TRIGGER_ENTER && kind <= PHYS_EVENT_TRIGGER_EXIT;
    return of_trigger && !may_have_trigger(in, a) && !may_have_trigger(in, b)
               ? "neither side has a trigger"
               : NULL;
}

static void note_idle_selector(reader *in, const cJSON *value, const scene_expect *entry) {
    if (in->in_script) { // A condition, which the script's later entries may yet explain.
        return;
    }
    const scene_check *count = scene_find_check(entry, SCENE_VALUE_COUNT);
    bool passes_empty = wants_nothing(entry) || (count && count->bounds[0].min <= 0);
    const char *why = scene_selects_pairs(entry) && passes_empty ? why_never(in, entry) : NULL;
    if (why) {
        note(in, value, entry->selector == SCENE_SELECT_EVENT ? "event" : "callback", (slip){0},
             "this is never raised, since %s", why);
    }
    if (entry->selector == SCENE_SELECT_BODY && entry->relative_to &&
        are_one_body(in, entry->name, entry->relative_to)) {
        note(in, value, "relative_to", (slip){0},
             "a body's position relative to itself is always zero");
    }
}

static void note_expectation(reader *in, const cJSON *value, const scene_expect *entry) {
    bool hears = entry->selector == SCENE_SELECT_CALLBACK;
    note_serial(in, value, hears ? "self" : "between", &in->bodies, entry->between[0]);
    note_serial(in, value, hears ? "other" : "between", &in->bodies, entry->between[1]);
    if (scene_selects_states(entry)) {
        bool of_joint = entry->selector == SCENE_SELECT_JOINT;
        note_serial(in, value, of_joint ? "joint" : "body", of_joint ? &in->joints : &in->bodies,
                    entry->name);
    }
    for (const scene_check *check = entry->checks; check < entry->checks + entry->check_count;
         check++) {
        const char *key = scene_value_name(check->value);
        bool describes = check->value != SCENE_VALUE_EXISTS && check->value != SCENE_VALUE_COUNT;
        if (admits_anything(check)) {
            note(in, value, key, (slip){0}, "any value passes this check");
        } else if (describes && wants_nothing(entry)) {
            note(in, value, key, (slip){0},
                 "this is never checked, since the entry wants nothing to be selected");
        } else if (entry->selector == SCENE_SELECT_JOINT && joint_lacks(in, entry, check->value)) {
            note(in, value, key, (slip){0}, "this type of joint has no %s", key);
        }
    }
    if (entry->selector == SCENE_SELECT_CALLBACK && !logs_callbacks(in->scene, entry->event)) {
        note(in, value, "callback", (slip){0},
             "no handler of this event says \"do\": \"log\", so there is no callback to select");
    }
    if (entry->selector == SCENE_SELECT_QUERY && entry->nth > 1 &&
        has_one_hit_at_most(in, entry->name)) {
        note(in, value, "nth", (slip){0},
             "a raycast or a sweep has more than one hit only with \"all\"");
    }
}

// ---- The log

static void note_patterns(reader *in, const cJSON *value, const char *key, const char *noun,
                          scene_strings patterns, name_set *names) {
    for (uint32_t i = 0; i < patterns.count; i++) {
        note(in, value, key, (slip){.pattern = patterns.items[i], .names = names}, "no %s fits %s",
             noun, reader_quote(in, patterns.items[i]));
    }
}

void note_slips(reader *in, const cJSON *value, const form *kind, const void *object) {
    if (kind == &body_form) {
        note_body(in, value, object);
        note_mass(in, value, object);
    } else if (kind == &collider_form) {
        note_collider(in, value, object);
    } else if (kind == &joint_form) {
        note_joint(in, value, object);
    } else if (kind == &action_form) {
        note_action(in, value, object);
    } else if (kind == &expect_form) {
        size_t before = in->slips.count;
        note_expectation(in, value, object);
        if (in->slips.count == before) {
            note_idle_selector(in, value, object);
        }
    } else if (kind == &log_form) {
        const scene_log *log = object;
        note_patterns(in, value, "bodies", "body", log->bodies, &in->bodies);
        note_patterns(in, value, "joints", "joint", log->joints, &in->joints);
        note_patterns(in, value, "wheels", "body", log->wheels, &in->bodies);
    }
}

// ---- Once all is read

static bool is_retyped(const string_map *retyped, const char *name) {
    return name && (string_map_find(retyped, name, strlen(name)) ||
                    string_map_find(retyped, SCENE_SELF, strlen(SCENE_SELF)) ||
                    string_map_find(retyped, SCENE_OTHER, strlen(SCENE_OTHER)));
}

// The script names a spawn's later bodies and a grid's copies, which stand here for their entry.
static void gather_retyped(reader *in, string_map *out) {
    for (size_t i = 0; i < in->scene->script.count; i++) {
        const scene_action *action = &in->scene->script.items[i];
        if (action->operation != SCENE_DO_SET || !(action->set.given & SCENE_SET_TYPE)) {
            continue;
        }
        const name_entry *entry = names_find(&in->bodies, action->body);
        if (!string_map_add(out, action->body, 0) ||
            (entry && !string_map_add(out, entry->name, 0))) {
            reader_out_of_memory(in);
        }
    }
}

static const char *with_suggestion(reader *in, const slip *unfit) {
    suggestion search = {.typed = unfit->pattern};
    names_suggest(unfit->names, &search, false, &in->memory, &in->suggestion_budget);
    const char *hint = reader_hint(in, search.best);
    text message = {0};
    text_format(&message, "%s%s", unfit->message, hint);
    const char *kept = arena_string(&in->memory, text_string(&message));
    text_free(&message);
    return kept ? kept : unfit->message;
}

void settle_slips(reader *in) {
    if (in->worst != OUTCOME_OK) {
        return;
    }
    if (in->scene->golden.none && in->scene->expect.count == 0) {
        note(in, in->json.root, "golden", (slip){0},
             "with no golden and no expectation, no result can fail");
    }
    string_map retyped = {0};
    gather_retyped(in, &retyped);
    size_t kept = 0;
    for (size_t i = 0; i < in->slips.count; i++) {
        slip found = in->slips.items[i];
        if (is_retyped(&retyped, found.bodies[0]) || is_retyped(&retyped, found.bodies[1]) ||
            (found.pattern && names_fit(found.names, found.pattern, false))) {
            continue;
        }
        found.message = found.pattern ? with_suggestion(in, &found) : found.message;
        in->slips.items[kept++] = found;
    }
    in->slips.count = kept;
    string_map_free(&retyped);
}

void report_slips(reader *in, diagnostics *warnings) {
    size_t count = in->worst == OUTCOME_OK ? in->slips.count : 0;
    for (size_t i = 0; i < count && i < MOST_SHOWN; i++) {
        const slip *found = &in->slips.items[i];
        text route = {0};
        position at = reader_describe(in, found->at, &route);
        diagnostics_add(warnings, OUTCOME_OK, in->file, at, "warning: %s: %s", text_string(&route),
                        found->message);
        text_free(&route);
    }
    if (count > MOST_SHOWN) {
        diagnostics_add(warnings, OUTCOME_OK, in->file, (position){0},
                        "warning: there are more warnings than these %d", MOST_SHOWN);
    }
}
