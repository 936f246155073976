#pragma once

#include "opt/locals/promote.h"

/* As forward_read, for an array whose elements were each loaded and converted in the same way. */
ir_value forward_elements_read(struct optimizer *opt, ir_value array, struct indices indices, ir_value type);
