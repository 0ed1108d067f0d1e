/** Facts from `package.json`, which the bundler fills in. */

declare const CORDON_VERSION: string;
declare const CORDON_OLDEST_NODE: string;

export const VERSION = CORDON_VERSION;
export const OLDEST_NODE = CORDON_OLDEST_NODE;
