/* What rules can ask about a device and the program that uses it, and how rule files write it. */
#pragma once

#include "host/buffer.h"

/* Any string may be NULL. */
struct rule_facts {
    uint32_t driver_id;      /* a VkDriverId, or 0 if the driver does not say */
    uint32_t driver_version; /* as in VkPhysicalDeviceProperties */
    uint32_t vendor_id, device_id;
    const char *driver_info, *device_name;
    const char *application, *engine;
    const char *executable;                       /* a path; NULL stands for this process */
    uint32_t application_version, engine_version; /* as in VkApplicationInfo */
};

/*
 * Adds the facts to a report record, each under its rule key and as a rule would write it. The layer's
 * "device" record has them, so that `vkhone bisect` can bind a rule to the driver and application.
 */
void rule_facts_record(struct buffer *record, const struct rule_facts *facts);

/* The names of VkDriverId without their prefix, indexed by value. Row 0 is for a driver that has none. */
extern const char *const driver_names[];
extern const uint32_t driver_name_count;

enum {
    VERSION_PARTS = 4
};

struct driver_version {
    uint32_t parts[VERSION_PARTS]; /* those past `count` are 0 */
    uint32_t count;
};

/* Each vendor packs its version in its own way. */
struct driver_version driver_version_of(const struct rule_facts *facts);

/* As VK_MAKE_VERSION packs it. */
struct driver_version vulkan_version_of(uint32_t packed);

enum {
    FACT_TEXT_SIZE = 64
};

struct fact_text {
    char text[FACT_TEXT_SIZE];
};

struct fact_text version_text(struct driver_version version);
struct fact_text fact_driver(const struct rule_facts *facts);
struct fact_text fact_driver_version(const struct rule_facts *facts);
struct fact_text fact_device(const struct rule_facts *facts);

/* A glob that matches the text, and that a rule file can hold without quotes. */
const char *glob_for_text(struct job *job, const char *text);

/* What follows the last slash of either kind, since a path may come from another system. */
const char *name_in_path(const char *path);

/* The name that the program was started by, without its folder. Under Wine, that of the .exe. */
const char *fact_executable(const struct rule_facts *facts);
