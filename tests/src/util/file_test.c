#include "util/file.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static char folder[] = "/tmp/physsim-file-XXXXXX";

static void enter_folder(void) {
    cr_assert(mkdtemp(folder) && chdir(folder) == 0);
    cr_assert_eq(file_write("golden", "old", 3), 0);
}

// The folder can be removed only if no temporary file is left in it.
static void expect_only(const char *wanted) {
    text content = {0};
    cr_expect_eq(file_read("golden", 100, &content), 0);
    cr_expect_str_eq(text_string(&content), wanted);
    text_free(&content);
    cr_expect(unlink("golden") == 0 && rmdir(folder) == 0);
}

TestSuite(file, .init = enter_folder);

Test(file, writing_follows_a_link_and_keeps_the_mode) {
    struct stat status;
    cr_assert(chmod("golden", 0640) == 0 && symlink("golden", "link") == 0);
    cr_expect_eq(file_write("link", "new", 3), 0);
    cr_expect(stat("golden", &status) == 0 && (status.st_mode & 0777) == 0640);
    unlink("link");
    expect_only("new");
}

Test(file, a_write_that_runs_out_of_room_leaves_the_old_file) {
    static const char large[100000] = {0};
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, before.rlim_max});
    int error = file_write("golden", large, sizeof large);
    setrlimit(RLIMIT_FSIZE, &before);
    cr_expect_eq(error, EFBIG);
    expect_only("old");
}

Test(file, a_fatal_signal_leaves_the_old_file) {
    pid_t child = fork();
    if (child == 0) {
        file_output output;
        signal(SIGTERM, SIG_DFL);
        if (file_output_open(&output, "golden") == 0) {
            fputs("half", output.stream);
            fflush(output.stream);
            raise(SIGTERM);
        }
        _exit(0);
    }
    int status = 0;
    waitpid(child, &status, 0);
    cr_expect(WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM);
    expect_only("old");
}

Test(file, reading_stops_at_the_limit) {
    text content = {0};
    cr_expect_eq(file_read("golden", 2, &content), EFBIG);
    cr_expect_eq(file_read(".", 1 << 20, &content), EISDIR);
    text_free(&content);
    expect_only("old");
}
