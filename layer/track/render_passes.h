/* Follows render passes: whether a command buffer is in one, and with how many views. */
#pragma once

#include "track/command_buffer.h"

void render_pass_begin(struct command_buffer *buffer, const VkRenderPassBeginInfo *info);
void rendering_begin(struct command_buffer *buffer, const VkRenderingInfo *info);
void pass_inherit(struct command_buffer *buffer, const VkCommandBufferInheritanceInfo *inheritance);
void subpass_end(struct command_buffer *buffer);
void pass_end(struct command_buffer *buffer);
void pass_ended(struct command_buffer *buffer);
