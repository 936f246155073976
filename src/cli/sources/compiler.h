/* Makes SPIR-V of the user's GLSL, HLSL or assembly, by running glslang or spirv-as. For the main thread. */
#pragma once

#include "rules/modules/module_file.h"

/* Compiles the file if its name is that of a source, and shows the compiler's errors. */
module_loader module_load;
