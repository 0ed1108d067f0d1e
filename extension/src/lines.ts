/** Splits a stream of requests into lines. */

const NEWLINE = 0x0a;
/** A line of this length or more is never taken for a blank one, which spares decoding it. */
const BLANK_LINE_BYTES = 1024;
/** So much is kept of the end of a line that is too long, where a request's id may stand. */
const TAIL_BYTES = 256;

/**
 * Blank lines are passed over. Unlike `readline`, this keeps only the start and the end of a line
 * that is too long.
 */
export class Lines {
  private parts: Buffer[] = [];
  private length = 0;
  private tail: Buffer = Buffer.alloc(0);

  constructor(private readonly mostBytes: () => number) {}

  /** Yields the lines that this chunk ends. A call without a chunk marks the end of input. */
  *take(chunk: Buffer = Buffer.of(NEWLINE)): Generator<Buffer> {
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE)) {
      const line = this.finishLine(chunk.subarray(0, end));
      chunk = chunk.subarray(end + 1);
      const isBlank = line.length < BLANK_LINE_BYTES && line.toString().trim() === "";
      if (!isBlank) yield line;
    }
    if (chunk.length === 0) return;
    if (this.length > this.mostBytes())
      this.tail = Buffer.concat([this.tail, chunk]).subarray(-TAIL_BYTES);
    else this.parts.push(chunk);
    this.length += chunk.length;
  }

  /** Joins what is kept of a line to its last part, and starts the next line. */
  private finishLine(lastPart: Buffer): Buffer {
    const line = this.length > 0 ? Buffer.concat([...this.parts, this.tail, lastPart]) : lastPart;
    this.parts = [];
    this.length = 0;
    this.tail = this.tail.subarray(0, 0);
    return line;
  }
}
