/*
 * The part of `vkhone doctor` that uses Vulkan. It runs as a program of its own, under the layer, so that
 * a driver's crash becomes a finding. What it learns joins the layer's records in the run's report:
 *
 *     "library" the layer's path, and error if it does not open
 *     "loader"  its version, or error
 *     "start"   error if an instance fails for another reason than want of drivers, or else the extension,
 *               if any, that the loader offered on the layer's behalf and then refused
 *     "layers"  the names of those that are on, from the application down to the driver
 *     "probe"   for each device: its facts, timestamps, and the hash of a shader given to it, or error
 */
#pragma once

#include <stdbool.h>

void doctor_probe(const char *library);

/* Whether the Vulkan loader finds the layer in this process's environment. */
bool doctor_loader_lists_layer(void);
