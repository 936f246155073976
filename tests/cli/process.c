/* Starting, awaiting and ending processes, as the commands that run programs do. */
#include "os/process.h"
#include "os/folder.h"
#include "os/path.h"

#include <errno.h>
#include <poll.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#include <cmocka.h>

#define SHELL(script) ((char *[]){"sh", "-c", script, NULL})
#define ENDLESS SHELL("sleep 600; :")

static struct process *start(struct process_request request) {
    struct process *process;
    assert_int_equal(process_start(&request, &process), 0);
    return process;
}

static void it_gets_its_variables_folder_and_streams(void **state) {
    (void)state;
    char *folder;
    assert_int_equal(folder_make_temporary(&folder), 0);
    char *input = path_join(folder, "in"), *output = path_join(folder, "out");
    assert_int_equal(file_append(input, "read ", 5), 0);
    assert_int_equal(file_append(output, "stale", 5), 0);
    struct process *process = start((struct process_request){
        .arguments = SHELL("cat; echo $WORD >&2; echo *; exit 3"),
        .variables = (const char *[]){"WORD=set", NULL},
        .folder = folder,
        .input = input,
        .output = output,
        .errors = output,
    });
    assert_true(process_wait(process, 600));
    struct process_outcome outcome = process_finish(process);
    assert_int_equal(outcome.status, 3);
    assert_int_equal(outcome.cause, 0);

    struct file_contents written;
    assert_int_equal(file_read(output, 100, &written), 0);
    assert_string_equal(written.bytes, "read set\nin out\n");
    assert_int_equal(folder_remove(folder), 0);
    free(written.bytes);
    free(input);
    free(output);
    free(folder);
}

static void a_failure_to_start_is_an_error(void **state) {
    (void)state;
    const struct process_request requests[] = {
        {.arguments = (char *[]){"./absent", NULL}},
        {.arguments = SHELL(":"), .folder = "absent"},
        {.arguments = SHELL(":"), .input = "absent"},
    };
    struct process *process;
    for (size_t i = 0; i < sizeof requests / sizeof *requests; i++)
        assert_int_equal(process_start(&requests[i], &process), ENOENT);
}

static void it_outlasts_a_time_limit_until_it_is_killed(void **state) {
    (void)state;
    struct process *process = start((struct process_request){.arguments = ENDLESS, .unattended = true});
    assert_false(process_wait(process, 0.01));
    process_kill(process);
    struct process_outcome outcome = process_finish(process);
    assert_string_equal(process_cause_text(outcome.cause), "Killed");
    assert_int_equal(outcome.interruption, 0);
}

static void an_interrupt_ends_every_unattended_process(void **state) {
    (void)state;
    const struct process_request request = {.arguments = ENDLESS, .unattended = true};
    struct process *first = start(request), *second = start(request);
    raise(SIGTERM);
    assert_string_equal(process_cause_text(process_finish(first).interruption), "Terminated");
    assert_string_equal(process_cause_text(process_finish(second).interruption), "Terminated");
}

/* Every process of the tree inherits the pipe, so it reads as ended only when all of them have. */
static void assert_nothing_holds(int ends[2]) {
    assert_int_equal(close(ends[1]), 0);
    struct pollfd end = {.fd = ends[0], .events = POLLIN};
    assert_int_equal(poll(&end, 1, 0), 1);
    assert_int_equal(end.revents, POLLHUP);
    assert_int_equal(close(ends[0]), 0);
}

static void what_outlives_the_program_is_waited_for_and_ended(void **state) {
    (void)state;
    void (*const endings[])(struct process *) = {process_kill, process_dismiss};
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        int ends[2];
        assert_int_equal(pipe(ends), 0);
        struct process *process =
            start((struct process_request){.arguments = SHELL("setsid sh -c 'sleep 600; :' & exit 3")});
        while (process_remains(process, "libabsent").count < 2 ||
               !process_remains(process, "libc").uses_library)
            assert_false(process_wait(process, 0.01));
        assert_false(process_remains(process, "libabsent").uses_library);
        endings[i](process);
        struct process_outcome outcome = process_finish(process);
        assert_int_equal(outcome.status, 3);
        assert_int_equal(outcome.orphan_crash, 0);
        assert_nothing_holds(ends);
    }
}

static void the_crash_of_an_orphan_is_told(void **state) {
    (void)state;
    struct process_outcome outcome = process_finish(start((struct process_request){
        .arguments = SHELL("ulimit -c 0; sh -c 'while kill -0 $0; do sleep 0.01; done; kill -SEGV $$' $$ &"),
        .errors = null_device_path}));
    assert_int_equal(outcome.status, 0);
    assert_string_equal(process_cause_text(outcome.orphan_crash), "Segmentation fault");
}

static void a_deferred_interrupt_goes_to_the_next_process(void **state) {
    (void)state;
    process_defer_interrupts();
    raise(SIGTERM);
    struct process *process = start((struct process_request){.arguments = ENDLESS, .unattended = true});
    assert_string_equal(process_cause_text(process_finish(process).interruption), "Terminated");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_gets_its_variables_folder_and_streams),
        cmocka_unit_test(a_failure_to_start_is_an_error),
        cmocka_unit_test(it_outlasts_a_time_limit_until_it_is_killed),
        cmocka_unit_test(an_interrupt_ends_every_unattended_process),
        cmocka_unit_test(what_outlives_the_program_is_waited_for_and_ended),
        cmocka_unit_test(the_crash_of_an_orphan_is_told),
        cmocka_unit_test(a_deferred_interrupt_goes_to_the_next_process),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
