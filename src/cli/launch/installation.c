#include "cli/launch/installation.h"

#include "host/settings.h"
#include "host/standard_paths.h"
#include "os/environment.h"
#include "os/file.h"
#include "os/self.h"

char *own_program(struct job *job) {
    char *path = self_path();
    return path ? job_adopt_string(job, path) : job_string(job, "/usr/bin/vkhone");
}

const char *own_prefix(struct job *job) {
    char *path = own_program(job);
    for (int level = 0; level < 2 && path_name(path) > path; level++)
        path[path_name(path) - path - 1] = '\0';
    return path;
}

const char *own_layer_folder(struct job *job, bool is_implicit) {
    return job_printf(job, "%s/share/vulkan/%s_layer.d", own_prefix(job),
                      is_implicit ? "implicit" : "explicit");
}

const char *own_manifest(struct job *job, struct layer_list list) {
    return job_printf(job, "%s/%s", own_layer_folder(job, list.is_implicit), manifest_name(list));
}

const char *manifest_name(struct layer_list list) {
    return list.is_32_bit ? "VkLayer_hone_optimizer.32.json" : "VkLayer_hone_optimizer.json";
}

string_vector registered_manifests(struct job *job, struct layer_list list) {
    struct string_list all;
    int error = layer_list_read(list, &all);
    string_vector paths = job_adopt_list(job, &all, error), ours = {0};
    for (uint32_t i = 0; i < paths.count; i++)
        if (string_equals_in_any_case(path_name(paths.items[i]), manifest_name(list)))
            VECTOR_PUSH(job, ours, paths.items[i]);
    return ours;
}

static string_vector places_of_implicit_manifests(struct job *job) {
    struct layer_list list = {.is_for_machine = true, .is_implicit = true};
    if (!loader_facts.has_registry)
        return standard_paths(job, job_printf(job, "vulkan/implicit_layer.d/%s", manifest_name(list)));
    string_vector paths = registered_manifests(job, list);
    list.is_for_machine = false;
    string_vector users = loader_distrusts_user() ? (string_vector){0} : registered_manifests(job, list);
    VECTOR_APPEND(job, paths, users.items, users.count);
    return paths;
}

struct sightings installations_found_by_loader(struct job *job) {
    struct sightings seen = {0};
    string_vector manifests = places_of_implicit_manifests(job);
    const char *own = own_manifest(job, (struct layer_list){.is_implicit = true});
    for (uint32_t i = 0; i < manifests.count; i++) {
        if (file_is_same(manifests.items[i], own))
            seen.own = true;
        else if (file_exists(manifests.items[i]))
            VECTOR_PUSH(job, seen.others, manifests.items[i]);
    }
    return seen;
}

/* ---- Variables for the loader ---- */

void set_variable(struct job *job, string_vector *variables, const char *name, const char *value) {
    const char *variable = job_printf(job, "%s=%s", name, value);
    VECTOR_PUSH(job, *variables, variable);
}

static const char *list_of(const char *variable, const char *fallback) {
    const char *value = environment_get(variable);
    return value && *value ? value : fallback;
}

static bool list_has(struct job *job, const char *list, const char *item) {
    const char *mark = path_list_separator;
    return strstr(job_printf(job, "%s%s%s", mark, list, mark), job_printf(job, "%s%s%s", mark, item, mark));
}

/* With `folder` at its head, unless it is there already. */
static const char *list_with(struct job *job, const char *list, const char *folder) {
    return list_has(job, list, folder) ? list : job_printf(job, "%s%s%s", folder, path_list_separator, list);
}

static void add_folder(struct job *job, string_vector *variables, const char *name, const char *folder) {
    folder = job_adopt_string(job, loader_path(folder));
    set_variable(job, variables, name, list_with(job, list_of(name, folder), folder));
}

/* Naming a layer turns it on whatever else is set, which must not undo the user's choice of layers. */
static bool may_name_layer(void) {
    return !environment_has("VK_LOADER_LAYERS_DISABLE") && !environment_has("DISABLE_VKHONE");
}

/*
 * Loaders stack implicit layers in the order in which they find them, so ours is found last, to see the
 * shaders of the others. Of two layers with one name, old loaders take the last and new ones the first.
 */
static void show_as_implicit_layer(struct job *job, string_vector *variables) {
    const char *share = job_printf(job, "%s/share", own_prefix(job)), *layers = own_layer_folder(job, true);
    const struct sightings seen = installations_found_by_loader(job);
    const char *data_dirs = list_of("XDG_DATA_DIRS", DEFAULT_DATA_DIRS);
    if (seen.others.count) {
        data_dirs = list_with(job, data_dirs, share);
        add_folder(job, variables, "VK_ADD_IMPLICIT_LAYER_PATH", layers);
    }
    /* A repeated folder would be dropped, so this mention is spelled differently. */
    set_variable(job, variables, "XDG_DATA_DIRS", job_printf(job, "%s:%s/.", data_dirs, share));
    bool has_own_path = environment_has("VK_IMPLICIT_LAYER_PATH"); /* new loaders then search nowhere else */
    if (has_own_path)
        add_folder(job, variables, "VK_IMPLICIT_LAYER_PATH", layers);

    /* Found early, it can still move down by being named. */
    if ((seen.own || seen.others.count || has_own_path) && !*list_of("VK_INSTANCE_LAYERS", "") &&
        may_name_layer())
        set_variable(job, variables, "VK_INSTANCE_LAYERS", LAYER_NAME);
}

/* Beside a registry, only new loaders take a folder of implicit layers. Explicit ones sit below those anyway.
 */
static void show_as_explicit_layer(struct job *job, string_vector *variables) {
    if (installations_found_by_loader(job).others.count)
        add_folder(job, variables, "VK_ADD_IMPLICIT_LAYER_PATH", own_layer_folder(job, true));
    add_folder(job, variables, environment_has("VK_LAYER_PATH") ? "VK_LAYER_PATH" : "VK_ADD_LAYER_PATH",
               own_layer_folder(job, false));
    const char *named = list_of("VK_INSTANCE_LAYERS", LAYER_NAME);
    if (!list_has(job, named, LAYER_NAME))
        named = job_printf(job, "%s%s" LAYER_NAME, named, path_list_separator);
    if (may_name_layer())
        set_variable(job, variables, "VK_INSTANCE_LAYERS", named);
}

void installation_show_to_loader(struct job *job, string_vector *variables) {
    (loader_facts.has_registry ? show_as_explicit_layer : show_as_implicit_layer)(job, variables);
}
