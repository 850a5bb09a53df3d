import { withGradMode } from '../autograd/grad-mode.js';
import {
  type Dynamic,
  INSPECT,
  NotImplementedError,
  Tensor,
  checkType,
  checkValue,
  float32,
  isPlainObject,
  keepNames,
  scalarTensor,
  typeName,
  warn,
} from '../core/index.js';
import { hold, letGo } from '../memory/index.js';
import { signature } from '../dispatch/python-signature.js';
import { inOrder, plain } from '../dispatch/python-values.js';
import { pythonType } from '../nn/registry.js';
import { formatSetting } from '../nn/repr.js';
import { Hookable, runHooks } from './hookable.js';

type Dict = ReadonlyMap<string, unknown>;
type NamedTensor = readonly [string, Tensor];

/** A group as it is given: its parameters, and the options in which it differs from the optimizer's defaults. */
export type ParamGroupInput<Options> = Partial<Options> & {
  params: Tensor | Iterable<Tensor> | Iterable<NamedTensor>;
  [other: string]: unknown;
};

/** What to optimize: tensors, named tensors, or groups of either. */
export type Params<Options> = Iterable<Tensor> | Iterable<NamedTensor> | Iterable<ParamGroupInput<Options> | Dict>;

/** Parameters with their options, which may be changed between steps. */
export type ParamGroup<Options> = { -readonly [Name in keyof Options]: Options[Name] } & {
  params: Tensor[];
  param_names?: string[];
  [other: string]: Dynamic;
};

/** What an optimizer remembers of one parameter. */
export type ParamState = Record<string, Dynamic>;

/** PyTorch's layout, in which a parameter is its position among all the groups' parameters. */
export interface OptimizerStateDict {
  state: Map<number, ParamState> | Record<number, ParamState>;
  param_groups: ({ params: number[] } & Record<string, Dynamic>)[];
}

/** An empty state, whose tensors outlive the `at.scope` of the step that stores them, in a user's optimizer too. */
function stateOf(parameter: Tensor): ParamState {
  return new Proxy<ParamState>(
    {},
    {
      set(state, name: string, value: unknown): boolean {
        if (value instanceof Tensor) hold(value, parameter);
        if (state[name] instanceof Tensor) letGo(state[name]);
        return Reflect.set(state, name, value);
      },
    },
  );
}

/** Python's `defaultdict`: asking for a parameter's state makes it. */
export class StateMap extends Map<Tensor, ParamState> {
  override get(parameter: Tensor): ParamState {
    if (!this.has(parameter)) this.set(parameter, stateOf(parameter));
    return super.get(parameter) as ParamState;
  }
}

const bindZeroGrad = signature('Optimizer.zero_grad', 'bool set_to_none=True');

/** The base of all optimizers. A subclass passes its defaults to `super` and overrides `step`. */
export class Optimizer<Options extends object = { lr: number; [option: string]: Dynamic }> extends Hookable {
  readonly defaults: Options;
  param_groups: ParamGroup<Options>[] = [];
  readonly state: StateMap = new StateMap();

  constructor(params: Params<Options>, defaults: Options | Dict) {
    [params, defaults] = inOrder('params defaults', params, defaults);
    super();
    checkType(
      !(params instanceof Tensor) && Symbol.iterator in Object(params),
      () =>
        `params argument given to the optimizer should be an iterable of Tensors or dicts, but got ${pythonType(params)}`,
    );
    this.defaults = plain<Options>(defaults);
    const items: unknown[] = [...params];
    checkValue(items.length > 0, 'optimizer got an empty parameter list');
    for (const group of isPlainObject(items[0]) || items[0] instanceof Map ? items : [{ params: items }]) {
      this.add_param_group(group as ParamGroupInput<Options>);
    }
  }

  /** Adds parameters, with options of their own. */
  add_param_group(given_group: ParamGroupInput<Options> | Dict): void {
    const param_group = plain<ParamGroupInput<Options>>(given_group);
    checkType(isPlainObject(param_group), () => `param_group must be a dict, but got ${typeName(param_group)}`);
    const { params: given, ...options } = param_group;
    checkType(Symbol.iterator in Object(given), () => `a group's params must be iterable, but got ${typeName(given)}`);
    const items: unknown[] = given instanceof Tensor ? [given] : [...given];
    const names = items.filter(Array.isArray).map(([name]) => name as string);
    const isNamed = names.length > 0;
    checkValue(
      !isNamed || names.length === items.length,
      'all optimizer params should be with/without names. Some param names are missing',
    );
    const params = items.map((item) => checkedParameter(Array.isArray(item) ? item[1] : item));
    const distinct = new Set(params);
    if (distinct.size < params.length) {
      warn(
        'optimizer contains a parameter group with duplicate parameters; in future, this will cause an error; ' +
          'see github.com/pytorch/pytorch/issues/40967 for more information',
      );
    }
    for (const group of this.param_groups) {
      checkValue(
        isNamed === (group.param_names !== undefined),
        `all optimizer param groups should be with/without names. cannot add param group ${isNamed ? 'with' : 'without'} names to the optimizer`,
      );
      checkValue(
        !group.params.some((one) => distinct.has(one)),
        'some parameters appear in more than one parameter group',
      );
    }
    const own = Object.entries(options).filter(([, value]) => value !== undefined);
    const chosen = { params, ...Object.fromEntries(own), ...(isNamed && { param_names: names }) };
    // The defaults come last in the order of the keys.
    const group = { ...chosen, ...this.defaults, ...chosen };
    settleRates(this.param_groups);
    this.param_groups.push(group as ParamGroup<Options>);
  }

  /** Updates the parameters from their gradients. `closure` computes the loss again, and its result is returned. */
  override step(_closure?: () => Tensor): Dynamic {
    throw new NotImplementedError(`${this.constructor.name} does not define step()`);
  }

  /** Drops the gradients, or with `set_to_none: false` fills them with zeros. */
  zero_grad(...values: [set_to_none?: boolean] | [{ set_to_none?: boolean }]): void {
    const { set_to_none } = bindZeroGrad(values);
    for (const parameter of this.param_groups.flatMap(({ params }) => params)) {
      const { grad } = parameter;
      if (set_to_none) parameter.grad = null;
      else if (grad !== null) parameter.grad = grad.requires_grad ? grad.detach().zero_() : grad.zero_();
    }
  }

  /** The options and the state, which PyTorch's optimizer of the same kind can load. It shares the state's tensors. */
  state_dict(): OptimizerStateDict & { state: Map<number, ParamState> } {
    runHooks(this, 'savePre');
    const positions = new Map<Tensor, number>();
    let count = 0;
    const param_groups = this.param_groups.map(({ params, ...options }) => {
      for (const parameter of params) {
        if (!positions.has(parameter)) positions.set(parameter, count);
        count++;
      }
      return { ...options, params: params.map((parameter) => positions.get(parameter) as number) };
    });
    const known = [...this.state].filter(([parameter]) => positions.has(parameter));
    return runHooks(this, 'save', {
      state: new Map(known.map(([parameter, state]) => [positions.get(parameter) as number, state])),
      param_groups,
    });
  }

  /** Takes the options and a copy of the state from `state_dict()`, ours or PyTorch's. */
  load_state_dict(state_dict: OptimizerStateDict | Dict): void {
    const given = plain<OptimizerStateDict>(inOrder('state_dict', state_dict)[0]);
    const { state, param_groups: groups } = plain<OptimizerStateDict>(runHooks(this, 'loadPre', { ...given }));
    const saved = groups?.map?.((group) => plain<typeof group>(group));
    checkType(
      Array.isArray(saved) && typeof state === 'object',
      "load_state_dict() expects an optimizer's state_dict, with 'state' and 'param_groups'",
    );
    checkValue(
      saved.length === this.param_groups.length,
      'loaded state dict has a different number of parameter groups',
    );
    checkValue(
      saved.every(({ params }, i) => params.length === this.param_groups[i].params.length),
      "loaded state dict contains a parameter group that doesn't match the size of optimizer's group",
    );
    const states = saved.flatMap(({ params }, i) =>
      params.flatMap((id, position): [Tensor, ParamState][] => {
        const parameter = this.param_groups[i].params[position];
        const found = state instanceof Map ? state.get(id) : state[id];
        return found ? [[parameter, withGradMode(false, () => copiedState(plain(found), parameter))]] : [];
      }),
    );
    settleRates(this.param_groups);
    this.param_groups = saved.map((options, i) => {
      const { params, param_names } = this.param_groups[i];
      return { ...this.defaults, ...(param_names && { param_names }), ...options, params } as ParamGroup<Options>;
    });
    this.state.clear();
    for (const [parameter, found] of states) Object.assign(this.state.get(parameter), found);
    runHooks(this, 'load');
  }

  /** The text that PyTorch prints. */
  override toString(): string {
    const groups = this.param_groups.map((group, i) => {
      const options = Object.entries(group).filter(([name]) => name !== 'params');
      const lines = options.map(([name, value]) => `    ${name}: ${formatSetting(value)}\n`);
      return `\nParameter Group ${i}\n${lines.sort().join('')}`;
    });
    return `${this.constructor.name} (${groups.join('')})`;
  }

  /** @internal */
  [INSPECT](): string {
    return this.toString();
  }
}

/** Reading a rate makes a scheduler take a first step that it put off, which must come before the groups change. */
const settleRates = (groups: readonly Record<string, unknown>[]): unknown => groups[0]?.lr;

function checkedParameter(value: unknown): Tensor {
  checkType(
    value instanceof Tensor,
    () => `optimizer can only optimize Tensors, but one of the params is ${typeName(value)}`,
  );
  checkValue(value.is_leaf || value.retains_grad, "can't optimize a non-leaf Tensor");
  return value;
}

function copiedState(state: ParamState, parameter: Tensor): ParamState {
  const copied = (value: unknown, key: string): unknown => {
    // Checkpoints from before PyTorch 1.12 hold the count as a number.
    if (key === 'step') return hold(value instanceof Tensor ? value.clone() : scalarTensor(Number(value), float32));
    if (Array.isArray(value)) return value.map((item) => copied(item, key));
    if (!(value instanceof Tensor)) return value;
    return hold(value.to(parameter.dtype.is_floating_point ? parameter.dtype : value.dtype, { copy: true }), parameter);
  };
  return Object.fromEntries(Object.entries(state).map(([key, value]) => [key, copied(value, key)]));
}

keepNames({ Optimizer });
