/** What pdf.js looks for as it loads. Nothing is drawn here, so none of it has to work. */

Object.assign(globalThis, { DOMMatrix: Object });
// With this it would load a canvas package from any `node_modules` above, which may be a project's.
Object.assign(process, { getBuiltinModule: undefined });
