/** Loaded into Cordon's process, to time an edit as a peer does it that never flushes. */

const fs = require("node:fs");

fs.fsyncSync = () => undefined;
fs.fdatasyncSync = () => undefined;
