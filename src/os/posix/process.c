/*
 * Each program runs under a keeper, through which signals reach it. An unattended program leads a process
 * group. Any other must stay in our group to use the terminal.
 *
 * While any process is unfinished, signals are blocked and taken by waiting for them: there is no handler.
 */
#include "os/process.h"

#include "os/clock.h"
#include "os/posix/keeper.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    STATUS_NOT_STARTED = 127,
    STATUS_SIGNALLED = 128,
    NANOSECONDS_PER_SECOND = 1000000000,
};

struct process {
    struct process *next;
    pid_t keeper;
    struct keeper_news *news;
    bool unattended, has_ended;
    struct process_outcome outcome;
};

const char null_device_path[] = "/dev/null";
char *const process_shell[2] = {"/bin/sh", "-c"};

static struct process *unfinished;
static sigset_t held_signals, usual_mask;
static bool defers_interrupts;

/* ---- Signals ---- */

static void hold_signals(void) {
    static const int awaited[] = {SIGCHLD, SIGALRM, SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2};
    if (unfinished || defers_interrupts)
        return;
    sigemptyset(&held_signals);
    signal(SIGCHLD, SIG_DFL);
    for (size_t i = 0; i < sizeof awaited / sizeof *awaited; i++) {
        struct sigaction action;
        sigaction(awaited[i], NULL, &action);
        if (action.sa_handler != SIG_IGN) /* as nohup leaves SIGHUP */
            sigaddset(&held_signals, awaited[i]);
    }
    sigprocmask(SIG_BLOCK, &held_signals, &usual_mask);
}

void process_defer_interrupts(void) {
    hold_signals();
    defers_interrupts = true;
}

/* Returns a request to stop that came too late to be passed on, or 0. */
static process_cause release_signals(void) {
    process_cause interruption = 0;
    if (unfinished)
        return 0;
    for (int late; (late = sigtimedwait(&held_signals, NULL, &(struct timespec){0})) > 0;)
        if (late == SIGINT || late == SIGTERM || late == SIGHUP || late == SIGQUIT)
            interruption = (process_cause)late;
    if (!defers_interrupts)
        sigprocmask(SIG_SETMASK, &usual_mask, NULL);
    return interruption;
}

static void tell_keeper(const struct process *process, int number) {
    if (!process->has_ended) /* its id may be another's by now */
        kill(process->keeper, number);
}

static void pass_on(const siginfo_t *info) {
    int number = info->si_signo;
    /* A key pressed at the terminal has reached a program in our own group already. */
    bool from_key = info->si_code == SI_KERNEL && (number == SIGINT || number == SIGQUIT);
    for (struct process *process = unfinished; process; process = process->next) {
        if (process->unattended || !from_key)
            tell_keeper(process, process->unattended ? KEEPER_KILL : number);
        if (process->unattended || (number != SIGUSR1 && number != SIGUSR2))
            process->outcome.interruption = (process_cause)number;
    }
}

/* Sleeps until a child ends, an interrupt comes or the time is up. NULL is no limit. */
static void await_signal(const struct timespec *limit) {
    siginfo_t info;
    int number = sigtimedwait(&held_signals, &info, limit);
    if (number > 0 && number != SIGCHLD)
        pass_on(&info);
}

/* ---- Starting ---- */

static bool redirect(int descriptor, const char *path, int flags) {
    int opened = path ? open(path, flags, 0600) : descriptor;
    if (opened == descriptor)
        return true;
    return opened >= 0 && dup2(opened, descriptor) >= 0 && close(opened) == 0;
}

/* Returns only if it fails, with errno set. */
static void become_program(const struct process_request *request) {
    const int writing = O_WRONLY | O_CREAT | O_TRUNC | O_APPEND;
    for (const char *const *variable = request->variables; variable && *variable; variable++) {
        char *copy = strdup(*variable);
        if (!copy || putenv(copy) != 0)
            return;
    }
    if (request->unattended)
        setpgid(0, 0);
    if (!redirect(STDIN_FILENO, request->input, O_RDONLY) ||
        !redirect(STDOUT_FILENO, request->output, writing) ||
        !redirect(STDERR_FILENO, request->errors, writing) ||
        (request->folder && chdir(request->folder) != 0))
        return;
    sigprocmask(SIG_SETMASK, &usual_mask, NULL);
    execvp(request->arguments[0], request->arguments);
}

static _Noreturn void fail_to_start(int failure_pipe) {
    int error = errno;
    _exit(write(failure_pipe, &error, sizeof error) > 0 ? EXIT_FAILURE : STATUS_NOT_STARTED);
}

static _Noreturn void become_keeper(const struct process_request *request, pid_t parent, int failure_pipe,
                                    struct keeper_news *news) {
    sigset_t signals = held_signals;
    sigaddset(&signals, KEEPER_KILL);
    sigaddset(&signals, KEEPER_DISMISS);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    pid_t first = fork();
    if (first == 0)
        become_program(request);
    if (first <= 0)
        fail_to_start(failure_pipe);
    close(failure_pipe);
    keeper_serve(parent, first, &signals, news);
}

/* Unlike posix_spawn, this runs a script that has no "#!" line, and changes folder with any C library. */
static int spawn(const struct process_request *request, struct process *process) {
    int failure[2];
    if (pipe2(failure, O_CLOEXEC) != 0)
        return errno;
    pid_t self = getpid();
    process->keeper = fork();
    if (process->keeper == 0)
        become_keeper(request, self, failure[1], process->news);
    int error = process->keeper < 0 ? errno : 0;
    close(failure[1]);
    if (read(failure[0], &error, sizeof error) > 0)
        waitpid(process->keeper, NULL, 0);
    close(failure[0]);
    return error;
}

static void process_free(struct process *process) {
    if (process->news != MAP_FAILED)
        munmap(process->news, sizeof *process->news);
    free(process);
}

int process_start(const struct process_request *request, struct process **process) {
    *process = NULL;
    struct process *started = malloc(sizeof *started);
    if (!started)
        return ENOMEM;
    *started = (struct process){
        .next = unfinished,
        .news = mmap(NULL, sizeof *started->news, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0),
        .unattended = request->unattended,
    };
    hold_signals();
    int error = started->news == MAP_FAILED ? ENOMEM : spawn(request, started);
    if (error) {
        release_signals();
        process_free(started);
        return error;
    }
    *process = unfinished = started;
    return 0;
}

/* ---- Ending ---- */

static bool has_ended(struct process *process) {
    int status = 0;
    if (!process->has_ended && waitpid(process->keeper, &status, WNOHANG) != 0) {
        process->has_ended = true;
        if (process->news->first_has_ended)
            status = process->news->first_status;
        process->outcome.cause = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
        process->outcome.status =
            WIFSIGNALED(status) ? STATUS_SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
        process->outcome.orphan_crash = (process_cause)process->news->orphan_crash;
    }
    return process->has_ended;
}

bool process_wait(struct process *process, double seconds) {
    uint64_t deadline = clock_nanoseconds() + (uint64_t)(seconds * NANOSECONDS_PER_SECOND);
    while (!has_ended(process)) {
        uint64_t now = clock_nanoseconds();
        if (now >= deadline)
            return false;
        await_signal(&(struct timespec){.tv_sec = (time_t)((deadline - now) / NANOSECONDS_PER_SECOND),
                                        .tv_nsec = (long)((deadline - now) % NANOSECONDS_PER_SECOND)});
    }
    return true;
}

struct process_remains process_remains(const struct process *process, const char *library) {
    if (process->has_ended || !process->news->first_has_ended)
        return (struct process_remains){0};
    struct process_remains remains = {.was_interrupted = process->outcome.interruption != 0};
    keeper_survey(process->keeper, library, &remains);
    return remains;
}

void process_dismiss(struct process *process) {
    tell_keeper(process, KEEPER_DISMISS);
}

void process_kill(struct process *process) {
    tell_keeper(process, KEEPER_KILL);
}

struct process_outcome process_finish(struct process *process) {
    while (!has_ended(process))
        await_signal(NULL);
    struct process **link = &unfinished;
    while (*link != process)
        link = &(*link)->next;
    *link = process->next;
    struct process_outcome outcome = process->outcome;
    process_free(process);
    process_cause late = release_signals();
    if (late)
        outcome.interruption = late;
    return outcome;
}

const char *process_cause_text(process_cause cause) {
    return strsignal((int)cause);
}

void process_end_self(process_cause cause) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0}); /* the program's core dump is the one that matters */
    signal((int)cause, SIG_DFL);
    if (defers_interrupts)
        sigprocmask(SIG_SETMASK, &usual_mask, NULL);
    raise((int)cause);
}
