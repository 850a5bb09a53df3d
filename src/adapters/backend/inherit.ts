/** Keeps a backend's kernels in step with those of `cpu`, which programs and libraries add to at any time. */
import { type KernelConfig, env, getKernelsForBackend } from '@tensorflow/tfjs-core';

type Registry = Map<string, KernelConfig>;

/**
 * Gives the backend every kernel that `cpu` has or will get, unless one was registered for the backend itself.
 * Those that `cpu` has now pass through `improve`. A later one is taken as it is, since its author wants it to run.
 */
export function inheritCpuKernels(backendName: string, improve: (stock: KernelConfig) => KernelConfig): void {
  // tfjs tells nobody of a registration, so its table is watched.
  const registry: Registry = env().global['_tfGlobals'].get('kernelRegistry');
  const [set, remove] = [registry.set.bind(registry), registry.delete.bind(registry)];
  const inherited = new WeakSet<KernelConfig>();

  const follow = (kernelName: string, config?: KernelConfig): void => {
    const key = `${backendName}_${kernelName}`;
    const present = registry.get(key);
    if (present && !inherited.has(present)) return;
    if (config === undefined) return void remove(key);
    const copy = { ...config, backendName };
    inherited.add(copy);
    set(key, copy);
  };

  for (const stock of getKernelsForBackend('cpu')) follow(stock.kernelName, improve(stock));
  registry.set = (key, config) => {
    if (config.backendName === 'cpu') follow(config.kernelName, config);
    return set(key, config);
  };
  registry.delete = (key) => {
    const config = registry.get(key);
    if (config?.backendName === 'cpu') follow(config.kernelName);
    return remove(key);
  };
}
