#include "cli/launch/witness.h"

#include "host/hash.h"
#include "os/strings.h"

#include <stdlib.h>

enum {
    MAX_OUTPUT_SIZE = 1 << 30
};

static uint64_t time_of_change(const char *path) {
    struct file_status status;
    return file_examine(path, &status) == 0 ? status.changed : 0;
}

void witness_before_run(struct witness *witness) {
    for (uint32_t i = 0; i < witness->files.count; i++)
        witness->files.items[i].changed = time_of_change(witness->files.items[i].path);
}

static void compare(struct witness *witness, const struct watched_file *file, struct file_contents a,
                    struct file_contents b, enum output_check if_different) {
    const char *difference = first_difference(witness->job, a, b, witness->tolerance);
    enum output_check verdict = difference ? if_different : OUTPUT_SAME;
    if (verdict <= witness->verdict)
        return;
    witness->verdict = verdict;
    witness->difference = difference ? job_printf(witness->job, "%s: %s", file->name, difference) : NULL;
}

static void judge(struct witness *witness, struct watched_file *file, enum side side,
                  struct file_contents output) {
    struct hash_text digest = hash_text(hash_bytes(output.bytes, output.size));
    if (witness->tolerance.amount == 0)
        output = (struct file_contents){digest.digits, HASH_DIGITS};
    struct file_contents *first = file->first;
    if (first[side].bytes && first[SIDE_A].bytes && first[SIDE_B].bytes) {
        compare(witness, file, first[side], output, OUTPUT_UNSTABLE);
    } else if (!first[side].bytes) {
        first[side] =
            (struct file_contents){job_copy(witness->job, output.bytes, output.size + 1, 1), output.size};
        if (first[SIDE_A].bytes && first[SIDE_B].bytes)
            compare(witness, file, first[SIDE_A], first[SIDE_B], OUTPUT_DIFFERENT);
    }
}

const char *witness_after_run(struct witness *witness, enum side side) {
    for (uint32_t i = 0; i < witness->files.count; i++) {
        const struct watched_file *file = &witness->files.items[i];
        if (time_of_change(file->path) == file->changed)
            return job_printf(witness->job, "it did not write %s", file->name);
    }
    for (uint32_t i = 0; i < witness->files.count; i++) {
        struct watched_file *file = &witness->files.items[i];
        struct file_contents output;
        int error = file_read(file->path, MAX_OUTPUT_SIZE, &output);
        if (error)
            return job_printf(witness->job, "%s cannot be read: %s", file->name, error_text(error));
        judge(witness, file, side, output);
        free(output.bytes);
    }
    return NULL;
}
