#include "rules/facts.h"

#include "host/job_text.h"
#include "host/report.h"
#include "host/text.h"
#include "os/self.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Spelled out here so that a build with old Vulkan headers still knows the newer drivers. */
const char *const driver_names[] = {
    "UNKNOWN",
    "AMD_PROPRIETARY",
    "AMD_OPEN_SOURCE",
    "MESA_RADV",
    "NVIDIA_PROPRIETARY",
    "INTEL_PROPRIETARY_WINDOWS",
    "INTEL_OPEN_SOURCE_MESA",
    "IMAGINATION_PROPRIETARY",
    "QUALCOMM_PROPRIETARY",
    "ARM_PROPRIETARY",
    "GOOGLE_SWIFTSHADER",
    "GGP_PROPRIETARY",
    "BROADCOM_PROPRIETARY",
    "MESA_LLVMPIPE",
    "MOLTENVK",
    "COREAVI_PROPRIETARY",
    "JUICE_PROPRIETARY",
    "VERISILICON_PROPRIETARY",
    "MESA_TURNIP",
    "MESA_V3DV",
    "MESA_PANVK",
    "SAMSUNG_PROPRIETARY",
    "MESA_VENUS",
    "MESA_DOZEN",
    "MESA_NVK",
    "IMAGINATION_OPEN_SOURCE_MESA",
    "MESA_HONEYKRISP",
    "VULKAN_SC_EMULATION_ON_VULKAN",
    "MESA_KOSMICKRISP",
};
const uint32_t driver_name_count = COUNT_OF(driver_names);

enum {
    DRIVER_NVIDIA_PROPRIETARY = 4,
    DRIVER_INTEL_PROPRIETARY_WINDOWS = 5,
    DRIVER_MOLTENVK = 14,
};

/* It reads all ten top bits, where VK_API_VERSION_MAJOR has seven: Qualcomm's major is 512. */
struct driver_version vulkan_version_of(uint32_t packed) {
    return (struct driver_version){{packed >> 22, packed >> 12 & 0x3ff, packed & 0xfff}, 3};
}

struct driver_version driver_version_of(const struct rule_facts *facts) {
    uint32_t packed = facts->driver_version;
    switch (facts->driver_id) {
    case DRIVER_NVIDIA_PROPRIETARY:
        return (struct driver_version){{packed >> 22, packed >> 14 & 0xff, packed >> 6 & 0xff, packed & 0x3f},
                                       4};
    case DRIVER_INTEL_PROPRIETARY_WINDOWS:
        return (struct driver_version){{packed >> 14, packed & 0x3fff}, 2};
    case DRIVER_MOLTENVK:
        return (struct driver_version){{packed / 10000, packed / 100 % 100, packed % 100}, 3};
    default:
        return vulkan_version_of(packed);
    }
}

struct fact_text fact_driver(const struct rule_facts *facts) {
    struct fact_text fact;
    if (facts->driver_id < driver_name_count)
        (void)snprintf(fact.text, sizeof fact.text, "%s", driver_names[facts->driver_id]);
    else
        (void)snprintf(fact.text, sizeof fact.text, "%u", facts->driver_id);
    return fact;
}

struct fact_text version_text(struct driver_version version) {
    struct fact_text fact;
    size_t length = 0;
    for (uint32_t i = 0; i < version.count; i++)
        length += (size_t)snprintf(fact.text + length, sizeof fact.text - length, i ? ".%u" : "%u",
                                   version.parts[i]);
    return fact;
}

struct fact_text fact_driver_version(const struct rule_facts *facts) {
    return version_text(driver_version_of(facts));
}

struct fact_text fact_device(const struct rule_facts *facts) {
    struct fact_text fact;
    (void)snprintf(fact.text, sizeof fact.text, "%04x:%04x", facts->vendor_id, facts->device_id);
    return fact;
}

const char *name_in_path(const char *path) {
    for (const char *separator; (separator = strpbrk(path, "/\\"));)
        path = separator + 1;
    return path;
}

const char *fact_executable(const struct rule_facts *facts) {
    return name_in_path(facts->executable ? facts->executable : self_name());
}

/* Whether the character comes out of a rule file as it went in. */
static bool survives_reading(const char *character, size_t length) {
    char *decoded = text_printable_length(character, length) ? text_decode(character, length) : NULL;
    bool survives = decoded && strlen(decoded) == length && memcmp(decoded, character, length) == 0;
    free(decoded);
    return survives;
}

const char *glob_for_text(struct job *job, const char *text) {
    const uint32_t replacement_character = 0xfffd; /* which a report has in the place of a stray byte */
    struct buffer glob = {0};
    buffer_append(&glob, "", 0);
    size_t length;
    for (const char *c = text; *c; c += length ? length : 1) {
        uint32_t character;
        length = text_utf8_character((const unsigned char *)c, strlen(c), &character);
        if (!length || character == replacement_character)
            buffer_printf(&glob, "*");
        else if (!survives_reading(c, length))
            buffer_printf(&glob, "?");
        else if (*c == ' ' && (c == text || !c[1]))
            buffer_printf(&glob, "[ ]");
        else if (strchr("*?[\\#;", *c) || (c == text && text_starts_quoted(c)))
            buffer_printf(&glob, "\\%.*s", (int)length, c);
        else
            buffer_append(&glob, c, length);
    }
    return job_adopt_string(job, buffer_take(&glob));
}

void rule_facts_record(struct buffer *record, const struct rule_facts *facts) {
    record_string(record, "driver", fact_driver(facts).text);
    record_string(record, "driver_version", fact_driver_version(facts).text);
    record_string(record, "driver_info", facts->driver_info ? facts->driver_info : "");
    record_string(record, "device", fact_device(facts).text);
    record_string(record, "device_name", facts->device_name ? facts->device_name : "");
    record_string(record, "application", facts->application ? facts->application : "");
    record_string(record, "engine", facts->engine ? facts->engine : "");
    record_string(record, "executable", fact_executable(facts));
    record_string(record, "application_version",
                  version_text(vulkan_version_of(facts->application_version)).text);
    record_string(record, "engine_version", version_text(vulkan_version_of(facts->engine_version)).text);
}
