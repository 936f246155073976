#include "cli/launch/launch.h"

#include "cli/support/console.h"
#include "cli/support/user_file.h"
#include "host/clock.h"
#include "host/file.h"
#include "host/standard_paths.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define IMPLICIT_LAYERS "vulkan/implicit_layer.d"
#define MANIFEST "VkLayer_hone_optimizer.json"

enum {
    STATUS_NOT_EXECUTABLE = 126,
    STATUS_NOT_FOUND = 127,
    STATUS_SIGNALLED = 128,
    MAX_REPORT_SIZE = 1 << 30,
};

/* What the child process needs. */
struct start {
    const struct launch *launch;
    VECTOR(char *) variables; /* "NAME=value" */
    const char *report, *output;
    sigset_t signal_mask;
};

const char *own_prefix(struct job *job) {
    char *on_heap = realpath("/proc/self/exe", NULL);
    char *path = on_heap ? job_adopt_string(job, on_heap) : job_printf(job, "/usr/bin/vkhone");
    for (int level = 0; level < 2 && strrchr(path, '/'); level++)
        *strrchr(path, '/') = '\0';
    return path;
}

const char *scratch_folder_make(struct job *job) {
    const char *parents[] = {getenv("TMPDIR"), "/tmp", getenv("XDG_RUNTIME_DIR")};
    for (size_t i = 0; i < COUNT_OF(parents); i++) {
        char *folder =
            parents[i] && *parents[i] == '/' ? job_printf(job, "%s/vkhone-XXXXXX", parents[i]) : NULL;
        if (folder && mkdtemp(folder))
            return folder;
    }
    say_error("cannot make a temporary folder: %s; set TMPDIR to a writable one", error_text(errno));
    return NULL;
}

void scratch_folder_remove(const char *folder) {
    DIR *entries = opendir(folder);
    if (!entries)
        return;
    for (const struct dirent *entry; (entry = readdir(entries));)
        unlinkat(dirfd(entries), entry->d_name, 0);
    closedir(entries);
    rmdir(folder);
}

struct launch launch_of(const struct invocation *invocation) {
    struct launch launch = {.program = invocation->operands};
    for (enum setting setting = 0; setting < SETTING_COUNT; setting++)
        launch.settings[setting] = option_setting(invocation, setting);
    return launch;
}

/* ---- The environment ---- */

struct settings launch_settings(const struct launch *launch) {
    struct settings settings = {0};
    for (enum setting setting = 0; setting < SETTING_COUNT; setting++)
        if (launch->settings[setting])
            settings_offer(&settings, setting, launch->settings[setting], "the command line");
    settings_offer_environment(&settings);
    settings_offer_file(&settings);
    settings_finish(&settings);
    return settings;
}

static void set_variable(struct job *job, struct start *start, const char *name, const char *value) {
    char *variable = job_printf(job, "%s=%s", name, value);
    VECTOR_PUSH(job, start->variables, variable);
}

/* The variable's list, or else the fallback, with `folder` at its head unless it is there already. */
static const char *list_with(struct job *job, const char *variable, const char *fallback,
                             const char *folder) {
    const char *list = getenv(variable) && *getenv(variable) ? getenv(variable) : fallback;
    bool is_there = strstr(job_printf(job, ":%s:", list), job_printf(job, ":%s:", folder));
    return is_there ? list : job_printf(job, "%s:%s", folder, list);
}

static bool is_another_layer_installed(struct job *job, const char *own_manifest) {
    string_vector manifests = standard_paths(job, IMPLICIT_LAYERS "/" MANIFEST);
    for (uint32_t i = 0; i < manifests.count; i++)
        if (access(manifests.items[i], F_OK) == 0 && !file_is_same(manifests.items[i], own_manifest))
            return true;
    return false;
}

static void show_loader_the_layer(struct job *job, struct start *start) {
    const char *share = job_printf(job, "%s/share", own_prefix(job));
    const char *layers = job_printf(job, "%s/" IMPLICIT_LAYERS, share);
    const char *data_dirs = list_with(job, "XDG_DATA_DIRS", DEFAULT_DATA_DIRS, share);
    /*
     * Of two layers with one name, old loaders take the last and new ones the first. They drop a repeated
     * folder, so the last mention is spelled differently.
     */
    if (is_another_layer_installed(job, job_printf(job, "%s/" MANIFEST, layers))) {
        data_dirs = job_printf(job, "%s:%s/.", data_dirs, share);
        set_variable(job, start, "VK_ADD_IMPLICIT_LAYER_PATH",
                     list_with(job, "VK_ADD_IMPLICIT_LAYER_PATH", layers, layers));
    }
    set_variable(job, start, "XDG_DATA_DIRS", data_dirs);
    if (getenv("VK_IMPLICIT_LAYER_PATH")) /* new loaders then search nowhere else */
        set_variable(job, start, "VK_IMPLICIT_LAYER_PATH",
                     list_with(job, "VK_IMPLICIT_LAYER_PATH", layers, layers));
}

static bool reports_to_standard_output(const struct launch *launch) {
    return launch->settings[SETTING_REPORT] && strcmp(launch->settings[SETTING_REPORT], "-") == 0;
}

/* The program may change its working folder before the layer loads, so paths are made absolute here. */
static void pass_settings_on(struct job *job, struct start *start) {
    for (enum setting setting = 0; setting < SETTING_COUNT; setting++) {
        const char *given = start->launch->settings[setting];
        struct settings settings = {0};
        if (!given)
            continue;
        if (setting == SETTING_REPORT && reports_to_standard_output(start->launch))
            given = "/dev/null"; /* the program's output is its own until it ends */
        settings_offer(&settings, setting, given, "the command line");
        set_variable(job, start, setting_table[setting].variable,
                     settings.values[setting] ? settings.values[setting] : given);
        settings_free(&settings);
    }
}

static void prepare_variables(struct job *job, struct start *start) {
    for (const char *const *extra = start->launch->environment; extra && *extra; extra++)
        VECTOR_PUSH(job, start->variables, job_string(job, *extra));
    if (start->launch->without_layer) {
        set_variable(job, start, "DISABLE_VKHONE", "1");
        return;
    }
    show_loader_the_layer(job, start);
    set_variable(job, start, "ENABLE_VKHONE", "1");
    set_variable(job, start, RUN_REPORT_VARIABLE, start->report);
    pass_settings_on(job, start);
}

/* ---- The process ---- */

static void redirect(int descriptor, const char *path, int flags) {
    int opened = open(path, flags, 0600);
    if (opened >= 0 && opened != descriptor) {
        dup2(opened, descriptor);
        close(opened);
    }
}

/* Sends errno down `failure` if the program cannot be started. */
_Noreturn static void become_program(const struct start *start, int failure) {
    for (uint32_t i = 0; i < start->variables.count; i++)
        putenv(start->variables.items[i]);
    if (start->launch->unattended) {
        setpgid(0, 0); /* so that a signal reaches whatever it starts */
        redirect(STDIN_FILENO, "/dev/null", O_RDONLY);
        redirect(STDOUT_FILENO, start->output, O_WRONLY | O_CREAT | O_APPEND);
        dup2(STDOUT_FILENO, STDERR_FILENO);
        if (start->launch->standard_output)
            redirect(STDOUT_FILENO, start->launch->standard_output, O_WRONLY | O_CREAT | O_TRUNC);
    }
    sigprocmask(SIG_SETMASK, &start->signal_mask, NULL);
    execvp(start->launch->program[0], start->launch->program);
    int error = errno;
    (void)file_write_descriptor(failure, &error, sizeof error);
    _exit(STATUS_NOT_FOUND);
}

/* Returns 0 or an errno value. */
static int spawn(const struct start *start, pid_t *child) {
    int failure[2];
    if (pipe2(failure, O_CLOEXEC) != 0)
        return errno;
    *child = fork();
    if (*child == 0)
        become_program(start, failure[1]);
    int error = *child < 0 ? errno : 0;
    close(failure[1]);
    if (TEMP_FAILURE_RETRY(read(failure[0], &error, sizeof error)) > 0)
        waitpid(*child, NULL, 0);
    close(failure[0]);
    return error;
}

static void await_program(const struct launch *launch, pid_t child, const sigset_t *signals,
                          struct launch_outcome *outcome) {
    pid_t target = launch->unattended ? -child : child;
    int status = 0;
    uint64_t timeout = (uint64_t)(launch->timeout_seconds * 1e6);
    if (timeout)
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {timeout / 1000000, timeout % 1000000}}, NULL);
    while (waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t info;
        int number = sigwaitinfo(signals, &info);
        if (number == SIGALRM && timeout) {
            outcome->timed_out = true;
            kill(target, SIGKILL);
        } else if (number > 0 && number != SIGCHLD) {
            /* A key pressed at the terminal has reached a program in our own group already. */
            bool from_key = info.si_code == SI_KERNEL && (number == SIGINT || number == SIGQUIT);
            if (launch->unattended || !from_key)
                kill(target, launch->unattended ? SIGKILL : number);
            if (launch->unattended || (number != SIGUSR1 && number != SIGUSR2))
                outcome->interruption = number;
        }
    }
    alarm(0);
    outcome->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    outcome->status = outcome->signal ? STATUS_SIGNALLED + outcome->signal : WEXITSTATUS(status);
}

static int run_program(struct start *start, struct launch_outcome *outcome) {
    static const int awaited[] = {SIGCHLD, SIGALRM, SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2};
    sigset_t signals;
    sigemptyset(&signals);
    signal(SIGCHLD, SIG_DFL);
    for (size_t i = 0; i < COUNT_OF(awaited); i++) {
        struct sigaction action;
        sigaction(awaited[i], NULL, &action);
        if (action.sa_handler != SIG_IGN || awaited[i] == SIGALRM) /* as nohup leaves SIGHUP */
            sigaddset(&signals, awaited[i]);
    }
    sigprocmask(SIG_BLOCK, &signals, &start->signal_mask);

    uint64_t began = clock_nanoseconds();
    pid_t child = 0;
    int error = spawn(start, &child);
    if (!error)
        await_program(start->launch, child, &signals, outcome);
    outcome->seconds = (double)(clock_nanoseconds() - began) * 1e-9;
    for (int late; (late = sigtimedwait(&signals, NULL, &(struct timespec){0})) > 0;)
        if (late == SIGINT || late == SIGTERM)
            outcome->interruption = late;
    sigprocmask(SIG_SETMASK, &start->signal_mask, NULL);
    return error;
}

static void pass_records_on(const struct launch *launch, struct file_contents report) {
    const char *outer_report = getenv(RUN_REPORT_VARIABLE); /* of a vkhone that runs this one */
    if (outer_report && report.size)
        (void)file_append(outer_report, report.bytes, report.size);
    if (reports_to_standard_output(launch))
        (void)user_file_write("-", report.bytes, report.size);
}

/* A process that was killed may have left half a line, which is dropped. */
static cJSON *read_records(const struct launch *launch, const char *path) {
    cJSON *records = cJSON_CreateArray();
    struct file_contents report;
    (void)file_read(path, MAX_REPORT_SIZE, &report);
    pass_records_on(launch, report);
    for (char *rest = report.bytes, *line; records && (line = strsep(&rest, "\n"));)
        cJSON_AddItemToArray(records, cJSON_Parse(line));
    free(report.bytes);
    return records;
}

bool launch_run(struct job *job, const struct launch *launch, struct launch_outcome *outcome) {
    *outcome = (struct launch_outcome){.status = STATUS_NOT_EXECUTABLE, .output = ""};
    const char *folder = scratch_folder_make(job);
    if (!folder)
        return false;
    struct start start = {.launch = launch,
                          .report = job_printf(job, "%s/report.jsonl", folder),
                          .output = job_printf(job, "%s/output", folder)};
    prepare_variables(job, &start);
    int error = run_program(&start, outcome);

    struct file_contents output;
    (void)file_read(start.output, MAX_REPORT_SIZE, &output);
    outcome->records = error ? NULL : read_records(launch, start.report);
    scratch_folder_remove(folder);
    if (output.bytes)
        outcome->output = job_adopt_string(job, output.bytes);
    if (error) {
        say_error("cannot run %s: %s", launch->program[0], error_text(error));
        outcome->status = error == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_EXECUTABLE;
    } else if (!outcome->records) {
        job_fail(job, VKHONE_NO_MEMORY, "out of memory");
    }
    return !error;
}

void launch_outcome_free(struct launch_outcome *outcome) {
    cJSON_Delete(outcome->records);
    outcome->records = NULL;
}

void launch_explain_absence(const struct launch *launch) {
    if (getenv("DISABLE_VKHONE"))
        say("the layer never loaded, because DISABLE_VKHONE is set");
    else if (getenv("VK_LOADER_LAYERS_DISABLE"))
        say("the layer never loaded; VK_LOADER_LAYERS_DISABLE is set, and may be the cause");
    else
        say("the layer never loaded: %s made no Vulkan instance, or its loader cannot find the layer "
            "('vkhone doctor' checks that)",
            launch->program[0]);
}

int launch_exit_status(const struct launch_outcome *outcome) {
    if (outcome->signal) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0}); /* the program's core dump is the one that matters */
        signal(outcome->signal, SIG_DFL);
        raise(outcome->signal);
    }
    return outcome->status;
}
