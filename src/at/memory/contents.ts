import { Storage, Tensor } from '../core/index.js';

/** The tensors and bare storages in a value and in its fields, items and entries, at any depth, with the gradients. */
export function contentsOf(value: unknown): (Tensor | Storage)[] {
  const found = new Set([value]);
  for (const item of found) {
    if (item instanceof Tensor) found.add(item.history?.grad).add(item.parts);
    else if (Object(item) === item && !ArrayBuffer.isView(item) && !(item instanceof Storage)) {
      const children = item instanceof Map || item instanceof Set ? item.values() : Object.values(item as object);
      for (const child of children) if (Object(child) === child) found.add(child);
    }
  }
  return [...found].filter((item) => item instanceof Tensor || item instanceof Storage);
}

export const tensorsIn = (value: unknown): Tensor[] => contentsOf(value).filter((item) => item instanceof Tensor);
