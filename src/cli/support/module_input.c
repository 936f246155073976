#include "cli/support/module_input.h"

#include "cli/support/console.h"
#include "cli/support/file_kind.h"
#include "cli/support/user_file.h"

#include <stdlib.h>

struct reading {
    struct file_contents file;
    void (*step)(struct job *job, void *input);
    void *context;
};

static void copy_and_decode(struct job *job, void *context) {
    const struct reading *reading = context;
    const void *code = job_copy(job, reading->file.bytes, reading->file.size, 1);
    reading->step(job, &(struct module_input){code, reading->file.size, reading->context});
}

bool module_input_decode(struct job *job, const char *path, void (*step)(struct job *job, void *input),
                         void *context) {
    struct reading reading = {.step = step, .context = context};
    if (!user_file_read(path, &reading.file))
        return false;
    const char *mistake = file_kind_mistaken(reading.file.bytes, reading.file.size);
    bool decoded = !mistake && job_try(job, copy_and_decode, &reading);
    if (!decoded)
        say_error("%s: %s", user_file_name(path), mistake ? mistake : job->reason);
    free(reading.file.bytes);
    return decoded;
}
