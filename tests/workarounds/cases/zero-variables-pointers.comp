#version 460
// PASSES: zero-variables
// WARNS: zero-variables: variables that hold pointers have no zero
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_ray_query : require
layout(buffer_reference) buffer Node { uint value; };
layout(binding = 0) buffer Data { Node head; uint result; };
void main() {
    rayQueryEXT query;
    Node node = head;
    uint sum;
    result = sum + node.value + uint(rayQueryProceedEXT(query));
}
