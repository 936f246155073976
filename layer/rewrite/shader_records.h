/* What the layer tells of each shader: its report record, log lines and dumps. */
#pragma once

#include "rewrite/shader.h"

void report_rewrite(const struct device *device, const struct rewrite *rewrite);

/* Says that the driver got the original after all. The dump keeps what it rejected. */
void report_rejection(const struct device *device, const struct shader *shader,
                      const struct rewrite *rewrite);

/* Call before the driver sees the code, which may crash it. */
void dump_rewrite(const struct device *device, const struct rewrite *rewrite);

/* Whether the dump should say how this shader is used, which `vkhone stats` could not tell from its code. */
bool dump_wants_uses(const struct device *device, const struct shader *shader);
void dump_use(const struct device *device, struct hash shader, const struct shader_use *use);
