import { SuiError } from "../../core/errors.ts";
import { statOf } from "../../core/util/files.ts";
import { fitImage, type Image, MAX_IMAGE_BYTES, MAX_IMAGES } from "../../core/workspace/image.ts";
import { readBytes } from "../../core/workspace/text.ts";
import type { App } from "../app.ts";

/** A path as it is typed, or as a terminal writes a dropped file: quoted, or with escaped spaces. */
const WORD = /(?<=^|[\s(@])(?:"([^"\n]{1,999})"|'([^'\n]{1,999})'|((?:\\ |[^\s"'(@])(?:\\ |[^\s"']){0,999}))/g;
const IMAGE = /^(?:file:\/\/)?(.+\.(?:png|jpe?g|webp|gif))[).,;:!?]*$/i;
/** Past this, the text is a pasted log, whose file names are not attachments. */
const MAX_SCANNED = 20_000;

/** The image files that a message names. */
export async function imagesIn(text: string, app: App): Promise<Image[]> {
  const { workspace, profile } = app.session.agent;
  const paths = new Set<string>();
  for (const [, double, single, bare] of text.slice(0, MAX_SCANNED).matchAll(WORD)) {
    const name = IMAGE.exec(double ?? single ?? bare?.replace(/\\(.)/g, "$1") ?? "")?.[1];
    const path = name && !name.includes("\0") && workspace.locate(name).path;
    if (path && statOf(path)?.isFile()) paths.add(path);
  }
  if (paths.size && !profile.image_input) {
    app.notice(
      `${profile.model} is not known to take images, so it gets only the path. If it does, set image_input = true in its profile.`,
      "warning",
    );
    return [];
  }
  if (paths.size > MAX_IMAGES) throw new SuiError(`A message can name ${MAX_IMAGES} images at most.`);
  return Promise.all([...paths].map((path) => fitImage(readBytes(path, MAX_IMAGE_BYTES), path)));
}
