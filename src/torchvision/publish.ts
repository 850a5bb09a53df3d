import { checkImplemented, keepNames } from '../at/core/index.js';

/** Keeps the classes' names. Each then refuses the masks, boxes and labels that version 2 takes along with an image. */
export function publish(classes: Readonly<Record<string, { prototype: { forward(input: never): unknown } }>>): void {
  keepNames(classes);
  for (const { prototype } of Object.values(classes)) {
    const { forward } = prototype;
    prototype.forward = function (this: unknown, input: never, ...others: unknown[]): unknown {
      checkImplemented(others.length === 0, 'a transform takes one image in tfjs-aten. Keep labels and masks apart');
      return forward.call(this, input);
    };
  }
}
