// Where the rows of the settings' tables go. A row that is not named here still gets its field, under "More".

/** @import { Slider } from "./fields.js" */

/** @type {Record<string, string[]>} */
export const SECTIONS = {
  Points: ["points", "colorize", "point_scale", "point_size", "hole_size"],
  Splats: ["splat_scale", "splat_opacity", "max_sh_degree", "mip_splatting", "kernel_size"],
  Light: ["lighting", "shadows", "sun", "time", "location", "sky", "overcast", "bounces"],
  Picture: ["background", "environment", "fog", "supersample", "up", "clock"],
  Budgets: ["pixel_error", "point_budget", "splat_budget", "min_size", "occlusion"],
};

/** @type {Record<string, Slider>} The useful range; any other value can be typed. */
export const SLIDERS = {
  point_scale: { min: 0.2, max: 5, unset: 1 },
  point_size: { min: 1, max: 16, step: 0.5 },
  hole_size: { min: 0, max: 8, step: 0.25 },
  splat_scale: { min: 0.05, max: 2, step: 0.05, unset: 1 },
  splat_opacity: { min: 0, max: 1, step: 0.02, unset: 1 },
  max_sh_degree: { min: 0, max: 3, step: 1, unset: 3 },
  kernel_size: { min: 0.01, max: 4, unset: 0.3 },
  sky: { min: 0, max: 3, step: 0.05 },
  overcast: { min: 0, max: 1, step: 0.02 },
  bounces: { min: 0, max: 4, step: 1 },
  fog: { min: 5, max: 20_000, unset: 20_000 },
  supersample: { min: 1, max: 4, step: 1 },
  pixel_error: { min: 0, max: 8, step: 0.25, unset: 1 },
  min_size: { min: 0, max: 32, step: 1 },
};
