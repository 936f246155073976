/* Builds and destroys twins. These are an observer's functions, and the context is the struct variants. */
#pragma once

#include "track/pipelines.h"
#include "variants/variants.h"

void twin_create_pipeline(void *context, const struct created_pipeline *created);
void twin_create_shaders(void *context, const struct created_shaders *created);
void twin_destroy(void *context, struct object *object, const VkAllocationCallbacks *allocator);
