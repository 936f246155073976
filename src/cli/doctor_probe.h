/*
 * The part of `vkhone doctor` that uses Vulkan. It runs as a program of its own, under the layer, so that
 * a driver's crash becomes a finding. What it learns joins the layer's records in the run's report:
 *
 *     "loader"  its version, if there is a loader
 *     "probe"   for each device: its facts, timestamps, and the hash of a shader given to it, or error
 */
#pragma once

#include <stdbool.h>

int doctor_probe(void);

/* Whether the Vulkan loader finds the layer in this process's environment. */
bool doctor_loader_lists_layer(void);
