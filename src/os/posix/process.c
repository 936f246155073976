/*
 * An unattended program leads a process group, by which signals reach what it starts. Any other must stay
 * in our group to use the terminal, so only its first process is signalled. Both end with that process.
 *
 * While any process is unfinished, signals are blocked and taken by waiting for them: there is no handler.
 */
#include "os/process.h"

#include "os/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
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
    pid_t id;
    bool unattended, has_ended;
    struct process_outcome outcome;
};

const char null_device_path[] = "/dev/null";

static struct process *unfinished;
static sigset_t held_signals, usual_mask;

/* ---- Signals ---- */

static void hold_signals(void) {
    static const int awaited[] = {SIGCHLD, SIGALRM, SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2};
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

/* Returns a request to stop that came too late to be passed on, or 0. */
static process_cause release_signals(void) {
    process_cause interruption = 0;
    for (int late; (late = sigtimedwait(&held_signals, NULL, &(struct timespec){0})) > 0;)
        if (late == SIGINT || late == SIGTERM)
            interruption = (process_cause)late;
    sigprocmask(SIG_SETMASK, &usual_mask, NULL);
    return interruption;
}

static void send_signal(const struct process *process, int number) {
    if (!process->has_ended) /* its id may be another's by now */
        kill(process->unattended ? -process->id : process->id, number);
}

static void pass_on(const siginfo_t *info) {
    int number = info->si_signo;
    /* A key pressed at the terminal has reached a program in our own group already. */
    bool from_key = info->si_code == SI_KERNEL && (number == SIGINT || number == SIGQUIT);
    for (struct process *process = unfinished; process; process = process->next) {
        if (process->unattended || !from_key)
            send_signal(process, process->unattended ? SIGKILL : number);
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

/* Unlike posix_spawn, this runs a script that has no "#!" line, and changes folder with any C library. */
static int spawn(const struct process_request *request, pid_t *child) {
    int failure[2];
    if (pipe2(failure, O_CLOEXEC) != 0)
        return errno;
    *child = fork();
    if (*child == 0) {
        become_program(request);
        int error = errno;
        _exit(write(failure[1], &error, sizeof error) > 0 ? EXIT_FAILURE : STATUS_NOT_STARTED);
    }
    int error = *child < 0 ? errno : 0;
    close(failure[1]);
    if (read(failure[0], &error, sizeof error) > 0)
        waitpid(*child, NULL, 0);
    close(failure[0]);
    return error;
}

int process_start(const struct process_request *request, struct process **process) {
    *process = NULL;
    struct process *started = malloc(sizeof *started);
    if (!started)
        return ENOMEM;
    *started = (struct process){.next = unfinished, .unattended = request->unattended};
    if (!unfinished)
        hold_signals();
    int error = spawn(request, &started->id);
    if (error) {
        if (!unfinished)
            release_signals();
        free(started);
        return error;
    }
    *process = unfinished = started;
    return 0;
}

/* ---- Ending ---- */

static bool has_ended(struct process *process) {
    int status = 0;
    if (!process->has_ended && waitpid(process->id, &status, WNOHANG) != 0) {
        process->has_ended = true;
        process->outcome.cause = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
        process->outcome.status =
            WIFSIGNALED(status) ? STATUS_SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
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

void process_kill(struct process *process) {
    send_signal(process, SIGKILL);
}

struct process_outcome process_finish(struct process *process) {
    while (!has_ended(process))
        await_signal(NULL);
    struct process **link = &unfinished;
    while (*link != process)
        link = &(*link)->next;
    *link = process->next;
    struct process_outcome outcome = process->outcome;
    free(process);
    process_cause late = unfinished ? 0 : release_signals();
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
    raise((int)cause);
}
