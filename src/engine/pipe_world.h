// The inside of an engine behind a pipe: pipe.c writes the calls, and pipe_reply.c reads replies.
#ifndef ENGINE_PIPE_WORLD_H
#define ENGINE_PIPE_WORLD_H

#include "engine/pipe.h"
#include "engine/program.h"
#include "util/array.h"

typedef struct pipe_world {
    child_program child;
    phys_adapter_host *host; // Null for a greeting.
    const char *call;        // That is being made.
    text request, reply, fault;
    bool ended; // By a fault or a lack, after which nothing more is sent.

    // What replies have said, kept until physsim asks for it.
    ARRAY(phys_adapter_state) states; // By body.
    ARRAY(phys_vec3) forces;          // By joint.
    ARRAY(phys_adapter_contact) contacts;
    ARRAY(bool) surfaces; // Whether each has been sent.

    phys_adapter *greeted; // Where a greeting's reply goes,
    arena *strings;        // with its strings.
} pipe_world;

// Takes in `reply`. False, with the reason in `fault`, if it is no proper one or reports an error.
bool pipe_read_reply(pipe_world *world);

#endif
