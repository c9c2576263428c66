// Two-player rollback. Each peer guesses the other's input, which comes up to 7 frames late, and
// plays the frames again when it guessed wrong. Both must end with the bits of a game with no lag.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <physsim/physsim.h>

enum { PLAYERS = 2, COINS = 12, FRAMES = 600, MOST_LAG = 7, KEPT = MOST_LAG + 1 };
enum { LEFT = 1, RIGHT = 2, FIRE = 4 };

// The game's own state. It is rolled back with the world, so it may hold handles.
typedef struct game {
    phys_body_id players[PLAYERS], shots[PLAYERS];
    int scores[PLAYERS];
} game;

typedef struct peer {
    phys_world *world;
    game now;
    phys_checkpoint *checkpoints[KEPT]; // Each is from just before its frame.
    game games[KEPT];
    int inputs[FRAMES][PLAYERS]; // As they were played, guesses included.
    int heard;                   // How many frames of the other's input have come.
    int rollbacks, coins_put_back;
} peer;

static void check(phys_status status) {
    if (status != PHYS_OK) {
        fprintf(stderr, "%s\n", phys_status_text(status));
        exit(1);
    }
}

// ---- The game: two balls roll along a lane for coins, and shoot at each other

static phys_body_id add(phys_world *world, phys_body_type type, phys_shape shape,
                        phys_vec3 position, bool trigger, uint64_t user) {
    phys_collider_def collider = phys_collider_def_default();
    collider.shape = shape;
    collider.trigger = trigger;
    phys_body_def def = phys_body_def_default();
    def.type = type;
    def.position = position;
    def.linear_damping = 0.5f;
    def.user = user;
    def.colliders = &collider;
    def.collider_count = 1;
    phys_body_id body = {0};
    check(phys_body_create(world, &def, &body));
    return body;
}

static void collect(phys_world *world, const phys_event *event, void *context) {
    game *now = context;
    if (event->other.body_user > 0) {
        now->scores[event->other.body_user - 1]++;
        check(phys_body_remove(world, event->self.body, false));
    }
}

static void start(peer *self) {
    phys_world_def def = phys_world_def_default();
    check(phys_world_create(&def, &self->world));
    add(self->world, PHYS_BODY_STATIC, phys_shape_box((phys_vec3){100, 1, 100}),
        (phys_vec3){0, -1, 0}, false, 0);
    for (int i = 0; i < PLAYERS; i++) {
        self->now.players[i] = add(self->world, PHYS_BODY_DYNAMIC, phys_shape_sphere(0.5f),
                                   (phys_vec3){i ? 1 : -1, 0.5f, 0}, false, (uint64_t)i + 1);
    }
    for (int i = 0; i < COINS; i++) {
        float x = (2 + 0.4f * (float)i) * (i % 2 ? 1.0f : -1.0f);
        phys_body_id coin = add(self->world, PHYS_BODY_STATIC, phys_shape_sphere(0.1f),
                                (phys_vec3){x, 0.5f, 0}, true, 0);
        check(phys_listener_create(self->world, coin, PHYS_EVENT_BIT(PHYS_EVENT_TRIGGER_ENTER),
                                   collect, &self->now, NULL));
    }
    for (int i = 0; i < KEPT; i++) {
        check(phys_checkpoint_create(self->world, &self->checkpoints[i]));
    }
}

static void fire(phys_world *world, game *now, int player) {
    phys_body_state state;
    check(phys_body_get_state(world, now->players[player], &state));
    if (phys_body_exists(world, now->shots[player])) {
        check(phys_body_remove(world, now->shots[player], false));
    }
    float way = player == 0 ? 1 : -1;
    state.position.x += 0.8f * way;
    now->shots[player] =
        add(world, PHYS_BODY_DYNAMIC, phys_shape_sphere(0.2f), state.position, false, 0);
    check(phys_body_apply_impulse(world, now->shots[player], (phys_vec3){6 * way, 1, 0}, NULL));
}

static void play_frame(peer *self, int frame) {
    check(phys_checkpoint_save(self->world, self->checkpoints[frame % KEPT]));
    self->games[frame % KEPT] = self->now;
    for (int player = 0; player < PLAYERS; player++) {
        int input = self->inputs[frame][player];
        phys_vec3 force = {input & LEFT ? -12.0f : input & RIGHT ? 12.0f : 0, 0, 0};
        check(phys_body_apply_force(self->world, self->now.players[player], force, NULL));
        if (input & FIRE) {
            fire(self->world, &self->now, player);
        }
    }
    check(phys_world_step(self->world));
}

static void finish(peer *self) {
    for (int i = 0; i < KEPT; i++) {
        phys_checkpoint_destroy(self->checkpoints[i]);
    }
    phys_world_destroy(self->world);
}

// ---- Stand-ins for the players and the network

static uint32_t noise(int when, int player) {
    uint32_t bits = ((uint32_t)when * PLAYERS + (uint32_t)player + 1) * 2654435761u;
    return (bits ^ bits >> 15) * 2246822519u >> 16;
}

static int pressed(int frame, int player) {
    return (int)(noise(frame / 10, player) % 3) | (noise(frame, player) % 50 == 0 ? FIRE : 0);
}

static int arrival(int frame, int player) {
    return frame + 1 + (int)(noise(frame / 4, player) % MOST_LAG);
}

// ---- Rollback

static int coins_taken(const game *now) { return now->scores[0] + now->scores[1]; }

// What has come of the other's input, and after that a guess: the same direction, and no shot.
static int remote_input(const peer *self, int frame, int other) {
    if (frame < self->heard) {
        return pressed(frame, other);
    }
    return self->heard > 0 ? pressed(self->heard - 1, other) & ~FIRE : 0;
}

// Takes in what has come by `time`, and puts right the `played` frames.
static void catch_up(peer *self, int other, int time, int played) {
    int first = self->heard;
    while (self->heard < played && arrival(self->heard, other) <= time) {
        self->heard++;
    }
    while (first < played && self->inputs[first][other] == remote_input(self, first, other)) {
        first++;
    }
    if (first < played) {
        self->rollbacks++;
        self->coins_put_back += coins_taken(&self->now) - coins_taken(&self->games[first % KEPT]);
        check(phys_checkpoint_restore(self->world, self->checkpoints[first % KEPT]));
        self->now = self->games[first % KEPT];
    }
    for (int frame = first; frame < played; frame++) {
        self->inputs[frame][other] = remote_input(self, frame, other);
        play_frame(self, frame);
    }
}

static void play_with_lag(peer *self, int player) {
    int other = 1 - player;
    for (int frame = 0; frame < FRAMES; frame++) {
        catch_up(self, other, frame, frame);
        self->inputs[frame][player] = pressed(frame, player);
        self->inputs[frame][other] = remote_input(self, frame, other);
        play_frame(self, frame);
    }
    catch_up(self, other, FRAMES + MOST_LAG, FRAMES);
}

int main(void) {
    static peer referee, peers[PLAYERS];
    start(&referee);
    for (int frame = 0; frame < FRAMES; frame++) {
        for (int player = 0; player < PLAYERS; player++) {
            referee.inputs[frame][player] = pressed(frame, player);
        }
        play_frame(&referee, frame);
    }
    printf("no lag:   hash %016" PRIx64 ", score %d to %d\n", phys_world_hash(referee.world),
           referee.now.scores[0], referee.now.scores[1]);

    bool right = true;
    for (int player = 0; player < PLAYERS; player++) {
        peer *self = &peers[player];
        start(self);
        play_with_lag(self, player);
        uint64_t hash = phys_world_hash(self->world);
        printf("player %d: hash %016" PRIx64 ", score %d to %d, %d rollbacks, %d coins put back\n",
               player + 1, hash, self->now.scores[0], self->now.scores[1], self->rollbacks,
               self->coins_put_back);
        right = right && hash == phys_world_hash(referee.world) && self->rollbacks > 0 &&
                memcmp(&self->now, &referee.now, sizeof(game)) == 0;
        finish(self);
    }
    finish(&referee);
    return right && peers[0].coins_put_back + peers[1].coins_put_back > 0 ? 0 : 1;
}
