// node spheres.mjs NODE_MODULES FRAMES: renders lit spheres with three.js on WebGPU, and prints their checksum.
import { createHash } from "node:crypto";
import { pathToFileURL } from "node:url";

const load = (path) => import(pathToFileURL(`${process.argv[2]}/${path}`));
const SIZE = 128;

// three.js expects a browser's globals.
const dawn = await load("webgpu/index.js");
Object.assign(globalThis, dawn.globals, { self: globalThis, requestAnimationFrame() {}, cancelAnimationFrame() {} });
Object.defineProperty(globalThis, "navigator", { value: { gpu: dawn.create(["backend=vulkan"]) } });
const canvas = { width: SIZE, height: SIZE, style: {}, getContext: () => ({ configure() {} }) };

const THREE = await load("three/build/three.webgpu.js");
const renderer = new THREE.WebGPURenderer({ canvas });
await renderer.init();

const scene = new THREE.Scene();
const lamp = new THREE.PointLight(0xffeedd, 60);
lamp.position.set(2, 3, 4);
scene.add(lamp, new THREE.HemisphereLight(0x8899ff, 0x221100));
[{ clearcoat: 1 }, { sheen: 1, sheenColor: 0xff00ff }, { iridescence: 1, metalness: 0.8 }].forEach((finish, i) => {
  const material = new THREE.MeshPhysicalMaterial({ color: 0xcc6633, roughness: 0.35, ...finish });
  const sphere = new THREE.Mesh(new THREE.SphereGeometry(0.6, 24, 12), material);
  sphere.position.x = 1.3 * (i - 1);
  scene.add(sphere);
});
const camera = new THREE.PerspectiveCamera(50, 1, 0.1, 20);
camera.position.z = 5;

const target = new THREE.RenderTarget(SIZE, SIZE);
renderer.setRenderTarget(target);
let pixels;
for (let frame = 0; frame < Number(process.argv[3]); frame++) {
  camera.position.x = frame / 100;
  renderer.render(scene, camera);
  pixels = await renderer.readRenderTargetPixelsAsync(target, 0, 0, SIZE, SIZE);
}
if (new Set(pixels).size < 32) throw new Error("nothing was drawn");
console.log("checksum", createHash("sha256").update(pixels).digest("hex"));
process.exit(0);
