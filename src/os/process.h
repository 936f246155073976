/*
 * Starting other programs. Only the main thread may call these, and the layer never does. Work that may
 * crash is done by starting self_path() again, since Windows cannot copy a running process.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A program together with whatever it starts, even what outlives it or leaves its session. */
struct process;

struct process_request {
    char *const *arguments; /* the program, which is looked for as a shell would, first; ends with NULL */
    const char *const *variables; /* "NAME=value" over our own environment, ending with NULL; or NULL */
    const char *folder;           /* its working folder; NULL for ours */
    /* Files for its standard streams, from our working folder; NULL shares ours. The last two may be one. */
    const char *input, *output, *errors;
    /* An interrupt kills it. Otherwise it shares our terminal, and gets each interrupt to deal with. */
    bool unattended;
};

/* A path that reads as empty, and drops what is written to it. */
extern const char null_device_path[];

/* The first two arguments of a process whose third is a command line. */
extern char *const process_shell[2];

/* The system's own code for what cut a process short, such as a crash or Ctrl-C. 0 is nothing. */
typedef uint32_t process_cause;

struct process_outcome {
    int status;                 /* as a shell gives it, so not 0 if there is a cause */
    process_cause cause;        /* of the program's end, if it did not exit by itself */
    process_cause orphan_crash; /* of a process that had outlived its parent */
    process_cause interruption; /* by which the user asked us to stop meanwhile */
};

/* From now on, an interrupt that comes between processes does not end the caller, but waits for the next. */
void process_defer_interrupts(void);

/* Returns 0 or an errno value. From here until process_finish, an interrupt does not end the caller. */
int process_start(const struct process_request *request, struct process **process);

/* Returns whether all of it ended within `seconds`. */
bool process_wait(struct process *process, double seconds);

/* What goes on after the program itself has ended. All zero until then. */
struct process_remains {
    unsigned count;
    bool uses_library;
    bool was_interrupted;
    double processor_seconds; /* of the whole tree, from its start */
};

/* `library` is a part of the name of one that its processes may have loaded. */
struct process_remains process_remains(const struct process *process, const char *library);

/* Asks all of it to end, and kills what has not within a few seconds. It must still be finished. */
void process_dismiss(struct process *process);

/* Ends it at once. It must still be finished. */
void process_kill(struct process *process);

/* Waits for its end, however long that takes, and frees it. */
struct process_outcome process_finish(struct process *process);

/* "Segmentation fault" */
const char *process_cause_text(process_cause cause);

/* Ends the caller as `cause` would, so that its parent sees the same. Returns if the cause is not fatal. */
void process_end_self(process_cause cause);
