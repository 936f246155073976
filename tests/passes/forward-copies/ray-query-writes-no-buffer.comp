// MUST: n("OpVariable .* Function") == 0 and n("OpRayQueryProceed") == 1
// UNCOMPARED: the interpreter has no ray queries
#version 460
#extension GL_EXT_ray_query : require
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
layout(set = 0, binding = 1) uniform accelerationStructureEXT scene;
layout(set = 0, binding = 2) buffer Colours { uint colours[100]; };
void main() {
    uint copy[100] = colours;
    rayQueryEXT query;
    rayQueryInitializeEXT(query, scene, 0u, 255u, vec3(0.0), 0.0, vec3(1.0), 9.0);
    while (rayQueryProceedEXT(query))
        rayQueryConfirmIntersectionEXT(query);
    data[0] = copy[rayQueryGetIntersectionInstanceIdEXT(query, true)];
}
