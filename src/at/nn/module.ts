/* oxlint-disable no-unsafe-declaration-merging -- Only an interface can give a class a call signature. */
import { no_grad } from '../autograd/grad-mode.js';
import { type RemovableHandle } from '../autograd/node.js';
import {
  DType,
  INSPECT,
  NotImplementedError,
  Tensor,
  bfloat16,
  checkType,
  checkValue,
  float16,
  float32,
  float64,
  isFloatingOrComplex,
  keepNames,
  settle,
} from '../core/index.js';
import { hold } from '../memory/index.js';
import { type Values, signature } from '../dispatch/python-signature.js';
import { typeName } from '../dispatch/signature.js';
import { CALL, Callable } from './callable.js';
import { addHook, callWithHooks } from './hooks.js';
import {
  type Named,
  REGISTRY,
  Registry,
  addChildren,
  addFields,
  attribute,
  checkName,
  descendants,
  fieldsOf,
  gather,
  isModule,
  itemsOf,
  locate,
  ownBuffers,
  ownChildren,
  ownParameters,
  ownState,
  withoutDuplicates,
} from './members.js';
import { Parameter } from './parameter.js';
import { formatBlock } from './repr.js';
import { type IncompatibleKeys, type StateDict, loadState } from './state.js';

/** Any module from one tensor to one tensor: the type for a field that may hold, say, a norm or an `Identity`. */
export interface Layer extends Module {
  forward(input: Tensor): Tensor;
}

const bindPersistent = signature('register_buffer', 'bool persistent=True');
const bindRecurse = signature('parameters', 'bool recurse=True');
const bindMembers = signature('named_parameters', 'str prefix="", bool recurse=True, bool remove_duplicate=True');
const bindModules = signature('named_modules', '*, str prefix="", bool remove_duplicate=True');
const bindTrain = signature('train', 'Any<boolean> mode=True');
const bindRequiresGrad = signature('requires_grad_', 'bool requires_grad=True');
const bindZeroGrad = signature('Module.zero_grad', 'bool set_to_none=True');
const bindState = signature('state_dict', '*, str prefix="", bool keep_vars=False');
const bindLoad = signature('load_state_dict', 'bool strict=True, bool assign=False');
const bindPreHook = signature('register_forward_pre_hook', '*, bool prepend=False');
const bindHook = signature('register_forward_hook', '*, bool prepend=False, bool always_call=False');
const bindTo = signature(
  'Module.to',
  `Device|ScalarType|Tensor? device=None, ScalarType? dtype=None, bool non_blocking=False, *,
   MemoryFormat? memory_format=None`,
);

export interface Module {
  /** Runs `forward` and the hooks. */
  (...args: Parameters<this['forward']>): ReturnType<this['forward']>;
}

/**
 * The base of every network. A subclass keeps its children, parameters and buffers in fields and defines `forward`;
 * an instance is called like a function.
 */
export class Module extends Callable {
  /** Whether dropout and batch statistics are on. `train` and `eval` set it. */
  training = true;
  /** @internal */
  readonly [REGISTRY] = new Registry();

  /** The computation. Call the module itself, so that its hooks run too. */
  forward(..._args: never[]): unknown {
    throw new NotImplementedError(`Module [${this._get_name()}] is missing the required "forward" function`);
  }

  /** @internal */
  override [CALL](args: unknown[]): unknown {
    const registry = this[REGISTRY];
    if (!registry.wasCalled) {
      // `forward` may replace a Buffer with a plain tensor, so the names are learnt first.
      ownBuffers(this);
      registry.wasCalled = true;
    }
    const isHooked = registry.preHooks.length > 0 || registry.hooks.length > 0;
    return isHooked ? callWithHooks(this, args) : this.forward(...(args as never[]));
  }

  /** Calls `hook(module, args)` before each call. An array or a tensor that it returns replaces the arguments. */
  register_forward_pre_hook<Self extends Module>(
    this: Self,
    hook: (module: Self, args: Parameters<Self['forward']>) => unknown,
    ...values: Values<'register_forward_pre_hook'>
  ): RemovableHandle {
    return addHook(this, 'preHooks', hook, bindPreHook(values));
  }

  /** Calls `hook(module, args, output)` after each call. A value that it returns replaces the output. */
  register_forward_hook<Self extends Module>(
    this: Self,
    hook: (
      module: Self,
      args: Parameters<Self['forward']>,
      output: ReturnType<Self['forward']>,
    ) => ReturnType<Self['forward']> | void,
    ...values: Values<'register_forward_hook'>
  ): RemovableHandle {
    return addHook(this, 'hooks', hook, bindHook(values));
  }

  /** Calls `hook(module, state_dict, prefix)` before this module is loaded, for instance to rename old keys. */
  register_load_state_dict_pre_hook(
    hook: (module: Module, state_dict: StateDict, prefix: string) => void,
  ): RemovableHandle {
    return addHook(this, 'loadHooks', hook, {});
  }

  /** Adds a child under a name that is computed. Assigning to a field does the same. */
  add_module(name: string, module: Module | null): void {
    addChildren(this, [[name, module]]);
  }

  /** Another name for `add_module`. */
  register_module(name: string, module: Module | null): void {
    this.add_module(name, module);
  }

  /** Adds a parameter under a name that is computed. Assigning to a field does the same. */
  register_parameter(name: string, param: Parameter | null): void {
    checkName(this, 'parameter', name, (held) => held instanceof Parameter);
    checkType(
      param === null || param instanceof Parameter,
      () => `cannot assign '${typeName(param)}' object to parameter '${name}' (torch.nn.Parameter or None required)`,
    );
    addFields(this, [[name, param]]);
  }

  /** Adds a tensor that is kept but not trained. Assigning an `nn.Buffer` to a field does the same. */
  register_buffer(name: string, tensor: Tensor | null, ...values: Values<'register_buffer'>): void {
    const { persistent } = bindPersistent(values);
    checkName(this, 'buffer', name, () => ownBuffers(this).some(([key]) => key === name));
    checkType(
      tensor === null || tensor instanceof Tensor,
      () => `cannot assign '${typeName(tensor)}' object to buffer '${name}' (torch Tensor or None required)`,
    );
    this[REGISTRY].buffers.set(name, persistent);
    if (tensor !== null) hold(tensor);
    addFields(this, [[name, tensor instanceof Parameter ? tensor.detach() : tensor]]);
  }

  /** The descendant with a dotted name. */
  get_submodule(target: string): Module {
    if (target === '') return this;
    return target.split('.').reduce<Module>((parent, name) => attribute(parent, name, isModule, 'an nn.Module'), this);
  }

  /** Replaces or adds the descendant with a dotted name. */
  set_submodule(target: string, module: Module): void {
    checkValue(target !== '', 'Cannot set the submodule without a target name!');
    const [parent, name] = locate(this, target);
    parent.add_module(name, module);
  }

  /** The parameter with a dotted name. */
  get_parameter(target: string): Parameter {
    return attribute(
      ...locate(this, target),
      (value): value is Parameter => value instanceof Parameter,
      'an nn.Parameter',
    );
  }

  /** The buffer with a dotted name. */
  get_buffer(target: string): Tensor {
    const [owner, name] = locate(this, target);
    const isBuffer = (value: unknown): value is Tensor => ownBuffers(owner).some(([, buffer]) => buffer === value);
    return attribute(owner, name, isBuffer, 'a buffer');
  }

  /** The direct children with their names, each once. */
  named_children(): Named<Module>[] {
    return withoutDuplicates(ownChildren(this));
  }

  /** The direct children, each once. */
  children(): Module[] {
    return itemsOf(this.named_children());
  }

  /** This module and all below it, with their dotted names. */
  named_modules(...values: Values<'named_modules'>): Named<Module>[] {
    const { prefix, remove_duplicate } = bindModules(values);
    return descendants(this, prefix, remove_duplicate);
  }

  /** This module and all below it, each once. */
  modules(): Module[] {
    return itemsOf(this.named_modules());
  }

  /** The parameters with their dotted names. A tied one appears once. */
  named_parameters(...values: Values<'named_parameters'>): Named<Parameter>[] {
    return gather(this, ownParameters, bindMembers(values));
  }

  /** The parameters, each once. */
  parameters(...values: Values<'parameters'>): Parameter[] {
    return itemsOf(this.named_parameters(bindRecurse(values)));
  }

  /** The buffers with their dotted names. */
  named_buffers(...values: Values<'named_parameters'>): Named<Tensor>[] {
    return gather(this, ownBuffers, bindMembers(values, 'named_buffers'));
  }

  /** The buffers, each once. */
  buffers(...values: Values<'parameters'>): Tensor[] {
    return itemsOf(this.named_buffers(bindRecurse(values, 'buffers')));
  }

  /** The parameters and persistent buffers by dotted name. They share the module's memory. */
  state_dict(...values: Values<'state_dict'>): StateDict {
    const { prefix, keep_vars } = bindState(values);
    const entries = gather(this, ownState, { prefix: '', recurse: true, remove_duplicate: false });
    return Object.fromEntries(entries.map(([key, tensor]) => [prefix + key, keep_vars ? tensor : tensor.detach()]));
  }

  /** Copies a state in. With `strict` its keys must be this module's. A load that fails changes nothing. */
  load_state_dict(
    state_dict: Readonly<Record<string, unknown>> | ReadonlyMap<string, unknown>,
    ...values: Values<'load_state_dict'>
  ): IncompatibleKeys {
    const { strict, assign } = bindLoad(values);
    return loadState(this, state_dict, strict, assign);
  }

  /** Sets `training` here and below. */
  train(...values: Values<'train'>): this {
    const { mode } = bindTrain(values);
    checkValue(typeof mode === 'boolean', 'training mode is expected to be boolean');
    this.training = mode;
    for (const child of this.children()) child.train(mode);
    return this;
  }

  /** `train(false)`. */
  eval(): this {
    return this.train(false);
  }

  /** Calls `fn` on every descendant, children first, and then on this module. */
  apply(fn: (module: Module) => unknown): this {
    checkType(typeof fn === 'function', () => `apply(): argument 'fn' must be a function, not ${typeName(fn)}`);
    for (const child of this.children()) child.apply(fn);
    fn(this);
    return this;
  }

  /** Freezes or unfreezes every parameter. */
  requires_grad_(...values: Values<'requires_grad_'>): this {
    const { requires_grad } = bindRequiresGrad(values);
    for (const parameter of this.parameters()) parameter.requires_grad_(requires_grad);
    return this;
  }

  /** Drops every parameter's gradient, or with `set_to_none: false` fills it with zeros. */
  zero_grad(...values: Values<'Module.zero_grad'>): void {
    const { set_to_none } = bindZeroGrad(values);
    for (const parameter of this.parameters()) {
      if (set_to_none) parameter.grad = null;
      else parameter.grad?.detach_().zero_();
    }
  }

  /** Converts the floating-point parameters and buffers in place. A device is accepted and moves nothing. */
  to(...values: Values<'Module.to'>): this {
    const { device: first, dtype: named, memory_format } = bindTo(values);
    const dtype = first instanceof Tensor ? first.dtype : first instanceof DType ? first : named;
    checkType(
      dtype === null || isFloatingOrComplex(dtype),
      `nn.Module.to only accepts floating point or complex dtypes, but got desired dtype=${dtype}`,
    );
    convertTensors(this, (tensor) => {
      const cast = dtype && isFloatingOrComplex(tensor.dtype) ? tensor.to(dtype) : tensor;
      return memory_format && [4, 5].includes(cast.ndim) ? cast.to({ memory_format }) : cast;
    });
    return this;
  }

  /** `to(at.float32)`. */
  float(): this {
    return this.to(float32);
  }

  /** `to(at.float64)`. */
  double(): this {
    return this.to(float64);
  }

  /** `to(at.float16)`. */
  half(): this {
    return this.to(float16);
  }

  /** `to(at.bfloat16)`. */
  bfloat16(): this {
    return this.to(bfloat16);
  }

  /** Moves nothing: tfjs decides where work runs. */
  cpu(): this {
    return this;
  }

  /** Moves nothing: tfjs decides where work runs. */
  cuda(device?: number): this {
    return this.to(device);
  }

  /** The name in the printed form. */
  _get_name(): string {
    return `${'parametrizations' in this ? 'Parametrized' : ''}${this.constructor.name}`;
  }

  /** The settings in the printed form. Override it to show your own. */
  extra_repr(): string {
    return '';
  }

  /** PyTorch's printed form. */
  override toString(): string {
    const extra = this.extra_repr();
    const children = ownChildren(this).map(([name, child]) => `(${name}): ${child}`);
    if (children.length === 0 && !extra.includes('\n')) return `${this._get_name()}(${extra})`;
    return formatBlock(this._get_name(), [...(extra ? extra.split('\n') : []), ...children]);
  }

  /** @internal */
  [INSPECT](): string {
    return this.toString();
  }
}

/** Parameters keep their identity, since optimizers hold them. */
function convertTensors(root: Module, convert: (tensor: Tensor) => Tensor): void {
  no_grad(() => {
    for (const parameter of root.parameters()) {
      parameter.data = convert(parameter);
      settle(parameter);
      if (parameter.grad) parameter.grad.data = convert(parameter.grad);
    }
    for (const module of root.modules()) {
      for (const [name, buffer] of ownBuffers(module)) fieldsOf(module)[name] = hold(convert(buffer), buffer);
    }
  });
}

keepNames({ Module });
