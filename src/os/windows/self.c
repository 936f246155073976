#include "os/self.h"

#include "os/windows/convert.h"

#include <malloc.h>

enum {
    MAX_PATH_LENGTH = 32767
};

static char *name;

/* The loader closes a layer after each instance. Staying loaded lets a process show a warning only once. */
__attribute__((constructor)) static void settle_in(void) {
    const DWORD pin_this_one = GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS;
    GetModuleHandleExW(pin_this_one, (const wchar_t *)&name, &(HMODULE){0});
    name = self_path();
}

uint32_t self_id(void) {
    return GetCurrentProcessId();
}

const char *self_name(void) {
    return name ? name : "";
}

char *self_path(void) {
    wchar_t *wide = calloc(MAX_PATH_LENGTH + 1, sizeof *wide);
    char *path = wide && GetModuleFileNameW(NULL, wide, MAX_PATH_LENGTH) ? narrow_path(wide) : NULL;
    free(wide);
    return path;
}

int self_command(struct string_list *words) {
    *words = (struct string_list){0};
    return string_list_add(words, self_path());
}

void self_return_freed_memory(void) {
    _heapmin();
}

void self_on_fork(void (*handler)(void)) {
    (void)handler;
}
