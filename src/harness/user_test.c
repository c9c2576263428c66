#include "harness/user_test.h"

#include <errno.h>
#include <stdio.h>

#include "platform/shell.h"
#include "platform/system.h"

// Each {} becomes the script's argument, in double quotes whatever quotes it stands in.
static void spell_script(const char *command, text *script) {
    char quote[2] = "";
    for (const char *at = command; *at; at++) {
        if (at[0] == '{' && at[1] == '}') {
            if (quote[0] == '"') {
                text_add(script, SHELL_ARGUMENT);
            } else {
                text_format(script, "%s\"%s\"%s", quote, SHELL_ARGUMENT, quote);
            }
            at++;
            continue;
        }
        if (*at == SHELL_ESCAPE && at[1] && quote[0] != '\'') {
            text_add_char(script, *at++);
        } else if (*at == quote[0]) {
            quote[0] = '\0';
        } else if (!quote[0] && strchr(SHELL_QUOTES, *at)) {
            quote[0] = *at;
        }
        text_add_char(script, *at);
    }
    bool named = strstr(command, "{}") || strstr(command, SHELL_ARGUMENT);
    text_add(script, named ? "" : " \"" SHELL_ARGUMENT "\"");
}

static symptom unchecked(int error) {
    return symptom_make(SYMPTOM_UNCHECKED, 0, VERDICT_NO_FRAME, "cannot run the test: %s",
                        error == ENOEXEC ? "the shell cannot find or run the command"
                                         : strerror(error));
}

static symptom run_script(const char *script, const char *path, double timeout) {
    double started = platform_seconds();
    int status = 0, error = shell_run(script, path, timeout, &status);
    if (error == ETIMEDOUT) {
        return symptom_make(SYMPTOM_HANG, 0, VERDICT_NO_FRAME, "the test timed out after %g s",
                            timeout);
    }
    if (error) {
        return unchecked(error);
    }
    symptom found = symptom_make(SYMPTOM_COMMAND, (uint32_t)status, VERDICT_NO_FRAME,
                                 "the test exits with status %d", status);
    found.seconds = platform_seconds() - started;
    return found;
}

symptom user_test_ask(const char *command, const scene *subject, double timeout) {
    char *folder = shell_enter();
    if (!folder) {
        return unchecked(errno);
    }
    text path = {0}, script = {0};
    text_format(&path, "%s/scene.json", folder);
    spell_script(command, &script);
    int error = path.failed || script.failed ? ENOMEM : scene_save(subject, path.data);
    symptom found = error ? unchecked(error) : run_script(script.data, path.data, timeout);
    text_free(&path);
    text_free(&script);
    shell_leave(folder);
    return found;
}
