/* Instruction sets that do not change what a shader computes, and the layout of source-level debug
 * information. */
#pragma once

#include "spv/enums.h"
#include "spv/layout.h"

#include <stdbool.h>
#include <string.h>

enum spv_set_kind {
    SPV_SET_SEMANTIC,
    SPV_SET_NONSEMANTIC,  /* some tool or driver reads it, so it is not ours to drop */
    SPV_SET_SHADER_DEBUG, /* non-semantic too. Its later versions only add instructions and operands */
    SPV_SET_KERNEL_DEBUG, /* its forerunners, which have literal operands and which Vulkan does not allow */
};

static inline enum spv_set_kind spv_set_kind(const char *name) {
    static const char nonsemantic[] = "NonSemantic.";
    static const char shader_debug[] = "NonSemantic.Shader.DebugInfo.";
    if (strncmp(name, nonsemantic, sizeof nonsemantic - 1) == 0)
        return strncmp(name, shader_debug, sizeof shader_debug - 1) == 0 ? SPV_SET_SHADER_DEBUG
                                                                         : SPV_SET_NONSEMANTIC;
    return strcmp(name, "DebugInfo") == 0 || strcmp(name, "OpenCL.DebugInfo.100") == 0 ? SPV_SET_KERNEL_DEBUG
                                                                                       : SPV_SET_SEMANTIC;
}

static inline bool spv_is_ext_inst(uint32_t opcode) {
    return opcode == SpvOpExtInst || opcode == SpvOpExtInstWithForwardRefsKHR;
}

/* Instructions of SPV_SET_SHADER_DEBUG. */
enum {
    SPV_DEBUG_INFO_NONE = 0,
    SPV_DEBUG_GLOBAL_VARIABLE = 18,
    SPV_DEBUG_SCOPE = 23,
    SPV_DEBUG_NO_SCOPE = 24,
    SPV_DEBUG_INLINED_AT = 25,
    SPV_DEBUG_DECLARE = 28,
    SPV_DEBUG_VALUE = 29,
    SPV_DEBUG_OPERATION = 30,
    SPV_DEBUG_EXPRESSION = 31,
    SPV_DEBUG_FUNCTION_DEFINITION = 101,
    SPV_DEBUG_LINE = 103,
    SPV_DEBUG_NO_LINE = 104,
};

/* What a DebugOperation does. */
enum {
    SPV_DEBUG_DEREF = 0,
};

/* Their operands, counted as in layout.h. */
enum {
    SPV_DEBUG_GLOBAL_STORAGE = SPV_EXT_OPERANDS + 7,
    SPV_DEBUG_SCOPE_SCOPE = SPV_EXT_OPERANDS,
    SPV_DEBUG_SCOPE_CALL,
    SPV_DEBUG_CALL_LINE = SPV_EXT_OPERANDS, /* of DebugInlinedAt */
    SPV_DEBUG_CALL_SCOPE,
    SPV_DEBUG_CALL_OUTER,
    SPV_DEBUG_VALUE_VARIABLE = SPV_EXT_OPERANDS, /* of DebugDeclare too */
    SPV_DEBUG_VALUE_VALUE,
    SPV_DEBUG_VALUE_EXPRESSION,
    SPV_DEBUG_VALUE_INDICES,
    SPV_DEBUG_DEFINITION_FUNCTION = SPV_EXT_OPERANDS,
    SPV_DEBUG_LINE_START = SPV_EXT_OPERANDS + 1,
};
