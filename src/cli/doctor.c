/* vkhone doctor: checks each link from the loader to the devices, and says how to mend a broken one. */
#include "cli/check_rules.h"
#include "cli/console.h"
#include "cli/doctor_probe.h"
#include "cli/launch.h"
#include "host/file.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <vulkan/vulkan_core.h>

#define PROBE_VARIABLE "VKHONE_DOCTOR_PROBE"

enum {
    PROBE_SECONDS = 60
};

enum finding {
    FINE,
    NOTE, /* something does not work, but `vkhone run` does */
    FAULT,
};

struct examination {
    struct job *job;
    const char *prefix;
    struct settings settings;
    unsigned fault_count;
};

PRINTF_LIKE(3)
static void find(struct examination *examination, enum finding finding, const char *format, ...) {
    static const char *const labels[] = {[FINE] = "ok", [NOTE] = "note", [FAULT] = "FAULT"};
    va_list arguments;
    va_start(arguments, format);
    const char *text = job_vprintf(examination->job, format, arguments);
    va_end(arguments);
    printf("%-6s %s\n", labels[finding], printable(examination->job, text));
    examination->fault_count += finding == FAULT;
}

static void advise(const char *advice) {
    printf("       fix: %s\n", advice);
}

static void check_files(struct examination *examination) {
    static const char *const files[] = {
        "share/vulkan/implicit_layer.d/VkLayer_hone_optimizer.json",
        "share/vulkan/explicit_layer.d/VkLayer_hone_optimizer.json",
        "lib/libVkLayer_hone_optimizer.so",
    };
    bool complete = true;
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const char *path = job_printf(examination->job, "%s/%s", examination->prefix, files[i]);
        bool found = access(path, R_OK) == 0;
        find(examination, found ? FINE : FAULT, "%s %s%s",
             strstr(files[i], ".json") ? "manifest" : "layer library", path, found ? "" : " is missing");
        complete &= found;
    }
    if (!complete) {
        advise("install vkhone again, and keep its bin, lib and share folders together");
    } else if (doctor_loader_lists_layer()) {
        find(examination, FINE,
             "the loader finds the layer: ENABLE_VKHONE=1 or VK_INSTANCE_LAYERS turns it on");
    } else {
        find(examination, NOTE, "the loader does not look there, so only 'vkhone run' turns the layer on");
        advise(job_printf(examination->job,
                          "export XDG_DATA_DIRS=\"%s/share:${XDG_DATA_DIRS:-/usr/local/share:/usr/share}\"",
                          examination->prefix));
    }
}

static void check_loader(struct examination *examination, const struct launch_outcome *outcome) {
    FOR_EACH_RECORD(record, outcome, "loader") {
        uint32_t version = (uint32_t)field_number(record, "version");
        find(examination, FINE, "Vulkan loader %u.%u.%u", VK_API_VERSION_MAJOR(version),
             VK_API_VERSION_MINOR(version), VK_API_VERSION_PATCH(version));
        return;
    }
    find(examination, FAULT, "there is no Vulkan loader (libvulkan.so.1)");
    advise("install libvulkan1 (Debian, Ubuntu), vulkan-loader (Fedora) or vulkan-icd-loader (Arch)");
}

static const char *advice_on_loading(void) {
    if (getenv("DISABLE_VKHONE"))
        return "unset DISABLE_VKHONE, which turns the layer off whatever its value";
    if (getenv("VK_LOADER_LAYERS_DISABLE"))
        return "unset VK_LOADER_LAYERS_DISABLE, or take the layer out of it";
    return "see what the loader says with: VK_LOADER_DEBUG=error,layer vkhone run -- vulkaninfo --summary";
}

static void check_device(struct examination *examination, const struct launch_outcome *outcome,
                         const cJSON *probe) {
    find(examination, FINE, "device %s (%s), driver %s %s (%s)", field_text(probe, "device"),
         field_text(probe, "device_name"), field_text(probe, "driver"), field_text(probe, "driver_version"),
         field_text(probe, "driver_info"));
    bool saw_shader = false;
    FOR_EACH_RECORD(record, outcome, "shader")
    saw_shader |= field_is(record, "hash", field_text(probe, "hash"));
    if (*field_text(probe, "error")) {
        find(examination, FAULT, "  it cannot be used: %s", field_text(probe, "error"));
        advise("check that vulkaninfo works with DISABLE_VKHONE=1; if not, mend or remove this driver");
    } else if (saw_shader) {
        find(examination, FINE, "  the layer loaded, and saw a test shader");
    } else {
        find(examination, FAULT, "  the layer did not load");
        advise(advice_on_loading());
    }
    if (cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(probe, "timestamps")))
        find(examination, FINE, "  timestamps are available");
    else
        find(examination, NOTE,
             "  it has no timestamps, so 'vkhone ab' and 'vkhone tune' need another device");
}

static void check_vulkan(struct examination *examination) {
    struct launch launch = {
        .program = (char *[]){"/proc/self/exe", "doctor", NULL},
        .settings = {[SETTING_CACHE_SIZE] = "0", [SETTING_REPORT] = "/dev/null"},
        .environment = (const char *[]){PROBE_VARIABLE "=1", NULL},
        .unattended = true,
        .timeout_seconds = PROBE_SECONDS,
    };
    struct launch_outcome outcome;
    if (!launch_run(examination->job, &launch, &outcome)) {
        find(examination, FAULT, "the devices could not be examined");
        return;
    }
    check_loader(examination, &outcome);
    unsigned device_count = 0;
    FOR_EACH_RECORD(probe, &outcome, "probe") {
        check_device(examination, &outcome, probe);
        device_count++;
    }
    if (outcome.signal) {
        find(examination, FAULT, "a test program %s under the layer",
             outcome.timed_out ? "hung"
                               : job_printf(examination->job, "ended with '%s'", strsignal(outcome.signal)));
        advise("run 'DISABLE_VKHONE=1 vkhone doctor': if that happens there too, a driver or another layer "
               "is at fault");
    } else if (device_count == 0) {
        find(examination, FAULT, "there is no Vulkan device");
        advise(
            getenv("VK_DRIVER_FILES") || getenv("VK_ICD_FILENAMES")
                ? "unset VK_DRIVER_FILES and VK_ICD_FILENAMES, or point them at a working driver"
                : "install your GPU's Vulkan driver; mesa-vulkan-drivers also has one that runs on the CPU");
    }
    launch_outcome_free(&outcome);
}

static void check_settings(struct examination *examination) {
    struct settings *settings = &examination->settings;
    settings_offer_environment(settings);
    settings_offer_file(settings);
    const struct buffer *faults = &settings->faults;
    for (size_t i = 0; i < faults->length; i += strlen(faults->text + i) + 1)
        find(examination, FAULT, "%s", faults->text + i);
    if (faults->length)
        advise("correct or remove what is named above");
    buffer_free(&settings->faults);
    settings_finish(settings);
    for (enum setting setting = 0; setting < SETTING_COUNT; setting++)
        if (settings->values[setting])
            find(examination, FINE, "setting %s = %s", setting_table[setting].key, settings->values[setting]);
}

static void check_cache(struct examination *examination) {
    const char *folder = examination->settings.values[SETTING_CACHE_DIR];
    if (examination->settings.cache_size == 0) {
        find(examination, NOTE, "the disk cache is off, because cache_size is 0");
        return;
    }
    if (!folder) {
        find(examination, FAULT, "there is no cache folder, because HOME is not set");
    } else {
        const char *trial = job_printf(examination->job, "%s/doctor-%d", folder, getpid());
        int error = file_make_folders(folder, 0700);
        error = error ? error : file_replace(trial, trial, strlen(trial), 0600);
        unlink(trial);
        if (!error) {
            find(examination, FINE, "the cache in %s is writable", folder);
            return;
        }
        find(examination, FAULT, "the cache in %s is not writable: %s", folder, error_text(error));
    }
    advise("set VK_HONE_CACHE_DIR to a folder that you can write, or VK_HONE_CACHE_SIZE=0 to do without");
}

static void check_rules(struct examination *examination) {
    struct rule_set set = {0};
    rule_set_load_all(examination->job, &set, examination->settings.values[SETTING_RULES]);
    rule_set_check_replacements(examination->job, &set);
    find(examination, FINE, "%u valid rule%s", set.rules.count, plural(set.rules.count));
    for (uint32_t i = 0; i < set.faults.count; i++)
        find(examination, FAULT, "%s", set.faults.items[i]);
    if (set.faults.count)
        advise("correct or remove those rules; 'vkhone rules check FILE' tells when a file is right");
}

static int run(const struct invocation *invocation) {
    if (invocation->operand_count)
        return usage_error(invocation, "unexpected '%s'", invocation->operands[0]);
    if (getenv(PROBE_VARIABLE))
        return doctor_probe();
    struct examination examination = {.job = invocation->job, .prefix = own_prefix(invocation->job)};
    printf("vkhone %s\n", vkhone_version());
    check_files(&examination);
    check_vulkan(&examination);
    check_settings(&examination);
    check_cache(&examination);
    check_rules(&examination);
    settings_free(&examination.settings);
    if (examination.fault_count)
        printf("%u thing%s to mend.\n", examination.fault_count, plural(examination.fault_count));
    else
        puts("vkhone is ready.");
    return examination.fault_count ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct command doctor_command = {
    .name = "doctor",
    .summary = "Check the installation, and say how to mend it",
    .usage = "",
    .description =
        "Checks the manifests, the Vulkan loader, that the layer really loads on each device, "
        "timestamps, the settings, the cache and the rules. It shows each device's driver as rules "
        "name it, and exits 1 if something needs mending.",
    .run = run,
};
