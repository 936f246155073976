/*
 * Shader modules: the layer's one record of each. It has one only for a module that is or may be rewritten,
 * or whose uses are dumped, unless the rewriter is told to keep them all. Vulkan forbids destroying a module
 * during a call that uses it.
 */
#pragma once

#include "rewrite/shader.h"

/* What the driver made of a module under one configuration. */
struct module_build {
    const struct configuration *configuration;
    VkShaderModule handle;
    bool needs_original;       /* to be specialized, or to stand in for a rejected rewrite */
    struct original *original; /* belongs to originals.c */
    struct module_build *next;
};

struct module {
    struct hash hash;       /* of the application's code */
    char *name;             /* its debug name, which track/names.c keeps */
    char *source;           /* see shader_outline; only if the rewriter keeps all modules */
    bool ignores_subgroups; /* likewise */
    bool dumps_uses;
    bool has_alias; /* see identifiers.h */
    _Atomic(struct module_build *) builds;
    struct module_build first_build;
};

/* Each takes the application's handle, and may return NULL. */
struct module *module_find(struct rewriter *rewriter, VkShaderModule handle);
const struct module_build *module_find_build(const struct configuration *configuration,
                                             VkShaderModule handle);

/* For the caller to pass to original_give_back. NULL if no use needs it, or it is no longer kept. */
const struct shader *module_borrow_original(const struct module_build *build);

/* Builds the module under one more configuration, if it can. That build is destroyed with the module. */
void module_add_build(const struct configuration *configuration, VkShaderModule handle,
                      const VkShaderModuleCreateInfo *info, const VkAllocationCallbacks *allocator);

VkShaderModuleCreateInfo module_info_with(const VkShaderModuleCreateInfo *info,
                                          const struct rewrite *rewrite);

/* Frees what is kept for the modules that were never destroyed. */
void modules_finish(struct rewriter *rewriter);
