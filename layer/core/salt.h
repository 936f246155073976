/*
 * Module identifiers, pipeline binaries and shader binaries carry no SPIR-V, so an application that keeps
 * them would go on using shaders rewritten under an old configuration. A salt stands for all that
 * decides a rewrite. It is mixed into the values by which Vulkan says whether such data is still good.
 */
#pragma once

#include "core/instance.h"

/* Settles the parts that are the same for all of the instance's devices. */
void salts_prepare(struct instance *instance);

/* Zero when the configuration changes no shader, so that data from runs without the layer stays good. */
struct hash salt_of_identifiers(const struct instance *instance, const struct device_rules *rules);

/* The same, but it matches no earlier run if the instance has to see all code. */
struct hash salt_of_binaries(const struct instance *instance, const struct device_rules *rules);

/* A salt that no other call gives, in any process. */
struct hash salt_for_once(struct hash salt);

static inline bool salt_is_zero(struct hash salt) {
    return hash_equal(salt, (struct hash){0});
}

void salt_mix(struct hash salt, uint8_t *bytes, size_t size);
