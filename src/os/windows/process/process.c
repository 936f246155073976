/*
 * Each program runs in a job object, which holds whatever it starts, and which Windows ends if we die. The
 * jobs and the handler of Ctrl-C wake us through one completion port. A cause is an NTSTATUS code.
 */
#include "os/process.h"

#include "os/clock.h"
#include "os/strings.h"
#include "os/windows/process/spawn.h"

#include <stdatomic.h>
#include <stdio.h>
#include <tlhelp32.h>

#define CAUSE_KILLED 0xC0000120        /* STATUS_CANCELLED */
#define CAUSE_UNKNOWN_CRASH 0xC0000144 /* STATUS_UNHANDLED_EXCEPTION */

enum {
    MAX_SLEEP_MILLISECONDS = 100, /* Windows does not promise to deliver a job's messages */
    MAX_SURVEYED = 256,
};

struct process {
    struct process *next;
    HANDLE job, first;
    DWORD first_id;
    bool unattended;
    struct process_outcome outcome;
};

static struct process *unfinished;
static HANDLE port;
static atomic_bool holds_interrupts, is_interrupted;
static bool defers_interrupts;

/* ---- Interrupts ---- */

/* Runs on a thread of its own. A program on our console gets the key too. */
static BOOL WINAPI note_interrupt(DWORD event) {
    if (!holds_interrupts || (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT))
        return false;
    is_interrupted = true;
    PostQueuedCompletionStatus(port, 0, 0, NULL);
    return true;
}

static void hold_interrupts(void) {
    if (!port && (port = CreateIoCompletionPort(INVALID_HANDLE_VALUE, NULL, 0, 1)))
        SetConsoleCtrlHandler(note_interrupt, true);
    holds_interrupts = true;
}

void process_defer_interrupts(void) {
    hold_interrupts();
    defers_interrupts = true;
}

/* Returns a request to stop that came too late to be passed on, or 0. */
static process_cause release_interrupts(void) {
    if (unfinished)
        return 0;
    holds_interrupts = defers_interrupts;
    return atomic_exchange(&is_interrupted, false) ? STATUS_CONTROL_C_EXIT : 0;
}

static bool first_has_ended(const struct process *process) {
    return WaitForSingleObject(process->first, 0) == WAIT_OBJECT_0;
}

/* Sleeps until a job has news, an interrupt comes or the time is up. Returns whether something came. */
static bool await_news(DWORD milliseconds) {
    DWORD message = 0;
    ULONG_PTR job = 0;
    OVERLAPPED *id = NULL;
    bool came = GetQueuedCompletionStatus(port, &message, &job, &id, milliseconds);
    bool interrupt = atomic_exchange(&is_interrupted, false);
    for (struct process *process = unfinished; process; process = process->next) {
        if (came && job == (ULONG_PTR)process->job && message == JOB_OBJECT_MSG_ABNORMAL_EXIT_PROCESS &&
            (uintptr_t)id != process->first_id && first_has_ended(process))
            process->outcome.orphan_crash = CAUSE_UNKNOWN_CRASH;
        if (interrupt)
            process->outcome.interruption = STATUS_CONTROL_C_EXIT;
        if (interrupt && process->unattended)
            process_kill(process);
    }
    return came;
}

/* ---- Starting ---- */

/* A process that insists on leaving the job may, since it could not be started otherwise. */
static int make_job(HANDLE *job) {
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                       JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE |
                                                       JOB_OBJECT_LIMIT_BREAKAWAY_OK};
    *job = CreateJobObjectW(NULL, NULL);
    JOBOBJECT_ASSOCIATE_COMPLETION_PORT news = {*job, port};
    return error_of(
        *job && SetInformationJobObject(*job, JobObjectExtendedLimitInformation, &limits, sizeof limits) &&
        SetInformationJobObject(*job, JobObjectAssociateCompletionPortInformation, &news, sizeof news));
}

static int start_in_job(const struct process_request *request, struct process *process) {
    PROCESS_INFORMATION started;
    int error = make_job(&process->job);
    if (error || (error = spawn_suspended(request, &started)))
        return error;
    process->first = started.hProcess;
    process->first_id = started.dwProcessId;
    error = error_of(AssignProcessToJobObject(process->job, process->first));
    if (error)
        TerminateProcess(process->first, CAUSE_KILLED);
    else
        ResumeThread(started.hThread);
    CloseHandle(started.hThread);
    return error;
}

static void process_free(struct process *process) {
    if (process->first)
        CloseHandle(process->first);
    if (process->job)
        CloseHandle(process->job);
    free(process);
}

int process_start(const struct process_request *request, struct process **process) {
    *process = NULL;
    struct process *started = malloc(sizeof *started);
    if (!started)
        return ENOMEM;
    *started = (struct process){.next = unfinished, .unattended = request->unattended};
    hold_interrupts();
    int error = start_in_job(request, started);
    if (error) {
        release_interrupts();
        process_free(started);
        return error;
    }
    *process = unfinished = started;
    return 0;
}

/* ---- Ending ---- */

static JOBOBJECT_BASIC_ACCOUNTING_INFORMATION accounts_of(const struct process *process) {
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION accounts = {0};
    QueryInformationJobObject(process->job, JobObjectBasicAccountingInformation, &accounts, sizeof accounts,
                              NULL);
    return accounts;
}

static bool has_ended(const struct process *process) {
    while (await_news(0))
        continue;
    return !accounts_of(process).ActiveProcesses &&
           WaitForSingleObject(process->first, MAX_SLEEP_MILLISECONDS) == WAIT_OBJECT_0;
}

bool process_wait(struct process *process, double seconds) {
    uint64_t began = clock_nanoseconds();
    while (!has_ended(process)) {
        double milliseconds = seconds * 1e3 - (double)(clock_nanoseconds() - began) * 1e-6;
        if (milliseconds <= 0)
            return false;
        await_news((DWORD)min(milliseconds + 1, MAX_SLEEP_MILLISECONDS));
    }
    return true;
}

static bool has_loaded(DWORD id, const char *library) {
    HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPMODULE | TH32CS_SNAPMODULE32, id);
    if (snapshot == INVALID_HANDLE_VALUE)
        return false;
    MODULEENTRY32W module = {.dwSize = sizeof module};
    bool is_found = false;
    for (BOOL more = Module32FirstW(snapshot, &module); more && !is_found;
         more = Module32NextW(snapshot, &module)) {
        char *name = narrow_text(module.szModule);
        is_found = name && string_contains_in_any_case(name, library);
        free(name);
    }
    CloseHandle(snapshot);
    return is_found;
}

struct process_remains process_remains(const struct process *process, const char *library) {
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION accounts = accounts_of(process);
    if (!accounts.ActiveProcesses || !first_has_ended(process))
        return (struct process_remains){0};
    uint64_t used = (uint64_t)(accounts.TotalUserTime.QuadPart + accounts.TotalKernelTime.QuadPart);
    struct process_remains remains = {.count = accounts.ActiveProcesses,
                                      .was_interrupted = process->outcome.interruption != 0,
                                      .processor_seconds = (double)nanoseconds_of(used) * 1e-9};
    struct {
        DWORD assigned, listed;
        ULONG_PTR ids[MAX_SURVEYED];
    } list = {0};
    QueryInformationJobObject(process->job, JobObjectBasicProcessIdList, &list, sizeof list, NULL);
    for (DWORD i = 0; i < list.listed && !remains.uses_library; i++)
        remains.uses_library = has_loaded((DWORD)list.ids[i], library);
    return remains;
}

/* Windows has no way of asking that a process without a window would hear. */
void process_dismiss(struct process *process) {
    process_kill(process);
}

void process_kill(struct process *process) {
    TerminateJobObject(process->job, CAUSE_KILLED);
}

/* The system's errors and warnings, unlike a program's own exit(-1), leave these bits clear. */
static bool is_system_status(DWORD code) {
    return code >> 31 && !(code & 0x3fff0000);
}

struct process_outcome process_finish(struct process *process) {
    while (!has_ended(process))
        await_news(MAX_SLEEP_MILLISECONDS);
    struct process **link = &unfinished;
    while (*link != process)
        link = &(*link)->next;
    *link = process->next;
    DWORD code = 0;
    GetExitCodeProcess(process->first, &code);
    struct process_outcome outcome = process->outcome;
    outcome.status = (int)code;
    outcome.cause = is_system_status(code) ? code : 0;
    process_free(process);
    process_cause late = release_interrupts();
    if (late)
        outcome.interruption = late;
    return outcome;
}

const char *process_cause_text(process_cause cause) {
    static const struct {
        process_cause cause;
        const char *text;
    } texts[] = {
        {STATUS_ACCESS_VIOLATION, "Access violation"},
        {STATUS_STACK_OVERFLOW, "Stack overflow"},
        {STATUS_ILLEGAL_INSTRUCTION, "Illegal instruction"},
        {STATUS_STACK_BUFFER_OVERRUN, "Aborted"},
        {STATUS_DLL_NOT_FOUND, "A DLL was not found"},
        {STATUS_CONTROL_C_EXIT, "Interrupt"},
        {CAUSE_KILLED, "Killed"},
        {CAUSE_UNKNOWN_CRASH, "Unhandled exception"},
    };
    for (size_t i = 0; i < ARRAYSIZE(texts); i++)
        if (texts[i].cause == cause)
            return texts[i].text;
    static char number[sizeof "Status 0xC0000000"];
    (void)snprintf(number, sizeof number, "Status 0x%08X", cause);
    return number;
}

void process_end_self(process_cause cause) {
    exit((int)cause);
}
