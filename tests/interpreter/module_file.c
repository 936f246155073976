#include "interpreter/module_file.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

struct module_file module_file_read(const char *path) {
    FILE *file = fopen(path, "rb");
    struct stat status;
    struct module_file module = {0};
    if (file && fstat(fileno(file), &status) == 0) {
        module.size = (size_t)status.st_size;
        module.words = malloc(module.size + 1);
    }
    if (!module.words || fread(module.words, 1, module.size, file) != module.size) {
        perror(path);
        exit(2);
    }
    (void)fclose(file);
    return module;
}
