#include "cli/support/file_kind.h"

#include "base/job.h"

#include <string.h>

enum {
    SAMPLE_SIZE = 64 << 10
};

struct kind {
    const char *marks[6];
    const char *description;
};

/* Known by how they start. */
static const struct kind binary_kinds[] = {
    {{"DXBC"}, "this is a Direct3D shader (DXBC or DXIL), not SPIR-V; compile the source with dxc -spirv"},
    {{"\x1f\x8b", "\x28\xb5\x2f\xfd", "\xfd\x37zXZ", "PK\x03\x04"},
     "this is a compressed file, not SPIR-V; unpack it first"},
    {{"\177ELF"}, "this is an ELF program or library, not SPIR-V"},
    {{"\xff\xfe", "\xfe\xff"}, "this is UTF-16 text, not binary SPIR-V"},
};

/* Known by what they contain. Assembly comes first because it may quote its source. */
static const struct kind text_kinds[] = {
    {{"OpCapability", "OpMemoryModel", "; SPIR-V"},
     "this is SPIR-V assembly text, not a binary module; assemble it with spirv-as"},
    {{"0x07230203"}, "this is SPIR-V written as a list of numbers, not a binary module"},
    {{"git-lfs.github.com"}, "this is a Git LFS pointer, not the module itself; run git lfs pull"},
    {{"#version", "gl_"}, "this is GLSL source, not SPIR-V; compile it with glslangValidator -V or glslc"},
    {{"SV_", "numthreads", "cbuffer"},
     "this is HLSL or Slang source, not SPIR-V; compile it with dxc -spirv"},
    {{"@vertex", "@fragment", "@compute"}, "this is WGSL source, not SPIR-V; compile it with naga or tint"},
    {{"void main"}, "this is shader source such as GLSL, not SPIR-V; compile it first"},
    {{""}, "this is a text file, not binary SPIR-V"},
};

static const char *recognize(const struct kind *kinds, size_t count, const char *bytes, size_t size,
                             bool at_start) {
    for (const struct kind *kind = kinds; kind < kinds + count; kind++) {
        for (const char *const *mark = kind->marks; *mark; mark++) {
            size_t length = strlen(*mark);
            if (memmem(bytes, at_start && length < size ? length : size, *mark, length))
                return kind->description;
        }
    }
    return NULL;
}

static bool is_text(const unsigned char *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        if (bytes[i] < '\t' || (bytes[i] > '\r' && bytes[i] < '\033'))
            return false;
    return true;
}

const char *file_kind_mistaken(const void *bytes, size_t size) {
    if (size == 0)
        return "the file is empty";
    size = size < SAMPLE_SIZE ? size : SAMPLE_SIZE;
    if (is_text(bytes, size))
        return recognize(text_kinds, COUNT_OF(text_kinds), bytes, size, false);
    return recognize(binary_kinds, COUNT_OF(binary_kinds), bytes, size, true);
}
