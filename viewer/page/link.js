// The connection to the server, which mends itself.

import { unpack } from "./protocol.js";

/** @import { Frame, Greeting, Requests, Scene } from "./protocol.js" */

/**
 * @typedef {object} Listener
 * @property {(greeting: Greeting) => void} greeted At the start of each connection.
 * @property {(scene: Scene) => void} described
 * @property {(frame: Frame, data: Uint8Array<ArrayBuffer>) => void} drawn
 * @property {(waiting: boolean) => void} waiting Whether any answer is still to come.
 * @property {(text: string) => void} failed There is no picture, or no connection.
 */

const HEARTBEAT_MS = 10_000;
const LOST = "The connection to scanlight is lost. Trying again…";

export class Link {
  /** @type {WebSocket | undefined} */
  #socket;
  /** @type {Map<number, { resolve: (reply: object) => void, reject: (error: Error) => void }>} */
  #asked = new Map();
  #address = new URL(`socket${location.search}`, location.href);
  #listener;
  #lastId = 0;
  #retryMs = 0;
  #heard = true;

  /** @param {Listener} listener */
  constructor(listener) {
    this.#listener = listener;
    this.#connect();
    // A line that goes dead does not close its socket.
    setInterval(() => {
      if (this.#heard) this.send({ type: "ping" });
      else this.#drop();
      this.#heard = !this.#socket;
    }, HEARTBEAT_MS);
  }

  /**
   * @param {object} message
   * @returns {boolean} False if there is no connection.
   */
  send(message) {
    if (this.#socket?.readyState !== WebSocket.OPEN) return false;
    this.#socket.send(JSON.stringify(message));
    return true;
  }

  /**
   * @template {keyof Requests} Type
   * @param {Type} type
   * @param {Requests[Type][0]} body
   * @returns {Promise<Requests[Type][1] & { data: Uint8Array<ArrayBuffer> }>}
   */
  ask(type, body) {
    return new Promise((resolve, reject) => {
      const id = ++this.#lastId;
      if (!this.send({ ...body, type, id })) throw new Error("There is no connection to scanlight.");
      this.#listener.waiting(true);
      this.#asked.set(id, { resolve: /** @type {(reply: object) => void} */ (resolve), reject });
    });
  }

  #connect() {
    const socket = new WebSocket(this.#address.href.replace(/^http/, "ws"));
    socket.binaryType = "arraybuffer";
    socket.onmessage = (event) => this.#receive(event.data);
    socket.onclose = () => this.#drop();
    this.#socket = socket;
    this.#heard = true;
  }

  /** @param {ArrayBuffer} buffer */
  #receive(buffer) {
    const { message, data } = unpack(buffer);
    this.#heard = true;
    this.#retryMs = 0;
    if (message.type === "greeting") this.#listener.greeted(message);
    else if (message.type === "scene") this.#listener.described(message);
    else if (message.type === "frame") this.#listener.drawn(message, data);
    else if (message.type !== "pong") {
      const asker = this.#asked.get(message.id);
      this.#asked.delete(message.id);
      this.#listener.waiting(this.#asked.size > 0);
      if (message.type === "reply") asker?.resolve({ ...message, data });
      else if (asker) asker.reject(new Error(message.text));
      else this.#listener.failed(message.text);
    }
  }

  async #drop() {
    const socket = this.#socket;
    if (!socket) return;
    this.#socket = undefined;
    socket.onmessage = socket.onclose = null;
    socket.close();
    for (const asker of this.#asked.values())
      asker.reject(new Error("The connection was lost before the answer came."));
    this.#asked.clear();
    this.#listener.waiting(false);
    // A browser does not say why a WebSocket was refused, but a plain request is told.
    const answer = await fetch(this.#address, { signal: AbortSignal.timeout(2000) }).catch(() => undefined);
    const refused = answer?.status === 403 || answer?.status === 503;
    this.#listener.failed(refused ? await answer.text().catch(() => LOST) : LOST);
    if (answer?.status === 403) return;
    this.#retryMs = Math.min(2 * this.#retryMs + 200, 3000);
    setTimeout(() => this.#connect(), this.#retryMs);
  }
}
