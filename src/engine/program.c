#include "engine/program.h"

#include <string.h>

#include "platform/system.h"

enum { MAX_LINE = 256 << 20, MAX_QUOTE = 120 };

// How long a program may take to exit once its input is closed (s).
#define GRACE 10.0

// Waits up to `seconds` for the program to end, and then ends it. False unless it exited with 0.
static bool reap(child_program *child, double seconds, text *how) {
    process_ending ending = process_end(child->running, seconds);
    if (ending.killed) {
        text_add(how, "did not exit");
    } else if (ending.crash[0]) {
        text_format(how, "died: %s", ending.crash);
    } else {
        text_format(how, "exited with status %d", ending.status);
    }
    text_free(&child->unread);
    child->running = NULL;
    return ending.status == 0;
}

static bool abandon(child_program *child) {
    text ignored = {0};
    reap(child, 0, &ignored);
    text_free(&ignored);
    return false;
}

static void take(void *context, process_channel from, const char *bytes, size_t size) {
    (void)from;
    text_add_bytes(context, bytes, size);
}

bool program_start(child_program *out, const char *path, text *fault) {
    *out = (child_program){0};
    int error = process_start_program(&out->running, path, (process_reader){take, &out->unread});
    if (error) {
        text_format(fault, "cannot be run: %s", strerror(error));
    }
    return error == 0;
}

bool program_exchange(child_program *child, const text *request, text *line, double seconds,
                      text *fault) {
    text *unread = &child->unread;
    double last = platform_seconds() + seconds;
    const char *end;
    process_send(child->running, request->data, request->length);
    for (size_t searched = 0;
         !(end = memchr(text_string(unread) + searched, '\n', unread->length - searched));) {
        searched = unread->length;
        if (unread->failed || unread->length > MAX_LINE) {
            text_add(fault, "wrote a line of over 256 MiB");
            return abandon(child);
        }
        if (platform_seconds() > last) {
            text_format(fault, "gave no answer for %g s; does it flush each line?", seconds);
            return abandon(child);
        }
        if (process_has_hung_up(child->running)) {
            reap(child, GRACE, fault);
            return false;
        }
        process_listen(&child->running, 1, last - platform_seconds());
    }
    size_t length = (size_t)(end - unread->data);
    // Taken for the answer, it would put every later one out of step.
    if (process_unsent(child->running) > 0) {
        text_format(fault, "had already written a line that nothing asked for: \"%.*s\"",
                    (int)(length < MAX_QUOTE ? length : MAX_QUOTE), unread->data);
        return abandon(child);
    }
    text_truncate(line, 0);
    text_add_bytes(line, unread->data, length);
    memmove(unread->data, end + 1, unread->length - length - 1);
    text_truncate(unread, unread->length - length - 1);
    return true;
}

bool program_stop(child_program *child, text *fault) {
    return !child->running || reap(child, GRACE, fault);
}
