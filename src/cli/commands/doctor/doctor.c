/* vkhone doctor: checks each link from the loader to the devices, and says how to mend a broken one. */
#include "cli/commands/doctor/check_rules.h"
#include "cli/commands/doctor/probe.h"
#include "cli/launch/launch.h"
#include "cli/support/console.h"
#include "os/environment.h"
#include "os/file.h"
#include "os/folder.h"
#include "os/path.h"
#include "os/self.h"
#include "os/strings.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <vulkan/vulkan_core.h>

#define PROBE_VARIABLE "VKHONE_DOCTOR_PROBE" /* the path of the layer's library */
#define INSTALL_AGAIN "install vkhone again, and keep its folders together"

enum {
    PROBE_SECONDS = 60,
    MAX_MANIFEST_SIZE = 1 << 20,
    MAX_LOADER_ERRORS = 5,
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
    bool is_damaged; /* one of vkhone's own files is, which accounts for what fails afterwards */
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

static void find_damage(struct examination *examination, const char *text) {
    find(examination, FAULT, "%s", text);
    advise(INSTALL_AGAIN);
    examination->is_damaged = true;
}

/* ---- The installed files ---- */

static const char *own_library(const struct examination *examination) {
    return job_printf(examination->job, "%s/%s", examination->prefix, loader_facts.layer_library);
}

static void check_manifest(struct examination *examination, bool is_implicit) {
    const char *path = own_manifest(examination->job, (struct layer_list){.is_implicit = is_implicit});
    struct file_contents contents;
    int error = file_read(path, MAX_MANIFEST_SIZE, &contents);
    cJSON *manifest = cJSON_Parse(contents.bytes);
    const cJSON *layer = cJSON_GetObjectItemCaseSensitive(manifest, "layer");
    bool is_sound = field_is(layer, "name", LAYER_NAME);
    const char *library = job_string(examination->job, field_text(layer, "library_path"));
    cJSON_Delete(manifest);
    free(contents.bytes);
    const char *trouble = error == ENOENT ? "is missing" : error ? "cannot be read" : "is damaged";
    if (is_sound && path_is_absolute(library) && !file_is_same(library, own_library(examination)))
        find_damage(examination,
                    job_printf(examination->job, "manifest %s names %s: was vkhone moved?", path, library));
    else if (is_sound)
        find(examination, FINE, "manifest %s", path);
    else
        find_damage(examination, job_printf(examination->job, "manifest %s %s", path, trouble));
}

static void explain_unseen(struct examination *examination) {
    if (loader_facts.has_registry && loader_distrusts_user()) {
        find(examination, NOTE,
             "this runs as administrator, so the loader ignores layer paths and the user's registry, and "
             "the layer is not in the machine's");
        advise("run 'vkhone register --machine', or start programs without elevation");
    } else if (loader_facts.has_registry) {
        find(examination, NOTE, "the layer is not in the registry, so only 'vkhone run' turns it on");
        advise("run 'vkhone register'");
    } else {
        find(examination, NOTE, "the loader does not look here, so only 'vkhone run' turns this layer on");
        advise(job_printf(examination->job,
                          "export XDG_DATA_DIRS=\"%s/share:${XDG_DATA_DIRS:-" DEFAULT_DATA_DIRS "}\"",
                          examination->prefix));
    }
}

/* The probe gets the set-up of `vkhone run`. This is about the programs that do not. */
static void check_switches(struct examination *examination) {
    const struct sightings seen = installations_found_by_loader(examination->job);
    for (uint32_t i = 0; i < seen.others.count; i++) {
        find(examination, NOTE, "without 'vkhone run', programs may get another installation: %s",
             seen.others.items[i]);
        advise("remove the installation that you do not use");
    }
    if (!seen.others.count && doctor_loader_lists_layer())
        find(examination, FINE,
             "the loader finds the layer: ENABLE_VKHONE=1 or VK_INSTANCE_LAYERS turns it on");
    else if (!seen.own)
        explain_unseen(examination);
    const char *enable = environment_get("ENABLE_VKHONE");
    if (enable && strcmp(enable, "1") != 0)
        find(examination, NOTE, "ENABLE_VKHONE is '%s', and only 1 turns the layer on", enable);
}

/* ---- What the probe saw ---- */

static void quote_loader(struct examination *examination, const struct launch_outcome *outcome) {
    char *rest = job_printf(examination->job, "%s", outcome->output);
    unsigned count = 0;
    for (const char *line; count < MAX_LOADER_ERRORS && (line = string_cut(&rest, "\n"));) {
        if (strstr(line, "ERROR")) {
            printf("       %s\n", printable(examination->job, line));
            count++;
        }
    }
}

static void check_library(struct examination *examination, const cJSON *library) {
    if (*field_text(library, "error"))
        find_damage(examination,
                    job_printf(examination->job, "the layer library: %s", field_text(library, "error")));
    else
        find(examination, FINE, "layer library %s", field_text(library, "path"));
}

static bool check_loader(struct examination *examination, const cJSON *loader) {
    if (*field_text(loader, "error")) {
        find(examination, FAULT, "there is no Vulkan loader: %s", field_text(loader, "error"));
        advise(loader_facts.advice);
        return false;
    }
    uint32_t version = (uint32_t)field_number(loader, "version");
    find(examination, FINE, "Vulkan loader %u.%u.%u", VK_API_VERSION_MAJOR(version),
         VK_API_VERSION_MINOR(version), VK_API_VERSION_PATCH(version));
    if (!examination->is_damaged)
        check_switches(examination);
    return true;
}

static void check_instance(struct examination *examination, const struct launch_outcome *outcome,
                           const cJSON *instance) {
    if (*field_text(instance, "error")) {
        find(examination, FAULT, "Vulkan does not start: %s", field_text(instance, "error"));
        quote_loader(examination, outcome);
        advise(examination->is_damaged
                   ? INSTALL_AGAIN
                   : "mend or remove the layer or driver at fault; "
                     "with VK_LOADER_DEBUG=all set, vulkaninfo shows what the loader reads");
    }
}

static void check_order(struct examination *examination, const cJSON *layers) {
    const cJSON *names = cJSON_GetObjectItemCaseSensitive(layers, "names"), *name, *own = NULL;
    const char *order = "application";
    cJSON_ArrayForEach(name, names) {
        order = job_printf(examination->job, "%s > %s", order, name->valuestring);
        own = strcmp(name->valuestring, LAYER_NAME) == 0 ? name : own;
    }
    find(examination, FINE, "layers under 'vkhone run': %s > driver", order);
    if (!own || !own->next)
        return;
    for (name = own->next; name; name = name->next)
        find(examination, NOTE, "%s sits below vkhone, which does not see that layer's own shaders",
             name->valuestring);
    advise("if you want those too, start the program without 'vkhone run' and ENABLE_VKHONE, and "
           "with " LAYER_NAME " last in VK_INSTANCE_LAYERS");
}

static const char *advice_on_loading(const struct examination *examination) {
    if (examination->is_damaged)
        return INSTALL_AGAIN;
    if (environment_get("DISABLE_VKHONE"))
        return "unset DISABLE_VKHONE, which turns the layer off whatever its value";
    if (environment_get("VK_LOADER_LAYERS_DISABLE"))
        return "unset VK_LOADER_LAYERS_DISABLE, or take the layer out of it";
    if (loader_distrusts_user() && !installations_found_by_loader(examination->job).own)
        return "run 'vkhone register --machine', which a program that runs as administrator needs";
    return "set VK_LOADER_DEBUG=error,layer, and see what the loader says in: vkhone run -- vulkaninfo "
           "--summary";
}

static const char *advice_on_drivers(struct job *job) {
    static const char *const selectors[] = {"VK_LOADER_DRIVERS_SELECT", "VK_LOADER_DRIVERS_DISABLE",
                                            "VK_DRIVER_FILES", "VK_ICD_FILENAMES"};
    for (size_t i = 0; i < COUNT_OF(selectors); i++)
        if (environment_get(selectors[i]))
            return job_printf(job, "unset %s, or let it leave a working driver", selectors[i]);
    const char *data_dirs = environment_get("XDG_DATA_DIRS");
    if (data_dirs && *data_dirs && !strstr(job_printf(job, ":%s", data_dirs), ":/usr/share"))
        return "add /usr/share, where drivers are installed, to XDG_DATA_DIRS";
    return loader_facts.driver_advice;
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
        advise(advice_on_loading(examination));
    }
    if (cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(probe, "timestamps")))
        find(examination, FINE, "  timestamps are available");
    else
        find(examination, NOTE,
             "  it has no timestamps, so 'vkhone ab' and 'vkhone tune' need another device");
}

static void check_devices(struct examination *examination, const struct launch_outcome *outcome) {
    bool expects_device = !outcome->cause;
    FOR_EACH_RECORD(library, outcome, "library") {
        check_library(examination, library);
    }
    FOR_EACH_RECORD(loader, outcome, "loader") {
        expects_device &= check_loader(examination, loader);
    }
    FOR_EACH_RECORD(instance, outcome, "start") {
        check_instance(examination, outcome, instance);
        expects_device &= !*field_text(instance, "error");
    }
    FOR_EACH_RECORD(layers, outcome, "layers") {
        check_order(examination, layers);
    }
    FOR_EACH_RECORD(probe, outcome, "probe") {
        check_device(examination, outcome, probe);
        expects_device = false;
    }
    if (expects_device) {
        find(examination, FAULT, "there is no Vulkan device");
        quote_loader(examination, outcome);
        advise(advice_on_drivers(examination->job));
    }
}

static void check_vulkan(struct examination *examination) {
    struct job *job = examination->job;
    const char *library = job_printf(job, PROBE_VARIABLE "=%s", own_library(examination));
    struct launch launch = {
        .program = (char *[]){own_program(job), "doctor", NULL},
        .settings = {[SETTING_CACHE_SIZE] = "0"},
        .environment = (const char *[]){library, "VK_LOADER_DEBUG=error", NULL},
        .unattended = true,
        .timeout_seconds = PROBE_SECONDS,
    };
    static const enum setting outputs[] = {SETTING_DUMP_DIR, SETTING_REPORT, SETTING_TIMING};
    for (size_t i = 0; i < COUNT_OF(outputs); i++)
        if (examination->settings.values[outputs[i]])
            launch.settings[outputs[i]] =
                null_device_path; /* the user's files are no place for a test shader */

    struct launch_outcome outcome;
    if (!launch_run(job, &launch, &outcome)) {
        find(examination, FAULT, "the devices could not be examined");
        return;
    }
    check_devices(examination, &outcome);
    if (outcome.cause) {
        find(examination, FAULT, "a test program %s under the layer",
             outcome.timed_out ? "hung"
                               : job_printf(job, "ended with '%s'", process_cause_text(outcome.cause)));
        /* The probe's first act is to open the layer's library. */
        advise(outcome.records->child
                   ? "run 'vkhone doctor' with DISABLE_VKHONE=1 set: if that happens there too, "
                     "a driver or another layer is at fault"
                   : INSTALL_AGAIN);
    }
    launch_outcome_free(&outcome);
}

/* ---- The configuration ---- */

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
        const char *trial = job_printf(examination->job, "%s/doctor-%u", folder, self_id());
        int error = folder_make(folder, FILE_PRIVATE);
        error = error ? error : file_replace(trial, trial, strlen(trial), FILE_PRIVATE);
        (void)file_remove(trial);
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
    const char *library = environment_get(PROBE_VARIABLE);
    if (library) {
        doctor_probe(library);
        return EXIT_SUCCESS;
    }
    struct examination examination = {.job = invocation->job, .prefix = own_prefix(invocation->job)};
    printf("vkhone %s\n", vkhone_version());
    check_settings(&examination);
    check_manifest(&examination, true);
    check_manifest(&examination, false);
    check_vulkan(&examination);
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
        "timestamps, the settings, the cache and the rules. It shows the order of the layers, and each "
        "device's driver as rules name it, and exits 1 if something needs mending.",
    .run = run,
};
