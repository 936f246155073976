#include "cli/support/file_kind.h"

#include "base/job.h"

#include <string.h>

#define COMPRESSED "this is a compressed file, not SPIR-V; unpack it first"
#define TEXT                                                                                                 \
    "this is text, not binary SPIR-V; compile GLSL with glslangValidator -V, HLSL with dxc -spirv, or "      \
    "assembly with spirv-as"

static const struct signature {
    const char *start, *description;
} signatures[] = {
    {"DXBC", "this is a Direct3D shader (DXBC or DXIL), not SPIR-V; compile the source with dxc -spirv"},
    {"\177ELF", "this is an ELF program or library, not SPIR-V"},
    {"\x1f\x8b", COMPRESSED},
    {"\x28\xb5\x2f\xfd", COMPRESSED},
    {"\xfd\x37zXZ", COMPRESSED},
    {"PK\x03\x04", COMPRESSED},
    {"version https://git-lfs", "this is a Git LFS pointer, not the module itself; run git lfs pull"},
    {"; SPIR-V", "this is SPIR-V assembly text, not a binary module; assemble it with spirv-as"},
    {"#version", "this is GLSL source, not SPIR-V; compile it with glslangValidator -V or glslc"},
    {"\xff\xfe", TEXT},
    {"\xfe\xff", TEXT},
};

/* A module fails this at its first byte, in either byte order. */
static bool is_text(const unsigned char *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        if (bytes[i] < '\t' || (bytes[i] > '\r' && bytes[i] < '\033'))
            return false;
    return true;
}

const char *file_kind_mistaken(const void *bytes, size_t size) {
    if (size == 0)
        return "the file is empty";
    for (const struct signature *known = signatures; known < signatures + COUNT_OF(signatures); known++)
        if (size >= strlen(known->start) && memcmp(bytes, known->start, strlen(known->start)) == 0)
            return known->description;
    return is_text(bytes, size) ? TEXT : NULL;
}
