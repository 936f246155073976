/*
 * A keeper signals only its own children, whose ids cannot pass to a stranger before it has waited for them.
 * Their children become its own as they end, so it reaches the whole tree generation by generation.
 */
#include "os/posix/keeper.h"

#include "os/clock.h"
#include "os/folder.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MAX_LISTING_SIZE = 1 << 26,
    DISMISSAL_SECONDS = 5,
    RECHECK_NANOSECONDS = 100000000,
    /* Places in /proc/ID/stat, counted from the state. */
    STAT_PARENT = 1,
    STAT_FIRST_TIME = 11, /* user and system time, its own and that of the children it waited for */
    STAT_LAST_TIME = 14,
};

/* ---- The system's list of processes ---- */

struct listed_process {
    pid_t id, parent;
    uint64_t ticks;
};

struct process_list {
    struct listed_process *items;
    size_t count;
};

static struct file_contents read_listing(pid_t id, const char *name) {
    char path[64];
    struct file_contents listing;
    (void)snprintf(path, sizeof path, "/proc/%d/%s", id, name);
    (void)file_read(path, MAX_LISTING_SIZE, &listing);
    return listing;
}

static struct listed_process describe(pid_t id) {
    struct listed_process process = {.id = id};
    struct file_contents listing = read_listing(id, "stat");
    char *rest =
        listing.bytes ? strrchr(listing.bytes, ')') : NULL; /* the name before it may hold anything */
    (void)string_cut(&rest, " ");
    for (int place = 0; rest && place <= STAT_LAST_TIME; place++) {
        uint64_t number = strtoull(string_cut(&rest, " "), NULL, 10);
        if (place == STAT_PARENT)
            process.parent = (pid_t)number;
        if (place >= STAT_FIRST_TIME)
            process.ticks += number;
    }
    free(listing.bytes);
    return process;
}

static struct process_list list_processes(void) {
    struct string_list names;
    (void)folder_list("/proc", &names);
    struct process_list list = {.items = calloc(names.count + 1, sizeof *list.items)};
    for (size_t i = 0; list.items && i < names.count; i++) {
        pid_t id = (pid_t)strtol(names.items[i], NULL, 10);
        if (id > 0)
            list.items[list.count++] = describe(id);
    }
    string_list_free(&names);
    return list;
}

/* Moves the children of `parent` to follow the first `found` items. Returns the new number of those. */
static size_t gather_children(struct process_list list, size_t found, pid_t parent) {
    for (size_t i = found; i < list.count; i++) {
        struct listed_process process = list.items[i];
        if (process.parent != parent)
            continue;
        list.items[i] = list.items[found];
        list.items[found++] = process;
    }
    return found;
}

void keeper_survey(pid_t keeper, const char *library, struct process_remains *remains) {
    struct process_list list = list_processes();
    uint64_t ticks = describe(keeper).ticks;
    size_t found = gather_children(list, 0, keeper);
    for (size_t i = 0; i < found; i++) {
        found = gather_children(list, found, list.items[i].id);
        ticks += list.items[i].ticks;
        if (remains->uses_library)
            continue;
        struct file_contents maps = read_listing(list.items[i].id, "maps");
        remains->uses_library = maps.bytes && strstr(maps.bytes, library);
        free(maps.bytes);
    }
    remains->count = (unsigned)found;
    remains->processor_seconds = (double)ticks / (double)sysconf(_SC_CLK_TCK);
    free(list.items);
}

/* ---- The keeper ---- */

struct keeper {
    pid_t first;
    struct keeper_news *news;
    int farewell;       /* the signal that every process is to get, or 0 */
    uint64_t kill_time; /* when that becomes SIGKILL */
};

/* The list may be that of another namespace, so it only suggests whom to ask about. */
static bool is_child(pid_t id) {
    return waitid(P_PID, (id_t)id, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) == 0;
}

/* Returns whether any got the signal. */
static bool signal_children(const struct keeper *keeper, int number) {
    bool has_first = !keeper->news->first_has_ended;
    bool was_sent = has_first && kill(keeper->first, number) == 0;
    if (has_first && number == SIGKILL) /* its group, if it leads one, so that no script takes another step */
        kill(-keeper->first, number);
    struct process_list list = list_processes();
    for (size_t i = 0, count = gather_children(list, 0, getpid()); i < count; i++)
        if (!(has_first && list.items[i].id == keeper->first) && is_child(list.items[i].id))
            was_sent |= kill(list.items[i].id, number) == 0;
    free(list.items);
    return was_sent;
}

static bool is_crash(int status) {
    int number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    return number == SIGSEGV || number == SIGABRT || number == SIGBUS || number == SIGILL ||
           number == SIGFPE || number == SIGTRAP;
}

/* Returns whether any child is left. */
static bool reap(const struct keeper *keeper) {
    pid_t id;
    for (int status; (id = waitpid(-1, &status, WNOHANG)) > 0;) {
        if (id == keeper->first && !keeper->news->first_has_ended) {
            keeper->news->first_status = status;
            keeper->news->first_has_ended = true;
        } else if (is_crash(status) && !keeper->farewell) {
            keeper->news->orphan_crash = WTERMSIG(status);
        }
    }
    return id == 0;
}

static void obey(struct keeper *keeper, pid_t parent, const siginfo_t *info) {
    int number = info->si_signo;
    if (number == KEEPER_KILL) {
        keeper->farewell = SIGKILL;
    } else if (number == KEEPER_DISMISS) {
        keeper->kill_time = clock_nanoseconds() + DISMISSAL_SECONDS * UINT64_C(1000000000);
        keeper->farewell = keeper->farewell ? keeper->farewell : SIGTERM;
    } else if (info->si_pid != parent) { /* the program takes the keeper for whoever started it */
        if (getppid() == parent && info->si_code != SI_KERNEL)
            kill(parent, number);
    } else if (keeper->news->first_has_ended) {
        signal_children(keeper, number);
    } else {
        kill(keeper->first, number);
    }
}

void keeper_serve(pid_t parent, pid_t first, const sigset_t *signals, struct keeper_news *news) {
    struct keeper keeper = {.first = first, .news = news};
    setpgid(0, 0); /* what is sent to the parent's group, even SIGKILL, must leave the keeper to tidy up */
    prctl(PR_SET_PDEATHSIG, KEEPER_KILL);
    if (getppid() != parent)
        keeper.farewell = SIGKILL;
    for (int number = 0; reap(&keeper);) {
        if (keeper.farewell == SIGTERM && clock_nanoseconds() >= keeper.kill_time)
            keeper.farewell = SIGKILL;
        if (keeper.farewell == SIGTERM && number > 0)
            signal_children(&keeper, SIGTERM);
        if (keeper.farewell == SIGKILL && !signal_children(&keeper, SIGKILL))
            break; /* the rest are another user's */
        siginfo_t info;
        const struct timespec recheck = {.tv_nsec = RECHECK_NANOSECONDS};
        number = sigtimedwait(signals, &info, keeper.farewell ? &recheck : NULL);
        if (number > 0 && number != SIGCHLD)
            obey(&keeper, parent, &info);
    }
    _exit(EXIT_FAILURE); /* it counts only if there is no news of the program */
}
