/*
 * The shader modules that the driver got in rewritten form, by handle. Each keeps its original code, to
 * be specialized for a pipeline, or to stand in if the driver cannot build one. Safe on any thread.
 */
#pragma once

#include "shader.h"

#include <pthread.h>

struct module {
    VkShaderModule handle;
    uint32_t owners; /* a driver may give equal modules one handle */
    struct module *next_in_bucket;
    struct shader shader;
    uint32_t code[];
};

enum {
    MODULE_BUCKETS = 4093
};

struct module_table {
    pthread_mutex_t lock;
    struct module *buckets[MODULE_BUCKETS];
};

/* The table must be zeroed. */
void module_table_init(struct module_table *table);
void module_table_finish(struct module_table *table);

/* Takes the shader over, and copies its code. Without memory, the module is not remembered. */
void module_table_add(struct module_table *table, VkShaderModule handle, struct shader *shader);
void module_table_remove(struct module_table *table, VkShaderModule handle);

/* NULL for an unknown handle. Vulkan forbids destroying a module during a call that uses it. */
struct shader *module_table_find(struct module_table *table, VkShaderModule handle);
