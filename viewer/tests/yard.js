// A small scene: a floor of points with a step in it, a wall at y = 0, and a crate whose name is markup.

export const CRATE = `<img src=x onerror=alert(1)> 'é'.obj`;

const floor = Array.from({ length: 160 * 160 }, (_, i) => {
  const [x, y] = [(i % 160) / 8 - 10, -Math.floor(i / 160) / 8];
  return `${x} ${y} ${y > -4 ? 0.5 : 0} 60 ${120 + (i % 7) * 10} 60`;
});

export const YARD = {
  "floor.xyz": `x y z red green blue\n${floor.join("\n")}\n`,
  "wall.obj": "v -8 0 0\nv 8 0 0\nv 8 0 6\nv -8 0 6\nf 1 2 3 4\n",
  [CRATE]: "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nv 0 0 2\nf 1 2 5\nf 2 3 5\nf 3 4 5\nf 4 1 5\n",
  "yard.yaml": `up: z
objects:
  - file: floor.xyz
  - {file: wall.obj, up: z, label: 4}
  - {file: "${CRATE}", up: z, position: [5, -2, 0.5]}
camera: {eye: [0, -10, 2], target: [0, 0, 2], fov: 90}
`,
};

/** Where a point of the wall is in the first picture, which is 800 x 600 beside the panel. */
export const onWall = (x, z) => [400 + 40 * x, 300 - 40 * (z - 2)];
