/* Where this vkhone is installed, and how the Vulkan loader comes to find its layer. */
#pragma once

#include "host/job_text.h"
#include "os/loader.h"

char *own_program(struct job *job);

/* The folder that holds our bin, lib and share. */
const char *own_prefix(struct job *job);

const char *own_layer_folder(struct job *job, bool is_implicit);
const char *own_manifest(struct job *job, struct layer_list list);
const char *manifest_name(struct layer_list list);

/* The manifests of any vkhone in a list of the registry. They need not exist. */
string_vector registered_manifests(struct job *job, struct layer_list list);

struct sightings {
    bool own;
    string_vector others; /* their implicit manifests */
};

/* Those that the loader finds with no help from us. */
struct sightings installations_found_by_loader(struct job *job);

/* Appends "NAME=value". */
void set_variable(struct job *job, string_vector *variables, const char *name, const char *value);

/* Appends the variables with which the loader finds our layer, and puts it below the others where it can. */
void installation_show_to_loader(struct job *job, string_vector *variables);
