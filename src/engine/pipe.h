// The adapter for engines that are programs: each call is a line of JSON, and so is its answer.
#ifndef ENGINE_PIPE_H
#define ENGINE_PIPE_H

#include "physsim/adapter.h"
#include "util/arena.h"
#include "util/text.h"

enum { PIPE_PROTOCOL = 1 };

// Starts the program to ask its name and features, and fills in an adapter that has every function
// but `create`. False, with the reason, on failure.
bool pipe_greet(const char *program, phys_adapter *out, arena *strings, text *fault);

// Stands for the adapter's `create`. Each world has a process of its own.
void *pipe_create(const char *program, const phys_adapter_settings *settings,
                  phys_adapter_host *host);

#endif
