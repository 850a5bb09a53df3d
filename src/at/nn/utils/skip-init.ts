import { META, check } from '../../core/index.js';
import { withDefaultDevice } from '../../dispatch/meta.js';
import { isKeywords } from '../../dispatch/signature.js';
import { Module } from '../module.js';

/** Makes a module whose parameters and buffers have memory but no values, and so draws no random numbers. */
export function skip_init<Args extends unknown[], Made extends Module>(
  module_cls: new (...args: Args) => Made,
  ...args: Args
): Made {
  check(module_cls.prototype instanceof Module, () => `Expected a Module; got ${module_cls.name}`);
  const last = args.at(-1);
  const wanted = isKeywords(last) ? last.device : null;
  const given = wanted ? ([...args.slice(0, -1), { ...(last as object), device: META }] as Args) : args;
  return withDefaultDevice(META, () => new module_cls(...given)).to_empty({ device: (wanted ?? 'cpu') as string });
}
