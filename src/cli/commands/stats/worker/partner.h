/* Makes the other stages that a pipeline must have around the shader that is measured. */
#pragma once

#include "cli/commands/stats/worker/interface.h"

struct partner {
    VkShaderStageFlagBits stage;    /* vertex, either of tessellation, or fragment */
    const struct locations *reads;  /* the measured shader's outputs, or NULL */
    const struct locations *writes; /* its inputs, or NULL */
    const struct shader_interface *measured;
};

/* A module whose entry point is "main". A fragment partner writes one color. */
u32_vector partner_module(struct job *job, const struct partner *partner);
