/** Preloaded, it stands in for Electron's `fs`: no `*.asar` is a file, unless `process.noAsar`. */

const fs = require("node:fs");

for (const name of ["openSync", "lstatSync", "statSync", "readdirSync", "accessSync"]) {
  const real = fs[name];
  fs[name] = (path, ...rest) => {
    if (!process.noAsar && /\.asar/i.test(path)) throw new Error(`Invalid package ${path}`);
    return real(path, ...rest);
  };
}
require("node:module").syncBuiltinESMExports();
