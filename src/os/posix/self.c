#include "os/self.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

uint32_t self_id(void) {
    return (uint32_t)getpid();
}

const char *self_name(void) {
    return program_invocation_name;
}

char *self_path(void) {
    return realpath("/proc/self/exe", NULL);
}

void self_on_fork(void (*handler)(void)) {
    pthread_atfork(NULL, NULL, handler);
}
