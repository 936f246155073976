// MUST: n("OpFMul") - deco("OpFMul", "RelaxedPrecision") >= 1
// The same product is made in mediump first and highp second; CSE must not keep only the relaxed one.
#version 450
precision highp int;
precision highp float;
layout(location = 0) in vec2 p;
layout(location = 0) out mediump float rough;
layout(location = 1) out highp float exact;
void main() {
  highp float x = p.x, y = p.y;
  mediump float a = x, b = y;
  rough = a * b;
  exact = x * y;
}
