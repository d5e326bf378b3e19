// The messages of src/server/. The page sends JSON; the server sends JSON and then any data, as one binary message.

/** @import { Vector } from "./vector.js" */

/** @typedef {"color" | "depth" | "normals" | "labels" | "levels" | "culled"} Mode */
/** @typedef {{ min: Vector, max: Vector }} Box */
/** @typedef {{ east: Vector, north: Vector, up: Vector }} Level */
/** @typedef {Record<string, string>} Values Settings that differ from the usual, as on the command line. */
/** @typedef {{ name: string, form: string, help: string, usual: string }} Row One setting of a table. */

/**
 * @typedef {object} View
 * @property {Vector} eye
 * @property {Vector} target
 * @property {[number, number]} size In pixels.
 * @property {number} fov Horizontal, in degrees.
 * @property {number} width In metres if the view is orthographic, and otherwise 0.
 * @property {number} near
 * @property {Mode} [mode]
 * @property {View} [subject] The view whose culling is shown.
 * @property {number} [clock] Seconds to add to the scene's.
 * @property {number} [eyeHeight] Of a walker, whose frames then have a drop.
 */

/**
 * @typedef {object} Greeting
 * @property {string} device
 * @property {number} fov
 * @property {Row[]} sceneTable
 * @property {Row[]} objectTable
 * @property {string[]} lidars
 * @property {string[]} notes
 */

/**
 * @typedef {object} SceneObject
 * @property {number} id
 * @property {string} name
 * @property {"points" | "splats" | "mesh"} kind
 * @property {number} count
 * @property {Box | null} bounds
 * @property {boolean} moves Whether it has a trajectory.
 * @property {Values} values
 */

/** @typedef {{ level: Level, bounds: Box | null, values: Values, objects: SceneObject[], objectCount: number }} Scene */

/**
 * Its data is a map of float32 depths and then a JPEG. The page answers each with "shown".
 * @typedef {object} Frame
 * @property {number} view The id of the view that it shows.
 * @property {boolean} finished At full quality, but for any pages that are pending.
 * @property {[number, number]} size
 * @property {[number, number]} mapSize
 * @property {number} ms
 * @property {{ points: number, splats: number, triangles: number }} drawn
 * @property {number} pixelError
 * @property {number} memory
 * @property {number} pending
 * @property {{ colors: Vector[], near: number, far: number }} [legend] Of depths.
 * @property {Record<string, { objects: number, pages: number, clusters: number }>} [culled] By what left them out.
 * @property {number} [returns] Of the lidar.
 * @property {number} [drop] From a walker's eye to the ground.
 */

/**
 * What the page may ask, and the reply. A screenshot and a scene file are the reply's data.
 * @typedef {object} Requests
 * @property {[{ object?: number, values: Values }, object]} edit
 * @property {[{ view: View }, { eye: Vector, forward: Vector, target: Vector | null, near: number }]} home
 * @property {[{ name?: string, position?: Vector }, object]} lidar
 * @property {[{ view: View, place: [number, number] }, { hit: { position: Vector, label: number } | null }]} pick
 * @property {[{ view: View }, object]} screenshot
 * @property {[{ view: View }, object]} sceneFile
 * @property {[{ view: View }, { command: string }]} command Empty if the view needs a scene file.
 */

/**
 * @typedef {({ type: "greeting" } & Greeting) | ({ type: "scene" } & Scene) | ({ type: "frame" } & Frame)
 *   | { type: "reply", id: number } | { type: "error", id: number, text: string } | { type: "pong" }} Message
 */

/**
 * @param {ArrayBuffer} buffer
 * @returns {{ message: Message, data: Uint8Array<ArrayBuffer> }}
 */
export function unpack(buffer) {
  const length = new DataView(buffer).getUint32(0, true);
  const message = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, length)));
  return { message, data: new Uint8Array(buffer, 4 + length) };
}
