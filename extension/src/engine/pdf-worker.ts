/** The entry of the thread that gets the text out of one PDF. */

import "./pdf-globals.js";
// This makes the library parse on the thread that it is on.
import "pdfjs-dist/legacy/build/pdf.worker.mjs";
import { readFile } from "node:fs/promises";
import { basename } from "node:path";
import { parentPort, workerData } from "node:worker_threads";
import { getDocument, type PDFPageProxy } from "pdfjs-dist/legacy/build/pdf.mjs";
import type { PdfAnswer, ReadPdf } from "../generated/protocol.js";

interface Field {
  fieldName?: string;
  fieldValue?: string | string[] | null;
}

/** Chinese, Japanese and Korean text often names a standard table in place of its own. */
class CharacterMaps {
  async fetch({ filename }: { filename: string }): Promise<Uint8Array> {
    const name = encodeURIComponent(basename(filename));
    return new Uint8Array(await readFile(new URL(`cmaps/${name}`, import.meta.url)));
  }
}

async function read({ bytes, first_page, last_page, most_chars }: ReadPdf): Promise<PdfAnswer> {
  const pdf = await getDocument({
    data: bytes,
    BinaryDataFactory: CharacterMaps,
    cMapPacked: true,
    useWorkerFetch: false,
    useWasm: false,
    disableFontFace: true,
  }).promise;
  const texts: string[] = [];
  let length = 0;
  for (let number = first_page; number <= Math.min(last_page, pdf.numPages); number++) {
    const text = await textOf(await pdf.getPage(number));
    texts.push(text);
    length += text.length + `[Page ${number}]`.length;
    if (length > most_chars) break;
  }
  return { pages: { total: pdf.numPages, texts } };
}

async function textOf(page: PDFPageProxy): Promise<string> {
  const { items } = await page.getTextContent();
  let text = "";
  for (const item of items) {
    if ("str" in item) text += item.hasEOL ? `${item.str}\n` : item.str;
  }
  const annotations = (await page.getAnnotations()) as Field[];
  return [text, ...annotations.flatMap(filledIn)].join("\n").toWellFormed();
}

/** What has been typed into a form is no part of its page's own text. */
function filledIn({ fieldName, fieldValue }: Field): string[] {
  const value = [fieldValue ?? []].flat().join(", ");
  return fieldName && value ? [`[Form field] ${fieldName}: ${value}`] : [];
}

function failure(error: unknown): PdfAnswer {
  const isLocked = error instanceof Error && error.name === "PasswordException";
  return isLocked ? "needs_password" : "damaged";
}

void read(workerData as ReadPdf)
  .catch(failure)
  .then((answer) => parentPort?.postMessage(answer));
