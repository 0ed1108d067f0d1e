/** The images in a result that a model can be shown. */

import type { ReadResult, ToolResult } from "./generated/protocol.js";

const MODEL_IMAGES = ["image/png", "image/jpeg", "image/gif", "image/webp"];

/** `data` is base64. */
export function imagesIn(result: ToolResult): { data: string; mimeType: string }[] {
  const files: unknown[] = "files" in result && result.files ? result.files : [result];
  return (files as Partial<ReadResult>[]).flatMap(({ data, mime_type: mimeType = "" }) =>
    data !== undefined && MODEL_IMAGES.includes(mimeType) ? [{ data, mimeType }] : [],
  );
}
