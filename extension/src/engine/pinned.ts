/** A look-up that gives the addresses that the core has checked. A second could give others. */

import { isIP, type LookupFunction } from "node:net";

export function pinned(addresses: string[]): LookupFunction {
  const all = addresses.map((address) => ({ address, family: isIP(address) }));
  return (_name, options, give) => {
    if (options.all) give(null, all);
    else give(null, all[0]?.address ?? "", all[0]?.family);
  };
}
