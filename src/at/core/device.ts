import { INSPECT } from './constants.js';
import { check } from './errors.js';

const DEVICE_TYPES =
  'cpu, cuda, ipu, xpu, mkldnn, opengl, opencl, ideep, hip, ve, fpga, maia, xla, lazy, vulkan, mps, meta, hpu, mtia, privateuseone';

/** A device name. It is accepted wherever PyTorch takes one and moves nothing: tfjs decides where work runs. */
export class Device {
  constructor(
    readonly type: string,
    readonly index: number | null = null,
  ) {}

  toString(): string {
    return this.index === null ? this.type : `${this.type}:${this.index}`;
  }

  /** @internal */
  [INSPECT](): string {
    return `device(type='${this.type}'${this.index === null ? '' : `, index=${this.index}`})`;
  }
}

export type DeviceLike = Device | string | number;

export const CPU: Device = new Device('cpu');

/** The one device that differs: its tensors have no data. */
export const META: Device = new Device('meta');

/** Parses a device name such as `'cuda:0'`. */
export function device(name: DeviceLike, index?: number): Device {
  if (name instanceof Device) return name;
  if (typeof name === 'number') return new Device('cuda', name);
  const [, type, digits] = /^([a-zA-Z_]+)(?::(0|[1-9]\d*))?$/.exec(name) ?? [];
  check(type, () => `Invalid device string: '${name}'`);
  check(
    DEVICE_TYPES.split(', ').includes(type),
    () => `Expected one of ${DEVICE_TYPES} device type at start of device string: ${type}`,
  );
  const position = digits === undefined ? index : Number(digits);
  return (position === undefined && [CPU, META].find((known) => known.type === type)) || new Device(type, position);
}
