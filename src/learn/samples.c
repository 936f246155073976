/* A file of samples is the fields of struct sampled_shader in order, as they lie in memory. */
#include "learn/samples.h"

#include "base/word_map.h"
#include "os/folder.h"

#include <stdio.h>
#include <stdlib.h>

#define SUFFIX ".samples"
#define MAGIC "vkhone samples 1"

enum {
    MAX_FILE_BYTES = 64 << 20
};

/* Writing and reading walk the same fields, and differ only in which way the bytes go. */
struct stream {
    struct job *job;
    bool is_reading;
    VECTOR(char) written;
    const char *unread;
    size_t unread_size;
};

static void expect_bytes(struct stream *stream, uint64_t size) {
    if (stream->is_reading && size > stream->unread_size)
        job_fail(stream->job, VKHONE_MALFORMED, "it is cut short");
}

static void pass_bytes(struct stream *stream, void *bytes, size_t size) {
    expect_bytes(stream, size);
    if (!stream->is_reading) {
        VECTOR_APPEND(stream->job, stream->written, bytes, size);
    } else if (size) {
        memcpy(bytes, stream->unread, size);
        stream->unread += size;
        stream->unread_size -= size;
    }
}

#define PASS(stream, field) pass_bytes(stream, &(field), sizeof(field))

/* Passes the count of a vector, and makes room for its items. */
#define PASS_COUNT_OF(stream, vector)                                                                        \
    (PASS(stream, (vector).count), expect_bytes(stream, (vector).count),                                     \
     (stream)->is_reading ? (void)((vector).items = job_alloc_zero((stream)->job, (vector).count + 1,        \
                                                                   sizeof *(vector).items),                  \
                                   (vector).capacity = (vector).count)                                       \
                          : (void)0)

#define PASS_VECTOR(stream, vector)                                                                          \
    (PASS_COUNT_OF(stream, vector),                                                                          \
     pass_bytes(stream, (vector).items, (vector).count * sizeof *(vector).items))

static void pass_string(struct stream *stream, const char **string) {
    VECTOR(char) text = {(char *)*string, stream->is_reading ? 0 : (uint32_t)strlen(*string), 0};
    PASS_VECTOR(stream, text);
    *string = text.items;
}

static void pass_use(struct stream *stream, struct sampled_shader *shader) {
    PASS(stream, shader->hash);
    pass_string(stream, &shader->entry_point);
    PASS(stream, shader->stage);
    PASS_VECTOR(stream, shader->spec_values);
    pass_string(stream, &shader->application);
    pass_string(stream, &shader->engine);
    pass_string(stream, &shader->executable);
}

static void pass_shader(struct stream *stream, struct sampled_shader *shader) {
    char magic[] = MAGIC;
    PASS(stream, magic);
    if (memcmp(magic, MAGIC, sizeof magic) != 0)
        job_fail(stream->job, VKHONE_MALFORMED, "it holds no samples of this version");
    pass_use(stream, shader);
    pass_string(stream, &shader->unobserved);
    uint8_t is_partial = shader->is_partial;
    PASS(stream, is_partial);
    shader->is_partial = is_partial;
    PASS(stream, shader->start);
    PASS(stream, shader->work);
    PASS_COUNT_OF(stream, shader->samples);
    for (uint32_t i = 0; i < shader->samples.count; i++) {
        struct sample *sample = &shader->samples.items[i];
        PASS(stream, sample->time);
        PASS(stream, sample->order);
        PASS(stream, sample->weight);
        PASS_VECTOR(stream, sample->words);
    }
}

static const char *path_of(struct job *job, const char *folder, const char *name, const char *suffix) {
    size_t size = strlen(folder) + strlen(name) + strlen(suffix) + sizeof "/";
    char *path = job_alloc(job, size, 1);
    (void)snprintf(path, size, "%s/%s%s", folder, name, suffix);
    return path;
}

const char *samples_module_path(struct job *job, const char *folder, struct hash hash) {
    return path_of(job, folder, hash_text(hash).digits, ".spv");
}

void samples_write(struct job *job, const char *folder, struct hash id, const struct sampled_shader *shader) {
    struct stream stream = {.job = job};
    struct sampled_shader copy = *shader;
    pass_shader(&stream, &copy);
    char name[2 * sizeof(struct hash_text)];
    (void)snprintf(name, sizeof name, "%s.%s", hash_text(shader->hash).digits, hash_text(id).digits);
    int error = file_replace(path_of(job, folder, name, SUFFIX), stream.written.items, stream.written.count,
                             FILE_SHARED);
    if (error)
        job_fail(job, VKHONE_BAD_OPTIONS, "cannot write samples to %s: %s", folder, error_text(error));
}

struct reading {
    const char *folder;
    struct string_list names;
    struct file_contents file; /* the one that is being read */
    sampled_shaders shaders;
    struct word_map uses; /* from the hash of a use to its shader, counted from 1 */
};

static void merge(struct job *job, struct sampled_shader *whole, const struct sampled_shader *part) {
    VECTOR_APPEND(job, whole->samples, part->samples.items, part->samples.count);
    whole->work += part->work;
    whole->is_partial |= part->is_partial;
    if (part->start < whole->start)
        whole->start = part->start;
    if (whole->samples.count || part->unobserved[0])
        whole->unobserved = whole->samples.count ? "" : part->unobserved;
}

static void add_file(struct job *job, void *context) {
    struct reading *reading = context;
    struct sampled_shader shader = {0};
    struct stream file = {job, true, .unread = reading->file.bytes, .unread_size = reading->file.size};
    pass_shader(&file, &shader);

    struct stream use = {.job = job};
    pass_use(&use, &shader);
    struct hash hash = hash_bytes(use.written.items, use.written.count);
    uint32_t key[sizeof hash / sizeof(uint32_t)];
    memcpy(key, &hash, sizeof hash);
    uint32_t *number = word_map_value(job, &reading->uses, key, COUNT_OF(key));
    if (*number) {
        merge(job, &reading->shaders.items[*number - 1], &shader);
    } else {
        VECTOR_PUSH(job, reading->shaders, shader);
        *number = reading->shaders.count;
    }
}

static void add_files(struct job *job, void *context) {
    struct reading *reading = context;
    for (size_t i = 0; i < reading->names.count; i++) {
        const char *suffix = strrchr(reading->names.items[i], '.');
        if (!suffix || strcmp(suffix, SUFFIX) != 0)
            continue;
        const char *path = path_of(job, reading->folder, reading->names.items[i], "");
        int error = file_read(path, MAX_FILE_BYTES, &reading->file);
        bool is_added = !error && job_try(job, add_file, reading);
        if (!error)
            free(reading->file.bytes);
        if (!is_added)
            job_warn(job, "cannot read %s: %s", path, error ? error_text(error) : job->reason);
    }
}

static int compare_samples(const void *left, const void *right) {
    const struct sample *a = left;
    const struct sample *b = right;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

sampled_shaders samples_read(struct job *job, const char *folder) {
    struct reading reading = {.folder = folder};
    int error = folder_list(folder, &reading.names);
    if (error)
        job_fail(job, VKHONE_BAD_OPTIONS, "cannot read %s: %s", folder, error_text(error));
    bool is_read = job_try(job, add_files, &reading);
    string_list_free(&reading.names);
    if (!is_read)
        job_fail(job, job->status, "%s", job->reason);
    for (uint32_t i = 0; i < reading.shaders.count; i++) {
        struct sampled_shader *shader = &reading.shaders.items[i];
        qsort(shader->samples.items, shader->samples.count, sizeof *shader->samples.items, compare_samples);
    }
    return reading.shaders;
}
