/** Splits a stream of requests into lines. */

const NEWLINE = 0x0a;
const BLANK_LINE_BYTES = 1024;
const TAIL_BYTES = 256;

/** Blank lines are passed over. Unlike `readline`, this keeps only the start and the end of a line that is too long. */
export async function* lines(input: AsyncIterable<Buffer>, mostBytes: () => number): AsyncGenerator<Buffer> {
  let [parts, length, tail] = [[] as Buffer[], 0, Buffer.alloc(0)];
  const isBlank = (line: Buffer) => line.length < BLANK_LINE_BYTES && line.toString().trim() === "";
  for await (let chunk of input) {
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE)) {
      const line = Buffer.concat([...parts, tail, chunk.subarray(0, end)]);
      [parts, length, tail, chunk] = [[], 0, Buffer.alloc(0), chunk.subarray(end + 1)];
      if (!isBlank(line)) yield line;
    }
    if (chunk.length === 0) continue;
    if (length > mostBytes()) tail = Buffer.concat([tail, chunk]).subarray(-TAIL_BYTES);
    else parts.push(chunk);
    length += chunk.length;
  }
  const last = Buffer.concat([...parts, tail]);
  if (!isBlank(last)) yield last;
}
