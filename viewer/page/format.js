/** @type {(count: number) => string} */
export const formatCount = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;

/** @type {(bytes: number) => string} */
export const formatBytes = (bytes) => (bytes < 1e9 ? `${Math.ceil(bytes / 1e6)} MB` : `${(bytes / 1e9).toFixed(1)} GB`);

/** @type {(metres: number) => string} */
export const formatLength = (metres) =>
  metres > 0 && metres < 0.1 ? `${(metres * 1000).toFixed(1)} mm` : `${metres.toFixed(metres < 100 ? 3 : 2)} m`;

/** @type {(name: string) => string} A setting's, as a label. */
export const formatName = (name) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");

/** @type {(path: string) => string} */
export const fileName = (path) => path.split("/").filter(Boolean).at(-1) ?? path;
