/*
 * What is particular to the Vulkan loader of a system. It finds layers either in the standard folders of
 * path.h, or in a registry. Not for the layer. Functions that return int give 0 or an errno value.
 */
#pragma once

#include "os/strings.h"

struct loader_facts {
    const char *library;       /* its name */
    const char *driver_advice; /* on how to get a driver */
    const char *advice;        /* on how to get it */
    const char *layer_library; /* ours, from the prefix */
    bool has_registry;
};

extern const struct loader_facts loader_facts;

/* Whether the loader ignores the variables that name folders of layers, and the user's part of the registry.
 */
bool loader_distrusts_user(void);

/* A path as the loader needs it, for the caller to free. */
char *loader_path(const char *path);

/* A list of manifests in the registry. Where there is no registry, each function gives ENOTSUP. */
struct layer_list {
    bool is_for_machine, is_implicit, is_32_bit;
};

/* Leaves out those that are registered as disabled. */
int layer_list_read(struct layer_list list, struct string_list *manifests);

/* EILSEQ means that the loader could not read that path. */
int layer_list_add(struct layer_list list, const char *manifest);
int layer_list_remove(struct layer_list list, const char *manifest);
