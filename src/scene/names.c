#include "scene/names.h"

#include "util/number.h"

#define DIGITS "0123456789"

bool names_add(name_set *set, name_entry entry) {
    uint32_t index = (uint32_t)set->entries.count;
    entry.twin = NAME_NONE;
    if (!ARRAY_PUSH(set->entries, entry)) {
        return false;
    }
    const uint32_t *first =
        string_map_add(entry.copies ? &set->grids : &set->singles, entry.name, index);
    set->entries.items[index].eldest = first ? *first : index;
    if (first && *first != index) {
        set->entries.items[index].twin = set->entries.items[*first].twin;
        set->entries.items[*first].twin = index;
    }
    return first != NULL;
}

bool names_add_attached(name_set *set, const char *name) {
    return ARRAY_PUSH(set->attached, name) &&
           (!name || string_map_add(&set->attached_names, name, 0));
}

void names_free(name_set *set) {
    free(set->entries.items);
    free((void *)set->attached.items);
    string_map_free(&set->attached_names);
    string_map_free(&set->singles);
    string_map_free(&set->grids);
    text_free(&set->scratch);
}

// If the first `*length` bytes end in `mark` and a number as we print them, takes those off.
static bool cut_number(const char *name, size_t *length, char mark, uint32_t *number) {
    size_t first = *length;
    while (first > 0 && name[first - 1] >= '0' && name[first - 1] <= '9') {
        first--;
    }
    size_t digits = *length - first;
    if (first == 0 || name[first - 1] != mark || digits == 0 || digits > 9 ||
        (digits > 1 && name[first] == '0')) {
        return false;
    }
    *number = 0;
    for (size_t i = first; i < *length; i++) {
        *number = *number * 10 + (uint32_t)(name[i] - '0');
    }
    *length = first - 1;
    return true;
}

// What an entry must be to give some name.
typedef struct wanted {
    uint32_t copies; // At least this many.
    bool late;
    const char *collider; // What follows the dot, or null.
} wanted;

static bool has_collider(const name_set *set, const name_entry *entry, const char *label) {
    size_t length = strlen(label) + 1;
    uint32_t index = 0;
    bool numbered = cut_number(label - 1, &length, '.', &index) && length == 0;
    if (set->attached.count == 0 && entry->collider_count < 2) {
        return false;
    }
    if (numbered &&
        (index < entry->collider_count ? !entry->colliders[index].name : set->attached.count > 0)) {
        return true;
    }
    for (size_t i = 0; i < entry->collider_count; i++) {
        const char *name = entry->colliders[i].name;
        if (name && strcmp(name, label) == 0) {
            return true;
        }
    }
    return string_map_find(&set->attached_names, label, strlen(label)) != NULL;
}

static const name_entry *search(const name_set *set, const char *name, size_t length, wanted want) {
    const uint32_t *first =
        string_map_find(want.copies ? &set->grids : &set->singles, name, length);
    for (uint32_t i = first ? *first : NAME_NONE; i != NAME_NONE; i = set->entries.items[i].twin) {
        const name_entry *entry = &set->entries.items[i];
        if (entry->copies >= want.copies && (entry->late || !want.late) &&
            (!want.collider || has_collider(set, entry, want.collider))) {
            return entry;
        }
    }
    return NULL;
}

static const name_entry *find_copy(const name_set *set, const char *name, size_t length,
                                   wanted want) {
    if (!cut_number(name, &length, '-', &want.copies)) {
        return NULL;
    }
    want.copies++;
    return search(set, name, length, want);
}

static const name_entry *find(const name_set *set, const char *name, size_t length, wanted want) {
    const name_entry *entry = search(set, name, length, want);
    entry = entry ? entry : find_copy(set, name, length, want);
    uint32_t serial = 0;
    if (!entry && !want.late && cut_number(name, &length, '#', &serial) && serial >= 2) {
        want.late = true;
        return find(set, name, length, want);
    }
    return entry;
}

const name_entry *names_find(const name_set *set, const char *name) {
    return find(set, name, strlen(name), (wanted){0});
}

const name_entry *names_find_collider(const name_set *set, const char *name) {
    const name_entry *entry = NULL;
    for (const char *dot = strchr(name, '.'); dot && !entry; dot = strchr(dot + 1, '.')) {
        entry = find(set, name, (size_t)(dot - name), (wanted){.collider = dot + 1});
    }
    return entry;
}

const name_entry *names_clash(const name_set *set, const name_entry *entry) {
    const name_entry *eldest = &set->entries.items[entry->eldest];
    if (eldest != entry) {
        return eldest;
    }
    return entry->copies ? NULL : find_copy(set, entry->name, strlen(entry->name), (wanted){0});
}

static void add_numbered(text *name, char mark, size_t number) {
    text_add_char(name, mark);
    text_add_unsigned(name, number);
}

// Appends the part of a collider's name that follows its body's. Attached ones come last.
static void add_label(name_set *set, const name_entry *entry, size_t index) {
    const char *name = index < entry->collider_count
                           ? entry->colliders[index].name
                           : set->attached.items[index - entry->collider_count];
    if (name) {
        text_add_char(&set->scratch, '.');
        text_add(&set->scratch, name);
    } else {
        add_numbered(&set->scratch, '.', index);
    }
}

static size_t label_count(const name_set *set, const name_entry *entry, bool colliders) {
    size_t count = entry->collider_count + set->attached.count;
    return colliders && count > 1 ? count : 0;
}

// Tries the name in the scratch text, and its colliders' names.
static bool body_fits(name_set *set, const name_entry *entry, const char *pattern, bool colliders) {
    size_t length = set->scratch.length;
    bool fits = word_matches(pattern, text_string(&set->scratch));
    for (size_t i = 0; !fits && i < label_count(set, entry, colliders); i++) {
        add_label(set, entry, i);
        fits = word_matches(pattern, text_string(&set->scratch));
        text_truncate(&set->scratch, length);
    }
    return fits;
}

// Any number may follow a late name's "#". One that fits the pattern, if any does, is a 2 followed
// by the digits that the pattern asks for, or those digits alone.
static bool repeat_fits(name_set *set, const name_entry *entry, const char *pattern,
                        bool colliders) {
    size_t length = set->scratch.length;
    const char *hash = strrchr(pattern, '#');
    const char *digits = hash ? hash : pattern;
    digits += strcspn(digits, DIGITS);
    bool fits = false;
    for (int attempt = 0; attempt < 2 && !fits; attempt++) {
        text_add(&set->scratch, attempt == 0 ? "#2" : "#");
        for (size_t i = 0; i < strspn(digits, DIGITS "*"); i++) {
            text_add_bytes(&set->scratch, &digits[i], digits[i] != '*');
        }
        fits = body_fits(set, entry, pattern, colliders);
        text_truncate(&set->scratch, length);
    }
    return fits;
}

static bool entry_fits(name_set *set, const name_entry *entry, const char *pattern,
                       bool colliders) {
    for (uint32_t copy = 0; copy == 0 || copy < entry->copies; copy++) {
        text_truncate(&set->scratch, 0);
        text_add(&set->scratch, entry->name);
        if (entry->copies) {
            add_numbered(&set->scratch, '-', copy);
        }
        if (body_fits(set, entry, pattern, colliders) ||
            (entry->late && repeat_fits(set, entry, pattern, colliders))) {
            return true;
        }
    }
    return false;
}

// Whether the name, which may yet grow a suffix, agrees with the pattern up to its first star.
static bool starts_alike(const char *pattern, const char *name) {
    while (*name && *name == *pattern) {
        name++;
        pattern++;
    }
    return *pattern == '*' || (*name == '\0' && strchr("-#.", *pattern));
}

bool names_fit(name_set *set, const char *pattern, bool colliders) {
    if (!strchr(pattern, '*')) {
        return names_find(set, pattern) || (colliders && names_find_collider(set, pattern));
    }
    // Most patterns are a name and a star, which a look-up settles.
    size_t stem = strcspn(pattern, "*");
    size_t without_dash = stem - (stem > 0 && pattern[stem - 1] == '-');
    if (pattern[stem + 1] == '\0' && (find(set, pattern, stem, (wanted){0}) ||
                                      string_map_find(&set->grids, pattern, without_dash))) {
        return true;
    }
    for (size_t i = 0; i < set->entries.count; i++) {
        const name_entry *entry = &set->entries.items[i];
        if (starts_alike(pattern, entry->name) && entry_fits(set, entry, pattern, colliders)) {
            return true;
        }
    }
    return false;
}

static void offer_scratch(name_set *set, suggestion *search, arena *pool, size_t *budget) {
    const char *name = text_string(&set->scratch);
    suggestion_offer(search, name);
    if (search->best == name) {
        search->best = arena_string(pool, name);
    }
    *budget -= *budget > 0;
}

void names_suggest(name_set *set, suggestion *search, bool colliders, arena *pool, size_t *budget) {
    for (size_t i = 0; *budget > 0 && i < set->entries.count; i++) {
        const name_entry *entry = &set->entries.items[i];
        text_truncate(&set->scratch, 0);
        text_add(&set->scratch, entry->name);
        text_add(&set->scratch, entry->copies ? "-0" : "");
        offer_scratch(set, search, pool, budget);
        size_t length = set->scratch.length;
        for (size_t label = 0; *budget > 0 && label < label_count(set, entry, colliders); label++) {
            add_label(set, entry, label);
            offer_scratch(set, search, pool, budget);
            text_truncate(&set->scratch, length);
        }
    }
}
