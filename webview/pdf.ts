/**
 * The entry of the script that draws PDFs. A file is parsed in a worker, so a hostile one cannot
 * freeze the panel.
 */

import { getDocument, GlobalWorkerOptions } from "pdfjs-dist/legacy/build/pdf.mjs";

/** The worker's source, put in by the build: a webview can only start a worker from a blob. */
declare const PDF_WORKER: string;
/** A page is drawn this many pixels wide, or narrower if it would be over twice as high. */
const WIDTH = 900;

const source = URL.createObjectURL(new Blob([PDF_WORKER], { type: "text/javascript" }));

/** Draws one page on the canvas, and gives the number of pages. */
async function drawPdfPage(
  base64: string,
  number: number,
  canvas: HTMLCanvasElement,
): Promise<number> {
  const worker = new Worker(source);
  GlobalWorkerOptions.workerPort = worker;
  try {
    const data = Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0));
    const pdf = await getDocument({ data, useWasm: false }).promise;
    const page = await pdf.getPage(number);
    const { width, height } = page.getViewport({ scale: 1 });
    const viewport = page.getViewport({ scale: WIDTH / Math.max(width, height / 2) });
    canvas.width = viewport.width;
    canvas.height = viewport.height;
    await page.render({ canvas, viewport }).promise;
    return pdf.numPages;
  } finally {
    worker.terminate();
  }
}

export type DrawPage = typeof drawPdfPage;
Object.assign(globalThis, { drawPdfPage });
