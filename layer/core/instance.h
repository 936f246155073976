/* What the layer keeps for a VkInstance. Each has its own settings, which never change. */
#pragma once

#include "cache/cache.h"
#include "cache/parses.h"
#include "core/feature.h"
#include "core/support/api.h"
#include "core/support/registry.h"
#include "host/settings.h"
#include "host/workspace.h"
#include "rules/rules.h"

struct instance {
    VkInstance handle;
    struct registry_slot *slot;
    struct {
        PFN_vkGetInstanceProcAddr GetInstanceProcAddr;
#define INSTANCE_CALL(name) PFN_vk##name name;
#include "core/commands.def"
    } next;

    bool disabled; /* by DISABLE_VKHONE: there are no settings and no features */
    uint32_t api_version;
    char *application, *engine; /* NULL if not given */
    uint32_t application_version, engine_version;
    struct settings settings;
    bool rewrites_only_usefully; /* the setting `rewrite`, with `auto` decided */
    bool needs_all_code;         /* so the application must not get pipelines from what it has stored */
    struct feature_stack features;
    char *run_report;
    struct rules *rules;
    struct cache cache;
    struct parse_cache parses;
    struct workspace workspace;
    struct hash replacements_salt, run_salt; /* see salt.h */
};

/* Those that do not depend on a device. */
static inline struct rule_facts instance_facts(const struct instance *instance) {
    return (struct rule_facts){.application = instance->application,
                               .engine = instance->engine,
                               .application_version = instance->application_version,
                               .engine_version = instance->engine_version};
}

/* Takes a VkInstance or a VkPhysicalDevice. */
static inline struct instance *instance_of(const void *handle) {
    return registry_find(handle);
}
