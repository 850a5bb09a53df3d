import {
  CPU,
  type Device,
  type DeviceLike,
  META,
  type Synchronous,
  device as parseDevice,
  runBlock,
} from '../core/index.js';
import { isMetaByDefault, setDefaultDevice, withDefaultDevice } from '../dispatch/meta.js';

export type device = Device;

/** Parses a device name such as `'cuda:0'`. */
export function device(name: DeviceLike, index?: number): Device;
/** Python's `with torch.device(name):`. Inside `body`, factories and layers use that device unless they are given one. */
export function device<Result>(name: DeviceLike, body: () => Synchronous<Result>): Result;
export function device(name: DeviceLike, second?: number | (() => unknown)): unknown {
  if (typeof second !== 'function') return parseDevice(name, second);
  return runBlock('device', second, (block) => withDefaultDevice(parseDevice(name), block));
}

/** The meta device where that is the default, and otherwise the CPU: tfjs decides where work runs. */
export const get_default_device = (): Device => (isMetaByDefault() ? META : CPU);

/** Sets the device of factories and layers that are given none. Only `meta` changes anything. */
export function set_default_device(name: DeviceLike | null): void {
  setDefaultDevice(name === null ? null : parseDevice(name));
}
