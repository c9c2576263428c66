// Reads the line that an engine's program answers with, and trusts none of it.
#include "engine/pipe_world.h"

#include <float.h>
#include <math.h>

#include "format/json.h"
#include "util/word.h"

enum { QUOTED_BYTES = 120 };

typedef struct reply {
    pipe_world *world;
    json_document document;
} reply;

// A key of the objects in a list. Its value is a number below 2^32, a flag, or `reals` floats.
typedef struct field {
    const char *key;
    size_t offset;
    enum { NUMBER, FLAG, REALS } kind;
    uint32_t reals;
    bool optional;
} field;

typedef struct body_state {
    uint32_t body;
    phys_adapter_state state;
} body_state;

typedef struct joint_force {
    uint32_t joint;
    phys_vec3 force;
} joint_force;

#define STATE(member) #member, offsetof(body_state, state.member)
#define MEMBER(type, member) #member, offsetof(type, member)

static const field state_fields[] = {{MEMBER(body_state, body), NUMBER, 0, false},
                                     {STATE(position), REALS, 3, false},
                                     {STATE(rotation), REALS, 4, false},
                                     {STATE(velocity), REALS, 3, false},
                                     {STATE(angular_velocity), REALS, 3, false},
                                     {STATE(asleep), FLAG, 0, true},
                                     {0}};

static const field contact_fields[] = {{MEMBER(phys_adapter_contact, a), NUMBER, 0, false},
                                       {MEMBER(phys_adapter_contact, b), NUMBER, 0, false},
                                       {MEMBER(phys_adapter_contact, point), REALS, 3, true},
                                       {MEMBER(phys_adapter_contact, normal), REALS, 3, true},
                                       {MEMBER(phys_adapter_contact, penetration), REALS, 1, true},
                                       {MEMBER(phys_adapter_contact, impulse), REALS, 1, true},
                                       {0}};

static const field hit_fields[] = {{MEMBER(phys_adapter_hit, index), NUMBER, 0, false},
                                   {MEMBER(phys_adapter_hit, collider), NUMBER, 0, false},
                                   {MEMBER(phys_adapter_hit, point), REALS, 3, false},
                                   {MEMBER(phys_adapter_hit, normal), REALS, 3, false},
                                   {MEMBER(phys_adapter_hit, distance), REALS, 1, false},
                                   {0}};

static const field force_fields[] = {{MEMBER(joint_force, joint), NUMBER, 0, false},
                                     {MEMBER(joint_force, force), REALS, 3, false},
                                     {0}};

static bool PRINTF_LIKE(2, 3) refuse(reply *in, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&in->world->fault, format, arguments);
    va_end(arguments);
    return false;
}

// ---- The objects in a list

static bool read_reals(const reply *in, const cJSON *value, uint32_t count, char *out) {
    double reals[4] = {value->valuedouble};
    bool fits =
        count == 1 ? cJSON_IsNumber(value) : json_numbers(&in->document, value, reals, count);
    for (uint32_t i = 0; fits && i < count; i++) {
        fits = fabs(reals[i]) <= FLT_MAX;
        float real = fits ? (float)reals[i] : 0;
        memcpy(out + i * sizeof real, &real, sizeof real);
    }
    return fits;
}

static bool read_field(reply *in, const cJSON *value, const field *form, char *out) {
    double number = cJSON_IsNumber(value) ? value->valuedouble : -1;
    if (form->kind == NUMBER && number >= 0 && number <= UINT32_MAX && number == floor(number)) {
        memcpy(out, &(uint32_t){(uint32_t)number}, sizeof(uint32_t));
        return true;
    }
    if (form->kind == FLAG && cJSON_IsBool(value)) {
        memcpy(out, &(bool){cJSON_IsTrue(value)}, sizeof(bool));
        return true;
    }
    if (form->kind == REALS && read_reals(in, value, form->reals, out)) {
        return true;
    }
    static const char *const wanted[] = {"true or false", "a finite number", "a whole number",
                                         "3 finite numbers", "4 finite numbers"};
    return refuse(in, "gave a \"%s\" that is not %s", form->key,
                  wanted[form->kind == NUMBER ? 2 : form->reals]);
}

static bool read_object(reply *in, const char *list, const cJSON *object, const field *fields,
                        void *out) {
    if (!cJSON_IsObject(object)) {
        return refuse(in, "put %s in \"%s\", which takes objects", json_type_name(object), list);
    }
    uint32_t given = 0;
    for (const cJSON *member = object->child; member; member = member->next) {
        const field *form = fields;
        while (form->key && strcmp(form->key, member->string) != 0) {
            form++;
        }
        if (!form->key) {
            return refuse(in, "gave an unknown key, \"%s\", in \"%s\"", member->string, list);
        }
        given |= 1u << (form - fields);
        if (!read_field(in, member, form, (char *)out + form->offset)) {
            return false;
        }
    }
    for (const field *form = fields; form->key; form++) {
        if (!form->optional && !(given & 1u << (form - fields))) {
            return refuse(in, "left \"%s\" out of one of its \"%s\"", form->key, list);
        }
    }
    return true;
}

static bool take_state(reply *in, const cJSON *item) {
    body_state read = {0};
    if (!read_object(in, "states", item, state_fields, &read)) {
        return false;
    }
    if (read.body >= in->world->states.count) {
        return refuse(in, "gave the state of body %u, which does not exist", read.body);
    }
    in->world->states.items[read.body] = read.state;
    return true;
}

static bool take_force(reply *in, const cJSON *item) {
    joint_force read = {0};
    if (!read_object(in, "joint_forces", item, force_fields, &read)) {
        return false;
    }
    if (read.joint >= in->world->forces.count) {
        return refuse(in, "gave the force of joint %u, which does not exist", read.joint);
    }
    in->world->forces.items[read.joint] = read.force;
    return true;
}

static bool take_contact(reply *in, const cJSON *item) {
    phys_adapter_contact read = {0};
    return read_object(in, "contacts", item, contact_fields, &read) &&
           (ARRAY_PUSH(in->world->contacts, read) || refuse(in, "gave too many contacts"));
}

static bool take_hit(reply *in, const cJSON *item) {
    phys_adapter_hit read = {0};
    if (!read_object(in, "hits", item, hit_fields, &read)) {
        return false;
    }
    in->world->host->hit(in->world->host, &read);
    return true;
}

// ---- The members of a reply

static bool take_list(reply *in, const cJSON *list, bool (*take)(reply *, const cJSON *)) {
    if (!cJSON_IsArray(list)) {
        return refuse(in, "gave %s for \"%s\", not an array", json_type_name(list), list->string);
    }
    json_items walk = json_walk(&in->document, list);
    for (const cJSON *item; (item = json_next(&walk)) != NULL;) {
        if (!take(in, item)) {
            return false;
        }
    }
    return !in->document.nodes.failed || refuse(in, "gave more than there is memory for");
}

static bool take_string(reply *in, const cJSON *member) {
    pipe_world *world = in->world;
    const char *key = member->string, *string = member->valuestring;
    if (!cJSON_IsString(member)) {
        return refuse(in, "gave %s for \"%s\", not a string", json_type_name(member), key);
    }
    if (strcmp(key, "error") == 0) {
        return refuse(in, "said: %s", string);
    }
    if (strcmp(key, "lacks") == 0) {
        world->host->lacks(world->host, string);
        world->ended = true;
        return true;
    }
    const char **kept = strcmp(key, "name") == 0    ? &world->greeted->name
                        : strcmp(key, "about") == 0 ? &world->greeted->about
                                                    : &world->greeted->features;
    *kept = arena_string(world->strings, string);
    return *kept || refuse(in, "gave more than there is memory for");
}

static bool take_member(reply *in, const cJSON *member) {
    static const struct {
        const char *key;
        const char *calls; // That it may answer; null for any but "describe".
        bool (*take_item)(reply *, const cJSON *);
    } members[] = {
        {"states", NULL, take_state},
        {"joint_forces", "step", take_force},
        {"contacts", "step", take_contact},
        {"hits", "query", take_hit},
        {"lacks", NULL, NULL},
        {"error", "*", NULL},
        {"name", "describe", NULL},
        {"about", "describe", NULL},
        {"features", "describe", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(members); i++) {
        const char *calls = members[i].calls;
        if (strcmp(member->string, members[i].key) == 0 &&
            (calls ? word_matches(calls, in->world->call) : in->world->host != NULL)) {
            return members[i].take_item ? take_list(in, member, members[i].take_item)
                                        : take_string(in, member);
        }
    }
    return refuse(in, "gave \"%s\", which is no part of a reply to that", member->string);
}

bool pipe_read_reply(pipe_world *world) {
    reply in = {.world = world};
    text line = {0};
    diagnostics faults = {0};
    text_add_bytes(&line, text_string(&world->reply), world->reply.length);
    bool sound = json_open(&in.document, &line, "", &faults) == OUTCOME_OK &&
                 cJSON_IsObject(in.document.root);
    if (!sound) {
        refuse(&in, "wrote a line that is not a JSON object: \"%.*s\"%s", QUOTED_BYTES,
               text_string(&world->reply), world->reply.length > QUOTED_BYTES ? "..." : "");
        if (strstr(text_string(&world->reply), "NaN") ||
            strstr(text_string(&world->reply), "Infinity")) {
            text_add(&world->fault, "; it has a number that is not finite");
        }
    }
    for (const cJSON *member = sound ? in.document.root->child : NULL; sound && member;
         member = member->next) {
        sound = take_member(&in, member);
    }
    json_close(&in.document);
    diagnostics_free(&faults);
    return sound;
}
