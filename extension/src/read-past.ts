/** Reads a body of unknown length within a bounded amount of memory. */

/** Stops as soon as it has more than `mostBytes`, which tells the caller that the body is too long. */
export async function readPast(
  body: AsyncIterable<Uint8Array> | [],
  mostBytes: number,
): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of body) {
    chunks.push(chunk);
    length += chunk.length;
    if (length > mostBytes) break;
  }
  return Buffer.concat(chunks);
}
