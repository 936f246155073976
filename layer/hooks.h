/* Declares hook_<name> for each command that the layer intercepts, with the type that Vulkan gives it. */
#pragma once

#include "api.h"

#define DECLARE_HOOK(name) __typeof__(*(PFN_vk##name)0) hook_##name;

DECLARE_HOOK(CreateInstance)
#define INSTANCE_HOOK DECLARE_HOOK
#define DEVICE_HOOK DECLARE_HOOK
#include "commands.def"
