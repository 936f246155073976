/* For the callers that do not use src/os yet. */
#pragma once

#include "os/folder.h"
#include "os/path.h"

#define file_read_descriptor(descriptor, ...) file_read_rest((struct file){descriptor}, __VA_ARGS__)
#define file_write_descriptor(descriptor, ...) file_write((struct file){descriptor}, __VA_ARGS__)
#define file_make_folders(path, mode) folder_make(path, (mode) == 0700 ? FILE_PRIVATE : FILE_SHARED)
