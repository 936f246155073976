#include "os/self.h"

#include "os/file.h"

#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

uint32_t self_id(void) {
    return (uint32_t)getpid();
}

const char *self_name(void) {
    return program_invocation_name;
}

/* As in `ld.so --library-path DIR PROGRAM`. The kernel then loads no interpreter, and knows only of ld.so. */
static bool was_started_by_loader(void) {
    return getauxval(AT_BASE) == 0 && !file_is_same("/proc/self/exe", self_name());
}

char *self_path(void) {
    char *path = was_started_by_loader() ? realpath(self_name(), NULL) : NULL;
    return path ? path : realpath("/proc/self/exe", NULL);
}

static int add_loader(struct string_list *words) {
    struct file_contents line;
    int error = file_read("/proc/self/cmdline", SIZE_MAX / 2, &line);
    if (error)
        return error;
    for (const char *word = line.bytes; !error && word < line.bytes + line.size && strcmp(word, self_name());
         word += strlen(word) + 1)
        error = string_list_add(words, string_copy(word));
    free(line.bytes);
    return error;
}

int self_command(struct string_list *words) {
    *words = (struct string_list){0};
    int error = was_started_by_loader() ? add_loader(words) : 0;
    if (!error)
        error = string_list_add(words, self_path());
    if (error)
        string_list_free(words);
    return error;
}

void self_return_freed_memory(void) {
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

void self_on_fork(void (*handler)(void)) {
    pthread_atfork(NULL, NULL, handler);
}
