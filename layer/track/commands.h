/* Declares track_<name> for each command that tracking intercepts, and the table of the commands below. */
#pragma once

#include "core/feature.h"

/* Each stands for two lists in parentheses: the parameters, and the same as arguments. */
#define TYPES0() ((VkCommandBuffer handle), (handle))
#define TYPES1(a) ((VkCommandBuffer handle, a p1), (handle, p1))
#define TYPES2(a, b) ((VkCommandBuffer handle, a p1, b p2), (handle, p1, p2))
#define TYPES3(a, b, c) ((VkCommandBuffer handle, a p1, b p2, c p3), (handle, p1, p2, p3))
#define TYPES4(a, b, c, d) ((VkCommandBuffer handle, a p1, b p2, c p3, d p4), (handle, p1, p2, p3, p4))
#define TYPES5(a, b, c, d, e)                                                                                \
    ((VkCommandBuffer handle, a p1, b p2, c p3, d p4, e p5), (handle, p1, p2, p3, p4, p5))
#define TYPES6(a, b, c, d, e, f)                                                                             \
    ((VkCommandBuffer handle, a p1, b p2, c p3, d p4, e p5, f p6), (handle, p1, p2, p3, p4, p5, p6))
#define TYPES7(a, b, c, d, e, f, g)                                                                          \
    ((VkCommandBuffer handle, a p1, b p2, c p3, d p4, e p5, f p6, g p7), (handle, p1, p2, p3, p4, p5, p6, p7))
#define TYPES14(a, b, c, d, e, f, g, h, i, j, k, l, m, n)                                                    \
    ((VkCommandBuffer handle, a p1, b p2, c p3, d p4, e p5, f p6, g p7, h p8, i p9, j p10, k p11, l p12,     \
      m p13, n p14),                                                                                         \
     (handle, p1, p2, p3, p4, p5, p6, p7, p8, p9, p10, p11, p12, p13, p14))
#define PARAMETERS_OF(parameters, arguments) parameters
#define ARGUMENTS_OF(parameters, arguments) arguments

#define HOOK(name) DECLARE_HOOK(name, track_##name)
#define AROUND(name, before, after, types) VKAPI_ATTR void VKAPI_CALL track_##name PARAMETERS_OF types;
#include "track/commands.def"

struct track_commands {
#define HOOK(name) PFN_vk##name name;
#define AROUND(name, before, after, types) __typeof__(track_##name) *(name);
#include "track/commands.def"
};
