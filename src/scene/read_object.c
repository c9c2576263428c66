// Reading any object by its form.
#include "scene/reader.h"

enum { MAX_KEYS = 160 }; // More than any form has.

// One object as it is being read.
typedef struct visit {
    const cJSON *object;
    const form *kind;
    traits facts;
    bool undecided; // A key that decides which others belong was faulty, so none is judged.
    const cJSON *taken[MAX_KEYS];
    size_t taken_count;
    const char *meant[MAX_KEYS]; // What unknown keys were taken for; these are not also "missing".
    size_t meant_count;
} visit;

static bool read_switch(reader *in, const cJSON *value, const form *kind, void *out) {
    form_object usual = form_default(kind, 0);
    memcpy(out, &usual, kind->size);
    *(bool *)out = true;
    return read_keys(in, value, kind, out);
}

// Room in the scene for `count` objects that hold their defaults. `out` is made to point to it.
static char *make_objects(reader *in, const form *kind, size_t count, void *out) {
    char *objects = arena_array(&in->scene->arena, count, kind->size);
    form_object usual = form_default(kind, 0);
    for (size_t i = 0; objects && i < count; i++) {
        memcpy(objects + i * kind->size, &usual, kind->size);
    }
    memcpy(out, (const void *)&objects, sizeof objects);
    return objects;
}

static bool read_pointer(reader *in, const cJSON *value, const form *kind, void *out) {
    void *object = make_objects(in, kind, 1, out);
    return object ? read_object(in, value, kind, object) : reader_out_of_memory(in);
}

static bool read_items(reader *in, const cJSON *value, const form_key *key, void *out) {
    if (!cJSON_IsArray(value)) {
        return reader_wrong_type(in, value, "an array");
    }
    uint32_t count = json_count(&in->json, value);
    if (count < key->range->min || count > key->range->max) {
        return key->range->min == key->range->max
                   ? reader_fail(in, value, "expected %.0f entries, not %u", key->range->min, count)
                   : reader_fail(in, value, "expected %.0f to %.0f entries, not %u",
                                 key->range->min, key->range->max, count);
    }
    char *items = make_objects(in, key->form, count, out);
    if (!items) {
        return reader_out_of_memory(in);
    }
    memcpy(out, &(form_items){items, count}, sizeof(form_items));
    bool sound = true;
    json_items walk = json_walk(&in->json, value);
    const cJSON *item = NULL;
    for (size_t i = 0; (item = json_next(&walk)); i++) {
        void *object = items + i * key->form->size;
        reader_enter_index(in, i);
        sound &= key->form == &axis_form ? read_axis(in, item, key->given != 0, object)
                                         : read_keys(in, item, key->form, object);
        reader_leave(in);
    }
    return sound;
}

static bool read_list_of_references(reader *in, const cJSON *value, uint32_t flags,
                                    scene_strings *out) {
    if (!cJSON_IsArray(value)) {
        return reader_wrong_type(in, value, "an array of names");
    }
    uint32_t count = json_count(&in->json, value);
    out->items = arena_array(&in->scene->arena, count, sizeof *out->items);
    out->count = out->items ? count : 0;
    return out->items ? read_references(in, value, flags, out->items) : reader_out_of_memory(in);
}

static bool read_value(reader *in, const cJSON *value, const form_key *key, void *object) {
    void *out = (char *)object + key->offset;
    switch (key->kind) {
    case KEY_NAME: return read_name(in, value, key->flags, out);
    case KEY_REFERENCE: return read_reference(in, value, key->flags, out);
    case KEY_REFERENCES: return read_list_of_references(in, value, key->flags, out);
    case KEY_BETWEEN:
        return read_array_of(in, value, 2, "names") && read_references(in, value, key->flags, out);
    case KEY_WINDOW: return read_window(in, value, out);
    case KEY_GOLDEN: return read_golden(in, value, key, out);
    case KEY_CHECK: return read_check(in, value, key->value, object);
    case KEY_OBJECT: return read_object(in, value, key->form, out);
    case KEY_SWITCH: return read_switch(in, value, key->form, out);
    case KEY_POINTER: return read_pointer(in, value, key->form, out);
    case KEY_ITEMS: return read_items(in, value, key, out);
    case KEY_PATCH: return read_patch(in, value, out);
    case KEY_CONDITION: return read_condition(in, value, out);
    case KEY_COLLIDER:
    case KEY_COLLIDERS: return read_colliders(in, value, key->kind == KEY_COLLIDERS, object);
    case KEY_LIST: return note_list(in, value, key->form);
    case KEY_RESOLVED: return true;
    default:
        return key->kind >= KEY_SCALE ? read_shape_key(in, value, key->kind, out)
                                      : read_plain_value(in, value, key, out);
    }
}

static bool read_member(reader *in, const cJSON *member, const form_key *key, void *object) {
    bool means_miss = key->kind == KEY_CHECK && key->value == SCENE_VALUE_HIT;
    bool unset = (key->flags & (KEY_NULLABLE | KEY_CLEARS)) && cJSON_IsNull(member) && !means_miss;
    bool switched_off =
        key->kind == KEY_SWITCH || key->kind == KEY_LIMITS || (key->flags & KEY_CLEARS);
    if (key->given && (!unset || switched_off)) {
        ((scene_action *)object)->set.given |= key->given;
    }
    reader_enter(in, member->string);
    bool sound = unset || read_value(in, member, key, object);
    reader_leave(in);
    return sound;
}

static bool is_taken(const visit *now, const cJSON *member) {
    for (size_t i = 0; i < now->taken_count; i++) {
        if (now->taken[i] == member) {
            return true;
        }
    }
    return false;
}

static bool was_meant(const visit *now, const char *name) {
    for (size_t i = 0; i < now->meant_count; i++) {
        if (strcmp(now->meant[i], name) == 0) {
            return true;
        }
    }
    return false;
}

static void add_joined(text *out, const char *item, bool first, bool last) {
    text_add(out, first ? "" : last ? " or " : ", ");
    text_add(out, item);
}

static void report_misplaced(reader *in, place at, traits owners) {
    text nouns = {0};
    for (unsigned bit = 0; bit < TRAIT_COUNT; bit++) {
        if (owners & TRAIT(bit)) {
            add_joined(&nouns, trait_noun(bit), nouns.length == 0, owners >> bit == 1);
        }
    }
    reader_fail_at(in, at, "unknown key here; it belongs to %s", text_string(&nouns));
    text_free(&nouns);
}

static void report_stray(reader *in, visit *now, const cJSON *member) {
    suggestion search = {.typed = member->string};
    traits owners = 0;
    bool belongs = false;
    const char *known = NULL;
    for (const form_key *key = now->kind->keys; key < now->kind->keys + now->kind->key_count;
         key++) {
        bool applies = key_applies(key, now->facts);
        if (word_same(member->string, key->name)) {
            known = key->name;
            owners |= key->when;
            belongs |= applies;
        }
        if (applies || now->undecided) {
            suggestion_offer(&search, key->name);
        }
    }
    reader_enter(in, member->string);
    place at = reader_place(in, json_key_offset(&in->json, member));
    reader_leave(in);
    if (known && find_member(now->object, known) != member) {
        reader_fail_at(in, at, "repeated key");
    } else if (known && !belongs && !now->undecided) {
        report_misplaced(in, at, owners);
    } else if (!known) {
        reader_fail_at(in, at, "unknown key%s", reader_hint(in, search.best));
        if (search.best && now->meant_count < MAX_KEYS) {
            now->meant[now->meant_count++] = search.best;
        }
    }
}

// Returns how many of the choice's keys the object has, and the first two of them.
static size_t count_chosen(const visit *now, const form_choice *choice, const char *found[2]) {
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(choice->names) && choice->names[i] && count < 2; i++) {
        found[count] = choice->names[i];
        count += find_member(now->object, choice->names[i]) != NULL;
    }
    return count;
}

static bool check_conflict(reader *in, visit *now, const form_choice *choice) {
    const char *found[2];
    if (count_chosen(now, choice, found) < 2 ||
        (choice->unless && cJSON_IsTrue(find_member(now->object, choice->unless)))) {
        return true;
    }
    now->taken[now->taken_count++] = find_member(now->object, found[0]);
    now->taken[now->taken_count++] = find_member(now->object, found[1]);
    return reader_fail_key(in, now->object, found[1], "cannot have both \"%s\" and \"%s\"",
                           found[0], found[1]);
}

static bool check_chosen(reader *in, const visit *now, const form_choice *choice) {
    const char *found[2];
    if (!choice->required || count_chosen(now, choice, found) > 0) {
        return true;
    }
    text names = {0};
    bool meant = false;
    for (size_t i = 0; i < COUNT_OF(choice->names) && choice->names[i]; i++) {
        bool last = i + 1 == COUNT_OF(choice->names) || !choice->names[i + 1];
        add_joined(&names, reader_quote(in, choice->names[i]), i == 0, last);
        meant |= was_meant(now, choice->names[i]);
    }
    if (!meant) {
        reader_fail(in, now->object, "missing key %s", text_string(&names));
    }
    text_free(&names);
    return false;
}

// Whether the object lacks every key of a choice that decides its traits.
static bool lacks_subject(const visit *now) {
    const char *found[2];
    for (size_t i = 0; i < now->kind->choice_count; i++) {
        const form_choice *choice = &now->kind->choices[i];
        if (choice->decides && (choice->when & now->facts) &&
            count_chosen(now, choice, found) == 0) {
            return true;
        }
    }
    return false;
}

// Reports what is there and should not be, then what should be and is not.
static bool check_keys(reader *in, visit *now, size_t member_count, const form_key **missing,
                       size_t missing_count) {
    bool sound = now->taken_count == member_count && missing_count == 0;
    const form_choice *choices = now->kind->choices;
    for (size_t i = 0; i < now->kind->choice_count; i++) {
        sound &= !(choices[i].when & now->facts) || check_conflict(in, now, &choices[i]);
    }
    bool headless = !sound && lacks_subject(now);
    now->undecided |= headless;
    for (const cJSON *member = now->object->child; !sound && member && !in->stopped;
         member = member->next) {
        if (!is_taken(now, member)) {
            report_stray(in, now, member);
        }
    }
    for (size_t i = 0; i < now->kind->choice_count; i++) {
        sound &= !(choices[i].when & now->facts) || check_chosen(in, now, &choices[i]);
    }
    for (size_t i = 0; i < missing_count && !headless; i++) {
        if (!was_meant(now, missing[i]->name)) {
            reader_fail(in, now->object, "missing key \"%s\"", missing[i]->name);
        }
    }
    return sound;
}

bool read_keys(reader *in, const cJSON *value, const form *kind, void *out) {
    if (!cJSON_IsObject(value)) {
        return reader_wrong_type(in, value, "an object");
    }
    visit now; // Its arrays are large, and are filled only as far as their counts.
    now.object = value;
    now.kind = kind;
    now.facts = form_traits(kind, out);
    now.undecided = false;
    now.taken_count = now.meant_count = 0;
    const form_key *missing[MAX_KEYS];
    size_t missing_count = 0;
    size_t member_count = (size_t)cJSON_GetArraySize(value);
    bool sound = true;
    for (const form_key *key = kind->keys; key < kind->keys + kind->key_count; key++) {
        if (!key_applies(key, now.facts) || in->stopped) {
            continue;
        }
        const cJSON *member = now.taken_count < member_count ? find_member(value, key->name) : NULL;
        bool read = member ? read_member(in, member, key, out) : !(key->required & now.facts);
        if (member) {
            now.taken[now.taken_count++] = member;
        } else if (!read) {
            missing[missing_count++] = key;
        }
        if (key->flags & KEY_DECIDES) {
            now.undecided |= !read && key->kind == KEY_WORD;
            now.facts = now.undecided ? ALWAYS : form_traits(kind, out);
        }
        sound &= read;
    }
    return !in->stopped && check_keys(in, &now, member_count, missing, missing_count) && sound;
}
