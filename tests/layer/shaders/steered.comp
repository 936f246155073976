// A push constant and, unless this is compiled with PLAIN, a specialization constant steer a loop.
#version 460

#ifdef PLAIN
const uint scale = 3;
#else
layout(constant_id = 0) const uint scale = 3;
#endif

layout(push_constant) uniform Push {
    uint count;
};
layout(binding = 0) buffer Output {
    uint result;
};

void main() {
    for (uint i = 0; i < count; i++)
        result += scale / count;
}
