// MUST: debug() == debug("OpString .*got %u") == 1 and n("OpExtension") == 1
// PASSES: strip-debug
// PASSES: default,strip-debug
// UNCOMPARED: it writes nothing that the interpreter can see
#version 450
#extension GL_EXT_debug_printf : require
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() { debugPrintfEXT("got %u", data[0]); }
