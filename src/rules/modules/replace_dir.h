/* A folder of replacements, each named by its shader's hash or by a prefix of that. Memory is the job's. */
#pragma once

#include "host/hash.h"
#include "host/job_text.h"

struct replacement_file {
    const char *path;
    struct hash_text prefix; /* empty if the name starts with none */
    uint32_t rank;           /* of the files with one prefix, the highest counts */
};

/* Sorted by prefix. */
typedef VECTOR(struct replacement_file) replace_dir;

/* Leaves out what is plainly no replacement, such as a dump's other files. Returns 0 or an errno value. */
int replace_dir_read(struct job *job, const char *folder, replace_dir *files);

/* The file with the longest prefix of the hash, or NULL. */
const struct replacement_file *replace_dir_find(const replace_dir *files, const char *hash);

/* A message for each file that names none of the shaders, or several. A hash may be given twice. */
string_vector replace_dir_misses(struct job *job, const replace_dir *files, string_vector hashes);
