/*
 * The commands of VK_EXT_shader_object.
 *
 * Applications may offer a binary without checking shaderBinaryUUID, and rely on being told that it does
 * not fit. So a binary starts with the salt under which it was made, unless that is zero.
 */
#pragma once

#include "rewrite/rewrite.h"

/* The work of vkCreateShadersEXT, under any configuration. */
VkResult shader_objects_create(const struct configuration *configuration, uint32_t count,
                               const VkShaderCreateInfoEXT *infos, const VkAllocationCallbacks *allocator,
                               VkShaderEXT *handles);
