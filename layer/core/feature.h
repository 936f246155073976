/*
 * A feature is a layer within the layer. Those that an instance turns on form a stack, in the order of
 * entry.c: a command goes from the application through each feature that hooks it, and then to the driver.
 * A feature that is off costs nothing, since its hooks are never handed out.
 */
#pragma once

#include "core/support/api.h"

#include <stdbool.h>
#include <stddef.h>

struct device;
struct device_request;
struct instance;
struct pipeline_call;

enum {
    MAX_FEATURES = 16,
    MAX_FEATURE_NEEDS = 4,
};

/*
 * A device command that a feature uses, as `next.name` in its state. If the feature hooks it, that leads
 * down the stack. If not, it leads straight to the driver, so that no other feature takes the call for the
 * application's.
 */
struct command {
    const char *name;
    PFN_vkVoidFunction hook; /* NULL if it is only called */
    size_t offset;           /* in the feature's state */
};

#define CALL_ROW(state, name) {"vk" #name, NULL, offsetof(state, next.name)},
#define HOOK_ROW(state, name, hook)                                                                          \
    {"vk" #name, CHECKED_HOOK(hook, ((state *)0)->next.name), offsetof(state, next.name)},

/* The compiler objects unless both have one type, which on 32-bit Windows includes how they are called. */
#define CHECKED_HOOK(hook, next) ((PFN_vkVoidFunction)(1 ? (hook) : (__typeof__(next))0))

/* Declares a function with the type that Vulkan gives the command. */
#define DECLARE_HOOK(name, hook) __typeof__ (*(PFN_vk##name)0)(hook);

/* Any of the functions may be NULL. */
struct feature {
    /* NULL for a service, which is on only while another feature needs it. */
    bool (*is_wanted)(const struct instance *instance);
    const struct feature *needs[MAX_FEATURE_NEEDS]; /* these must be lower in the stack */
    const char *instance_extension;                 /* that it needs before Vulkan 1.1, or NULL */
    bool needs_all_code; /* it cannot serve a pipeline that the application makes from what it has stored */

    size_t state_size; /* of what it keeps for each device, which starts as zero */
    const struct command *commands;
    size_t command_count;

    /* Before the VkDevice exists, and after the features below. It cannot fail. */
    void (*prepare)(void *state, struct device *device, struct device_request *request);
    /* Once the VkDevice exists, and the commands can be called. */
    void (*start)(void *state);
    /* Stands for the hooks of all commands that create pipelines. It goes on with pipeline_call_down. */
    VkResult (*create_pipelines)(void *state, struct pipeline_call call);
    /* Writes what would be lost with the process. That may be exiting, so it must call no driver. */
    void (*flush)(void *state);
    /* Undoes `prepare`, before the features below. The VkDevice, if it was created, still exists. */
    void (*finish)(void *state);
};

/* From the driver up. */
struct feature_stack {
    const struct feature *items[MAX_FEATURES];
    size_t count;
};

/* The features that the instance wants, and those that they need. */
struct feature_stack feature_stack_choose(const struct feature_stack *all, const struct instance *instance);

/* The topmost hook among the lowest `height` features, or `below`. What nothing below offers stays absent. */
PFN_vkVoidFunction feature_stack_intercept(const struct feature_stack *stack, size_t height, const char *name,
                                           PFN_vkVoidFunction below);
