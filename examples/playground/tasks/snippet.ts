import * as library from 'tfjs-aten';
import { type Printed, captureConsole } from './console.js';
import { linked } from './link.js';
import { trackPendingWork } from './pending.js';

/** Runs `source` as a module, and ends when it has nothing left to do. */
export async function snippet(source: string, send: (printed: Printed) => void): Promise<void> {
  Object.assign(globalThis, { torch: library, at: library.at, nn: library.nn, F: library.nn.functional });
  const url = await linked(source);
  captureConsole(send);
  // Deep enough to reach the snippet's line from inside an op.
  Error.stackTraceLimit = 100;
  const untilIdle = trackPendingWork();
  try {
    await import(/* @vite-ignore */ url);
    await untilIdle();
  } finally {
    // The console takes whole lines, so Python's `print(x, end='')` may have left part of one.
    if (source.includes('tfjs-aten/python')) (await import('tfjs-aten/python/stdlib/sys')).stdout.flush();
  }
}
