/** Notebooks, PDFs and images, made at run time. */

import { crc32, deflateSync } from "node:zlib";

/** As Jupyter writes it. A cell is its source, or its fields. */
export function notebook(cells, indent = 1) {
  const stored = (cell, index) => {
    const { source, ...rest } = typeof cell === "string" ? { source: cell } : cell;
    const code = {
      cell_type: "code",
      execution_count: null,
      id: `c${index}`,
      metadata: {},
      outputs: [],
    };
    return { ...code, ...rest, source: source.match(/[^\n]*\n|[^\n]+/g) ?? [] };
  };
  const whole = { cells: cells.map(stored), metadata: {}, nbformat: 4, nbformat_minor: 5 };
  return `${JSON.stringify(whole, null, indent)}\n`;
}

/** A page is its lines of text, or the bytes of its content. Each is compressed, as real ones are. */
export function pdf(pages, trailer = "") {
  const kids = pages.map((_, index) => `${4 + 2 * index} 0 R`).join(" ");
  const objects = [
    "<</Type/Catalog/Pages 2 0 R>>",
    `<</Type/Pages/Kids[${kids}]/Count ${pages.length}>>`,
    "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
  ];
  for (const page of pages) {
    const drawn = (lines) =>
      `BT /F1 4 Tf 5 TL 20 780 Td ${lines.map((line) => `(${line}) '`).join(" ")} ET`;
    const stream = deflateSync(Buffer.isBuffer(page) ? page : drawn(page)).toString("latin1");
    objects.push(
      `<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F1 3 0 R>>>>/Contents ${objects.length + 2} 0 R>>`,
      `<</Length ${stream.length}/Filter/FlateDecode>>\nstream\n${stream}\nendstream`,
    );
  }
  let body = "%PDF-1.4\n";
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  objects.forEach((text, index) => {
    table += `${String(body.length).padStart(10, "0")} 00000 n \n`;
    body += `${index + 1} 0 obj\n${text}\nendobj\n`;
  });
  const end = `trailer\n<</Size ${objects.length + 1}/Root 1 0 R${trailer}>>\nstartxref\n${body.length}\n%%EOF\n`;
  return Buffer.from(body + table + end, "latin1");
}

/** A grey PNG. `pixel` gives the shade of each, and without it there are none. */
export function png(width, height, pixel) {
  const number = (value) => Buffer.from(new Uint32Array([value]).buffer).reverse();
  const chunk = (type, data) => {
    const typed = Buffer.concat([Buffer.from(type), data]);
    return Buffer.concat([number(data.length), typed, number(crc32(typed))]);
  };
  const rows = Buffer.alloc(pixel ? (width + 1) * height : 0);
  rows.forEach((_, at) => (rows[at] = at % (width + 1) === 0 ? 0 : pixel(at)));
  return Buffer.concat([
    Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
    chunk("IHDR", Buffer.concat([number(width), number(height), Buffer.from([8, 0, 0, 0, 0])])),
    chunk("IDAT", deflateSync(rows)),
    chunk("IEND", Buffer.alloc(0)),
  ]);
}
