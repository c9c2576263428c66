// Who hears an event, in what order, and what a callback may do.
#include "stage.h"

static phys_world *world;
static phys_body_id older, newer; // A floor, and a crate that enters it in the first step.
static char heard[256];           // A letter for each call.

typedef struct ear {
    char letter;
    void (*act)(const phys_event *event); // May be null.
    phys_listener_id id;
    phys_event last;
} ear;

static ear ears[4];

static void hear(phys_world *caller, const phys_event *event, void *context) {
    ear *self = context;
    cr_assert_eq(caller, world);
    heard[strlen(heard)] = self->letter;
    self->last = *event;
    if (self->act) {
        self->act(event);
    }
}

static void attach(phys_body_id body, uint32_t kinds, ear *one) {
    OK(phys_listener_create(world, body, kinds, hear, one, &one->id));
}

// The newer body's ears, c and d, are added before the older one's, a and b.
static void set_up(void) {
    world = rig_world(GRAVITY);
    older = stage_floor(world);
    newer = stage_crate(world, 0, 0);
    for (int i = 0; i < 4; i++) {
        ear *one = &ears[(i + 2) % 4];
        one->letter = "cdab"[i];
        attach(i < 2 ? newer : older, PHYS_EVENT_ALL, one);
    }
}

static void tear_down(void) { phys_world_destroy(world); }

TestSuite(listener, .init = set_up, .fini = tear_down);

static const char *step(void) {
    memset(heard, 0, sizeof heard);
    stage_step(world);
    return heard;
}

#define HEARS(wanted) cr_assert_str_eq(step(), wanted)

Test(listener, both_bodies_hear_from_their_own_side_the_older_first) {
    HEARS("abcd");
    const phys_event *a = &ears[0].last, *c = &ears[2].last;
    cr_assert(same_body(a->self.body, older) && same_body(a->other.body, newer));
    cr_assert(same_body(c->self.body, newer) && same_body(c->other.body, older));
    NEAR(a->normal.y, 1, 1e-5f);
    NEAR(c->normal.y, -1, 1e-5f);
    cr_assert(a->impulse > 0 && a->impulse == c->impulse);
    NEAR_VECTOR(a->point, c->point, 0);
    HEARS("abcd");
    cr_assert_eq(c->kind, PHYS_EVENT_COLLISION_STAY);
}

Test(listener, any_number_hear_in_order_and_only_their_kinds) {
    static ear crowd[200];
    char on_enter[256] = "abcd";
    for (int i = 0; i < 200; i++) {
        crowd[i].letter = (char)('A' + i % 26);
        attach(newer, PHYS_EVENT_BIT(i % 2 ? PHYS_EVENT_TRIGGER_ENTER : PHYS_EVENT_COLLISION_ENTER),
               &crowd[i]);
        on_enter[4 + i / 2] = crowd[i - i % 2].letter;
    }
    HEARS(on_enter);
    HEARS("abcd");
}

static void remove_ears_a_and_b(const phys_event *event) {
    (void)event;
    OK(phys_listener_remove(world, ears[0].id));
    OK(phys_listener_remove(world, ears[1].id));
}

Test(listener, may_remove_itself_and_the_next) {
    ears[0].act = remove_ears_a_and_b;
    HEARS("acd");
    HEARS("cd");
}

static ear late = {.letter = 'z'};

static void replace_ear_d(const phys_event *event) {
    OK(phys_listener_remove(world, ears[3].id));
    attach(event->self.body, PHYS_EVENT_ALL, &late);
    ears[2].act = NULL;
}

Test(listener, one_added_in_a_callback_waits_for_the_next_step) {
    ears[2].act = replace_ear_d;
    HEARS("abc");
    HEARS("abcz");
}

static void remove_self(const phys_event *event) {
    OK(phys_body_remove(world, event->self.body, true));
}
static void remove_other(const phys_event *event) {
    OK(phys_body_remove(world, event->other.body, true));
}

static void remove_collider(const phys_event *event) {
    OK(phys_collider_remove(world, event->other.collider, false));
}

Test(listener, removing_itself_ends_this_event_and_its_later_ones) {
    stage_crate(world, 3, 0);
    ears[0].act = remove_self;
    HEARS("a");
    size_t count = 0;
    phys_world_events(world, &count);
    cr_assert_eq(count, 2);
    HEARS("cd");
    cr_assert_eq(ears[2].last.kind, PHYS_EVENT_COLLISION_EXIT);
    HEARS("");
}

Test(listener, removing_the_other_ends_only_its_events) {
    stage_crate(world, 3, 0);
    ears[1].act = remove_other;
    HEARS("abab");
    ears[1].act = NULL;
    HEARS("abab");
    cr_assert(ears[1].last.kind == PHYS_EVENT_COLLISION_EXIT &&
              !phys_body_exists(world, ears[1].last.other.body));
}

Test(listener, removing_a_collider_ends_its_event) {
    ears[0].act = remove_collider;
    HEARS("a");
    HEARS("");
}

static void replace_other(const phys_event *event) {
    OK(phys_body_remove(world, event->other.body, false));
    attach(stage_crate(world, 0, 0), PHYS_EVENT_ALL, &late);
    ears[0].act = NULL;
}

Test(listener, a_body_that_takes_a_slot_does_not_take_its_events) {
    ears[0].act = replace_other;
    HEARS("a");
    HEARS("abz");
    cr_assert_eq(late.last.kind, PHYS_EVENT_COLLISION_ENTER);
}

// Enough to move every array of the world.
static void add_many(const phys_event *event) {
    for (int i = 0; i < 300; i++) {
        phys_body_id crate = stage_crate(world, 2 * (float)i, 20);
        attach(crate, PHYS_EVENT_ALL, &late);
        rig_join(world, rig_def(PHYS_JOINT_BALL, crate, THE_WORLD, VEC3_ZERO, vec3_splat(1)));
    }
    phys_hits hits = {0};
    OK(phys_world_overlap_sphere(world, vec3_make(0, 20.5f, 0), 0.1f, NULL, &hits));
    cr_assert(hits.count == 1 && same_body(event->self.body, older));
}

Test(listener, may_add_things_and_sees_them_at_once) {
    ears[0].act = add_many;
    HEARS("abcd");
    cr_assert_eq(phys_world_get_stats(world).bodies, 302);
}

static void try_to_step(const phys_event *event) {
    (void)event;
    size_t size;
    cr_assert_eq(phys_world_step(world), PHYS_ERROR_BUSY);
    cr_assert_eq(phys_world_advance(world, &(phys_clock){0}, 1, 1), PHYS_ERROR_BUSY);
    cr_assert_eq(phys_world_save(world, NULL, 0, &size), PHYS_ERROR_BUSY);
}

Test(listener, may_not_step) {
    ears[1].act = try_to_step;
    HEARS("abcd");
    cr_assert_eq(phys_world_get_stats(world).steps, 1);
}

static void destroy_world(const phys_event *event) {
    (void)event;
    phys_world_destroy(world);
    cr_assert(phys_body_exists(world, newer));
}

static void note_end(const phys_world *observed, const phys_edit *edit, void *context) {
    (void)observed;
    *(bool *)context = edit->kind == PHYS_EDIT_END && edit->flag;
}

Test(listener, may_destroy_the_world_which_ends_an_advance) {
    bool destroyed = false;
    phys_world_observe(world, note_end, &destroyed);
    ears[1].act = destroy_world;
    phys_clock clock = {0};
    OK(phys_world_advance(world, &clock, 1, 10));
    world = NULL;
    cr_assert(destroyed && clock.stepped == 1);
    cr_assert_str_eq(heard, "ab");
}
