#include "module_table.h"

#include <stdlib.h>
#include <string.h>

void module_table_init(struct module_table *table) {
    pthread_mutex_init(&table->lock, NULL);
}

static void module_destroy(struct module *module) {
    if (module)
        shader_close(&module->shader);
    free(module);
}

void module_table_finish(struct module_table *table) {
    for (size_t i = 0; i < MODULE_BUCKETS; i++) {
        for (struct module *module = table->buckets[i], *next = NULL; module; module = next) {
            next = module->next_in_bucket;
            module_destroy(module);
        }
    }
    pthread_mutex_destroy(&table->lock);
}

/* The link that leads to the handle's module, or the NULL that ends its bucket. */
static struct module **link_to(struct module_table *table, VkShaderModule handle) {
    struct module **link = &table->buckets[(uint64_t)handle % MODULE_BUCKETS];
    while (*link && (*link)->handle != handle)
        link = &(*link)->next_in_bucket;
    return link;
}

void module_table_add(struct module_table *table, VkShaderModule handle, struct shader *shader) {
    struct module *module = malloc(sizeof *module + shader->size);
    if (!module) {
        shader_close(shader);
        return;
    }
    *module = (struct module){.handle = handle, .owners = 1, .shader = *shader};
    module->shader.code = memcpy(module->code, shader->code, shader->size);
    module->shader.opening_nanoseconds = 0; /* the module's own record has accounted for them */

    pthread_mutex_lock(&table->lock);
    struct module **link = link_to(table, handle);
    if (*link) {
        (*link)->owners++;
    } else {
        *link = module;
        module = NULL;
    }
    pthread_mutex_unlock(&table->lock);
    module_destroy(module);
}

void module_table_remove(struct module_table *table, VkShaderModule handle) {
    struct module *unused = NULL;
    pthread_mutex_lock(&table->lock);
    struct module **link = link_to(table, handle);
    if (*link && --(*link)->owners == 0) {
        unused = *link;
        *link = unused->next_in_bucket;
    }
    pthread_mutex_unlock(&table->lock);
    module_destroy(unused);
}

struct shader *module_table_find(struct module_table *table, VkShaderModule handle) {
    pthread_mutex_lock(&table->lock);
    struct module *module = *link_to(table, handle);
    pthread_mutex_unlock(&table->lock);
    return module ? &module->shader : NULL;
}
