/* Gathers an instance's settings from all their sources. */
#pragma once

#include "core/support/api.h"
#include "host/settings.h"

/* The environment beats vk_layer_settings.txt, which beats VK_EXT_layer_settings, as in Khronos's layers. */
void layer_settings_read(struct settings *settings, const VkInstanceCreateInfo *info);
