/* oxlint-disable no-unsafe-declaration-merging -- Only an interface can give a class a call signature. */
import { no_grad } from '../autograd/grad-mode.js';
import {
  DType,
  type Dynamic,
  INSPECT,
  NotImplementedError,
  RuntimeError,
  Tensor,
  bfloat16,
  checkType,
  checkValue,
  float16,
  float32,
  float64,
  isFloatingOrComplex,
  isPlainObject,
  keepNames,
  settle,
  typeName,
} from '../core/index.js';
import { hold } from '../memory/index.js';
import { type Values, signature } from '../dispatch/python-signature.js';
import { inOrder } from '../dispatch/python-values.js';
import { empty_like } from '../generated/namespaces/torch.js';
import { CALL } from './callable.js';
import { Hookable } from './hookable.js';
import { callWithHooks, everyModule } from './hooks.js';
import {
  type Named,
  addChildren,
  checkName,
  classOf,
  descendants,
  gather,
  isTaken,
  itemsOf,
  locate,
  memberAt,
  ownBuffers,
  ownChildren,
  ownParameters,
  slotsOf,
  substitute,
  tableOf,
  withoutDuplicates,
} from './members.js';
import { Parameter } from './parameter.js';
import { REGISTRY, pythonType } from './registry.js';
import { formatBlock } from './repr.js';
import {
  type IncompatibleKeys,
  type LoadArguments,
  type StateDict,
  loadOwn,
  loadState,
  saveOwn,
  saveState,
} from './state.js';

/** Any module from one tensor to one tensor: the type for a field that may hold, say, a norm or an `Identity`. */
export interface Layer extends Module {
  forward(input: Tensor): Tensor;
}

/** A module whose class the compiler cannot know, such as one found by name. Any attribute of it may be read. */
export interface AnyModule extends Module {
  [attribute: string]: Dynamic;
}

const bindPersistent = signature('register_buffer', 'bool persistent=True');
const bindRecurse = signature('parameters', 'bool recurse=True');
const bindMembers = signature('named_parameters', 'str prefix="", bool recurse=True, bool remove_duplicate=True');
const bindModules = signature('named_modules', '*, str prefix="", bool remove_duplicate=True');
const bindTrain = signature('train', 'Any<boolean> mode=True');
const bindRequiresGrad = signature('requires_grad_', 'bool requires_grad=True');
const bindZeroGrad = signature('Module.zero_grad', 'bool set_to_none=True');
const bindState = signature(
  'state_dict',
  '*, Any<Record<string,Tensor>>? destination=None, str prefix="", bool keep_vars=False',
);
const bindLoad = signature('load_state_dict', 'bool strict=True, bool assign=False');
const LOAD_KEYWORD = /^(state_dict|strict|assign)$/;
const bindStrict = signature('set_submodule', 'bool strict=False');
const bindEmpty = signature('to_empty', '*, Device? device, bool recurse=True');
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
export class Module extends Hookable {
  /** Whether dropout and batch statistics are on. `train` and `eval` set it. */
  training = true;

  /** The computation. Call the module itself, so that its hooks run too. */
  forward(..._args: Dynamic[]): Dynamic {
    throw new NotImplementedError(`Module [${this._get_name()}] is missing the required "forward" function`);
  }

  /** @internal */
  override [CALL](args: unknown[]): unknown {
    return (this[REGISTRY].hooks ?? everyModule.hooks) ? callWithHooks(this, args) : this.forward(...args);
  }

  /** The direct children by name. Assigning and deleting change the module. */
  get _modules(): Record<string, AnyModule> {
    return tableOf(this, 'module');
  }

  /** The module's own parameters by name. Any tensor may be assigned here. */
  get _parameters(): Record<string, Tensor> {
    return tableOf(this, 'parameter');
  }

  /** The module's own buffers by name. */
  get _buffers(): Record<string, Tensor> {
    return tableOf(this, 'buffer');
  }

  /** Adds a child under a name that is computed. Assigning to a field does the same. */
  add_module(name: string, module: Module | null): void {
    addChildren(this, [inOrder('name module', name, module)]);
  }

  /** Another name for `add_module`. */
  register_module(name: string, module: Module | null): void {
    this.add_module(name, module);
  }

  /** Adds a parameter under a name that is computed. Assigning to a field does the same. */
  register_parameter(name: string, param: Parameter | null): void {
    [name, param] = inOrder('name param', name, param);
    checkName(this, 'parameter', name);
    checkType(
      param === null || param instanceof Parameter,
      () => `cannot assign '${pythonType(param)}' object to parameter '${name}' (torch.nn.Parameter or None required)`,
    );
    this[REGISTRY].store(name, 'parameter', param);
  }

  /** Adds a tensor that is kept but not trained. Assigning an `nn.Buffer` to a field does the same. */
  register_buffer(name: string, tensor: Tensor | null, ...values: Values<'register_buffer'>): void {
    [name, tensor, ...values] = inOrder('name tensor', name, tensor, ...values);
    const { persistent } = bindPersistent(values);
    checkName(this, 'buffer', name);
    checkType(
      tensor === null || tensor instanceof Tensor,
      () => `cannot assign '${typeName(tensor)}' object to buffer '${name}' (torch Tensor or None required)`,
    );
    this[REGISTRY].transient[persistent ? 'delete' : 'add'](name);
    this[REGISTRY].store(name, 'buffer', tensor && hold(tensor));
  }

  /** The descendant with a dotted name. */
  get_submodule(target: string): AnyModule {
    const names = target === '' ? [] : target.split('.');
    return names.reduce<Module>((parent, name) => memberAt(parent, name, 'module', 'an nn.Module'), this) as AnyModule;
  }

  /** Replaces the descendant with a dotted name, or unless `strict` adds it. */
  set_submodule(target: string, module: Module, ...values: Values<'set_submodule'>): void {
    checkValue(target !== '', 'Cannot set the submodule without a target name!');
    const [parent, name] = locate(this, target);
    if (bindStrict(values).strict || isTaken(parent, name)) parent.get_submodule(name);
    parent.add_module(name, module);
  }

  /** The parameter with a dotted name. */
  get_parameter(target: string): Parameter {
    return memberAt(...locate(this, target), 'parameter', 'an nn.Parameter');
  }

  /** The buffer with a dotted name. */
  get_buffer(target: string): Tensor {
    return memberAt(...locate(this, target), 'buffer', 'a buffer');
  }

  /** The direct children with their names, each once. */
  named_children(): Named<AnyModule>[] {
    return withoutDuplicates(ownChildren(this));
  }

  /** The direct children, each once. */
  children(): AnyModule[] {
    return itemsOf(this.named_children());
  }

  /** This module and all below it, with their dotted names. */
  named_modules(...values: Values<'named_modules'>): Named<AnyModule>[] {
    const { prefix, remove_duplicate } = bindModules(values);
    return descendants(this, prefix, remove_duplicate);
  }

  /** This module and all below it, each once. */
  modules(): AnyModule[] {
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
    const { destination, prefix, keep_vars } = bindState(values);
    if (!(destination instanceof Map)) return saveState(this, destination ?? {}, prefix, keep_vars);
    for (const entry of Object.entries(saveState(this, {}, prefix, keep_vars))) destination.set(...entry);
    return destination;
  }

  /** Writes this module's own part of a `state_dict`. A subclass may override it. */
  _save_to_state_dict(destination: StateDict, prefix: string, keep_vars: boolean): void {
    saveOwn(this, destination, prefix, keep_vars);
  }

  /** Loads this module's own part of a `state_dict`. A subclass may override it, to read older checkpoints. */
  _load_from_state_dict(...args: LoadArguments): void {
    loadOwn(this, args);
  }

  /** Override this and `set_extra_state` to keep something else in the `state_dict`, under `_extra_state`. */
  get_extra_state(): Dynamic {
    throw new RuntimeError(`${this._get_name()} does not define get_extra_state()`);
  }

  /** Takes back what `get_extra_state` gave. */
  set_extra_state(_state: Dynamic): void {
    throw new RuntimeError(`${this._get_name()} does not define set_extra_state()`);
  }

  /** Copies a state in. With `strict` its keys must be this module's. A load that fails changes nothing. */
  load_state_dict(
    state_dict: Readonly<Record<string, unknown>> | ReadonlyMap<string, unknown>,
    ...values: Values<'load_state_dict'>
  ): IncompatibleKeys {
    // A whole checkpoint may have that key too, beside others.
    const isByKeyword = isPlainObject(state_dict) && Object.keys(state_dict).every((key) => LOAD_KEYWORD.test(key));
    if (isByKeyword) [state_dict, ...values] = inOrder('state_dict', state_dict, ...values);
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
  apply(fn: (module: AnyModule) => unknown): this {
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

  /** Replaces each parameter, gradient and buffer by `fn` of it. Parameters keep their identity, since optimizers hold them. */
  _apply(fn: (tensor: Tensor) => Tensor, recurse = true): this {
    if (recurse) for (const child of this.children()) child._apply(fn);
    no_grad(() => convertOwn(this, fn));
    return this;
  }

  /** Converts the floating-point parameters and buffers in place. Of the devices, only `meta` changes anything. */
  to(...values: Values<'Module.to'>): this {
    const { device: first, dtype: named, memory_format } = bindTo(values);
    const dtype = first instanceof Tensor ? first.dtype : first instanceof DType ? first : named;
    const device = first instanceof Tensor ? first.device : first instanceof DType ? null : first;
    checkType(
      dtype === null || isFloatingOrComplex(dtype),
      `nn.Module.to only accepts floating point or complex dtypes, but got desired dtype=${dtype}`,
    );
    return this._apply((tensor) =>
      tensor.to({
        device,
        dtype: isFloatingOrComplex(tensor.dtype) ? dtype : null,
        memory_format: memory_format && [4, 5].includes(tensor.ndim) ? memory_format : null,
      }),
    );
  }

  /** Gives every parameter and buffer new memory, without copying. It is how a module leaves the `meta` device. */
  to_empty(...values: Values<'to_empty'>): this {
    const { device, recurse } = bindEmpty(values);
    return this._apply((tensor) => empty_like(tensor, { device }), recurse);
  }

  /** Converts all parameters and buffers, the integer ones too. */
  type(dst_type: DType | string): this {
    return this._apply((tensor) => tensor.type(dst_type));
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

  /** Does nothing: there are no other processes to share with. */
  share_memory(): this {
    return this;
  }

  /** Does nothing: code runs as it is written. */
  compile(_options?: object): void {}

  /** The name in the printed form. */
  _get_name(): string {
    return `${'parametrizations' in this ? 'Parametrized' : ''}${classOf(this).name}`;
  }

  /** The settings in the printed form. Override it to show your own. */
  extra_repr(): string {
    return '';
  }

  /** PyTorch's printed form. */
  override toString(): string {
    const extra = this.extra_repr();
    const children = slotsOf(this, 'module').map(([name, child]) => `(${name}): ${child ?? 'None'}`);
    if (children.length === 0 && !extra.includes('\n')) return `${this._get_name()}(${extra})`;
    return formatBlock(this._get_name(), [...(extra ? extra.split('\n') : []), ...children]);
  }

  /** @internal */
  [Symbol.toPrimitive](): string {
    return classOf(this).prototype.toString.call(this);
  }

  /** @internal */
  [INSPECT](): string {
    return `${this}`;
  }
}

function convertOwn(module: Module, convert: (tensor: Tensor) => Tensor): void {
  for (const [name, parameter] of ownParameters(module)) {
    const [data, { grad }] = [convert(parameter), parameter];
    // As in PyTorch, a parameter that enters or leaves the meta device is a new one.
    if (data.is_meta !== parameter.is_meta) substitute(module, name, new Parameter(data, parameter.requires_grad));
    else {
      // A storage is its tensors' version counter too, and as that it would outlive its use.
      if (data.storage !== parameter.storage) parameter.counter = { version: parameter._version };
      parameter.data = data;
      settle(parameter);
      if (grad) grad.data = convert(grad);
    }
  }
  for (const [name, buffer] of ownBuffers(module)) substitute(module, name, hold(convert(buffer), buffer));
}

keepNames({ Module });
