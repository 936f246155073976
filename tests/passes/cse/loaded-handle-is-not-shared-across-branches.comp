// A tensor layout can neither pass through a phi, which the return would need, nor be loaded again.
// NEEDS: new tools
// TARGET: vulkan1.3
// MUST: n("OpFunctionCall") == 0
// UNCOMPARED: the interpreter has no tensor layouts
#version 460
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_NV_cooperative_matrix2 : require
layout(local_size_x = 32) in;
layout(set = 0, binding = 0) buffer Data { uint count; float data[]; };
tensorLayoutNV<2> shape;
coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator> tile;
void store() {
    do {
        for (uint i = 0; i < count; i++)
            if (data[i] == 0.0)
                return;
        shape = setTensorLayoutDimensionNV(shape, count, 16);
        for (uint i = 0; i < count; i++)
            data[i] += 1.0;
        if (count > 3) {
            if (count > 7)
                break;
            data[1] = 2.0;
        }
        data[0] = 1.0;
    } while (false);
    coopMatStoreTensorNV(tile, data, 0, shape);
}
void main() {
    shape = createTensorLayoutNV(2);
    tile = coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator>(1.0);
    coopMatStoreTensorNV(tile, data, 0, shape);
    store();
    data[5] = 1.0;
}
