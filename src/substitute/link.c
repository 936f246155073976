/* Brings what a function's body needs into the shader, whose version and device may lack some of it. */
#include "spv/requirements.h"
#include "substitute/parts.h"

#include <stdio.h>

/* These say how a module is put together, which the shader has settled for itself. */
static bool concerns_only_its_module(uint32_t capability) {
    return capability == SpvCapabilityShader || capability == SpvCapabilityMatrix ||
           capability == SpvCapabilityLinkage || capability == SpvCapabilityVulkanMemoryModel ||
           capability == SpvCapabilityVulkanMemoryModelDeviceScope ||
           capability == SpvCapabilityPhysicalStorageBufferAddresses;
}

static bool is_for_subgroups(uint32_t capability) {
    return capability >= SpvCapabilityGroupNonUniform && capability <= SpvCapabilityGroupNonUniformQuad;
}

static uint32_t feature_for(uint32_t capability) {
    switch (capability) {
    case SpvCapabilityDerivativeControl:
        return 0;
    case SpvCapabilityGroupNonUniformClustered:
        return VKHONE_CAPABILITY_SUBGROUPS | VKHONE_CAPABILITY_OTHERS;
    case SpvCapabilityFloat64:
        return VKHONE_CAPABILITY_FLOAT64;
    case SpvCapabilityInt64:
        return VKHONE_CAPABILITY_INT64;
    case SpvCapabilityInt16:
        return VKHONE_CAPABILITY_INT16;
    case SpvCapabilityFloat16:
        return VKHONE_CAPABILITY_FLOAT16;
    case SpvCapabilityInt8:
        return VKHONE_CAPABILITY_INT8;
    default:
        return is_for_subgroups(capability) ? VKHONE_CAPABILITY_SUBGROUPS : VKHONE_CAPABILITY_OTHERS;
    }
}

static const char *capability_obstacle(const struct host *host, uint32_t capability) {
    if (concerns_only_its_module(capability) || edit_has_capability(host->edit, capability) ||
        !(feature_for(capability) & host->substitutes->missing_capabilities))
        return NULL;
    const struct spv_enumerant *known = spv_enumerant(&spv_kinds[SpvKindCapability], capability);
    char *text = JOB_NEW(host->edit->job, char, JOB_REASON_SIZE);
    (void)snprintf(text, JOB_REASON_SIZE, "it needs the capability %s, whose device feature is not enabled",
                   known ? known->name : "?");
    return text;
}

/* splice.c sees to the other forms that old versions lack. */
static bool needs_version_1_4(const struct edit *body, const struct edit_node *node) {
    return node->opcode == SpvOpCopyLogical ||
           (node->opcode == SpvOpSelect && form_of(body, edit_definition(body, node->type)).columns != 1);
}

const char *link_obstacle(struct host *host, const struct site *site) {
    const struct edit *body = function_body(host->edit->job, site->function, host->edit->original.version);
    for (const struct edit_node *node = edit_first(body, EDIT_CAPABILITIES); node; node = node->next) {
        const char *obstacle = capability_obstacle(host, node->operands[SPV_OPERAND]);
        if (obstacle)
            return obstacle;
    }
    job_spend(body->job, body->original_node_count);
    for (const struct edit_node *node = edit_first(body, EDIT_CODE); node; node = node->next)
        if (host->edit->original.version < SPV_VERSION_1_4 && needs_version_1_4(body, node))
            return "it needs SPIR-V 1.4, which the shader is not; compile it for an older target";
    return stage_obstacle(host, site);
}

static bool has_extension(const struct edit *body, const char *name) {
    for (const struct edit_node *node = edit_first(body, EDIT_EXTENSIONS); node; node = node->next)
        if (strcmp(edit_string(body, node, SPV_OPERAND), name) == 0)
            return true;
    return false;
}

/* What is in the core of the function's version may be an extension in the shader's. */
static void link_capability(struct edit *edit, const struct user_function *function, uint32_t capability) {
    if (concerns_only_its_module(capability) || edit_has_capability(edit, capability))
        return;
    edit_require_capability(edit, capability);
    if (is_for_subgroups(capability) && edit->original.version < SPV_VERSION_1_3)
        edit->words[SPV_HEADER_VERSION] = edit->original.version = SPV_VERSION_1_3;
    job_spend(edit->job, spv_extension_requirement_count);
    for (unsigned i = 0; i < spv_extension_requirement_count; i++) {
        struct spv_extension_requirement row = spv_extension_requirements[i];
        const char *name = spv_extension_names[row.extension];
        if (row.kind == SpvKindCapability && row.value == capability)
            edit_require_extension(
                edit, name, has_extension(function->body, name) ? UINT32_MAX : function->module.version);
    }
}

/* The shader's own structs and arrays may have a layout, which a local variable must not. */
static uint32_t link_global(struct edit *edit, const struct user_function *function,
                            const struct edit_node *node) {
    u32_vector words = {0};
    u32_vector positions = {0};
    VECTOR_PUSH(edit->job, words, node->opcode);
    if (node->type)
        VECTOR_PUSH(edit->job, words, function->ids[node->type]);
    uint32_t first = words.count;
    VECTOR_APPEND(edit->job, words, node->operands, node->operand_count);
    edit_id_positions(function->body, node, &positions);
    for (uint32_t i = 0; i < positions.count; i++)
        words.items[first + positions.items[i]] = function->ids[node->operands[positions.items[i]]];
    return node->opcode == SpvOpTypeStruct || edit_is_array(node)
               ? edit_append(edit, EDIT_GLOBALS, EDIT_VECTOR(words))
               : edit_declare(edit, EDIT_VECTOR(words));
}

void link_function(struct host *host, struct user_function *function) {
    const struct edit *body = function->body;
    if (function->ids)
        return;
    function->ids = JOB_NEW(body->job, uint32_t, body->ids.count);
    for (const struct edit_node *node = edit_first(body, EDIT_CAPABILITIES); node; node = node->next)
        link_capability(host->edit, function, node->operands[SPV_OPERAND]);
    for (const struct edit_node *node = edit_first(body, EDIT_GLOBALS); node; node = node->next)
        if (node->result && node->opcode != SpvOpVariable && node->opcode != SpvOpTypeFunction)
            function->ids[node->result] = link_global(host->edit, function, node);
}
