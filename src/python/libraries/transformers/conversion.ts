/**
 * Turns a checkpoint's keys and tensors into the model's. The rules for each architecture are the library's own table,
 * which is translated; these are the words that it is written in.
 */
import * as at from '../../../index.js';
import { type Tensor } from '../../../index.js';
import { type Dict, type Dynamic, def } from '../../core/index.js';
import { copy } from '../../stdlib/copy.js';
import type { Weights } from '../common/repository.js';

type Patterns = string | readonly string[];

/**
 * One step from a checkpoint's tensors, a list for each source pattern, towards the model's. `shapes` are those of
 * the tensors that the rule is to make.
 */
type Operation = (groups: Tensor[][], shapes: readonly (readonly number[] | undefined)[]) => Tensor[][];

const listOf = (patterns: Patterns): readonly string[] => (typeof patterns === 'string' ? [patterns] : patterns);

/** A target is written as a pattern too, so that the library can run a rule backwards. */
const asReplacement = (target: string): string =>
  target
    .replace(/^\^|\$$|\(\?.+?\)?\)/g, '')
    .replaceAll('\\.', '.')
    .replace(/\(.+?\)/, '\\1')
    .replace(/\\(\d)/g, '$$$1');

class Rule {
  /** The submodule to whose keys the rule is confined. */
  scope_prefix: string | null = null;
  private readonly sources: RegExp[];
  private readonly targets: string[];

  constructor(
    source_patterns: Patterns,
    target_patterns: Patterns,
    readonly operations: readonly Operation[] = [],
  ) {
    const [sources, targets] = [listOf(source_patterns), listOf(target_patterns)];
    const group = /\((?!\?).+?\)/.exec(targets[0])?.[0];
    this.targets = targets.map(asReplacement);
    this.sources = sources.map((source, i) => {
      const twin = sources.length === targets.length ? targets[i] : '';
      const body = source.replace('\\1', () => group ?? '\\1').replaceAll('.*.', '\\..*\\.');
      return new RegExp(`${twin.startsWith('^') ? '^' : ''}${body}${twin.endsWith('$') ? '$' : ''}`);
    });
  }

  /** Only the scope ever changes. */
  __deepcopy__(): Rule {
    return copy(this);
  }

  /** Which source pattern fits `key`, and the key's new name for each target. */
  match(key: string): { source: number; names: string[] } | undefined {
    const scope = this.scope_prefix === null ? '' : `${this.scope_prefix}.`;
    const rest = key.slice(scope.length);
    const source = key.startsWith(scope) ? this.sources.findIndex((pattern) => pattern.test(rest)) : -1;
    if (source < 0) return undefined;
    return { source, names: this.targets.map((target) => scope + rest.replace(this.sources[source], target)) };
  }
}

export type { Rule };

/** Renames the keys that fit a pattern. */
export const WeightRenaming = def(
  'WeightRenaming(source_patterns, target_patterns)',
  (sources: Patterns, targets: Patterns) => new Rule(sources, targets),
);

/** Makes the model's tensors from those whose keys fit the patterns. */
export const WeightConverter = def(
  'WeightConverter(source_patterns, target_patterns, operations)',
  (sources: Patterns, targets: Patterns, operations: Operation[]) => new Rule(sources, targets, operations),
);

/** Adds or removes one part of every key, after `model_prefix`. */
export const PrefixChange = def(
  'PrefixChange(prefix_to_add=, prefix_to_remove=, model_prefix=)',
  (added?: string, removed?: string, outer?: string) => {
    const start = outer ? `${outer}\\.` : '';
    return added
      ? new Rule(`^${start}(?!${added}\\.)(.+)$`, `${start}${added}.\\1`)
      : new Rule(`^${start}${removed}\\.(.+)$`, `${start}\\1`);
  },
);

/** Splits one tensor evenly among the targets. */
export const Chunk = def(
  'Chunk(dim=)',
  (dim = 0): Operation =>
    ([[whole]], shapes) => [whole.chunk(shapes.length, dim)],
);

/** Joins all the sources. */
export const Concatenate = def(
  'Concatenate(dim=)',
  (dim = 0): Operation =>
    (groups) => [[at.cat(groups.flat(), dim)]],
);

/** Stacks the tensors of numbered modules, such as experts. */
export const MergeModulelist = def(
  'MergeModulelist(dim=)',
  (dim = 0): Operation =>
    (groups) =>
      groups.map((group) => [at.stack(group, dim)]),
);

/** Swaps two dimensions; with `check_dims`, only if the shape does not fit as it is. */
export const Transpose = def(
  'Transpose(dim0=, dim1=, check_dims=)',
  (dim0 = 0, dim1 = 1, check_dims = false): Operation =>
    ([[tensor]], [shape]) => [
      [check_dims && String(tensor.shape) === String(shape) ? tensor : tensor.transpose(dim0, dim1)],
    ],
);

/** An operation that may stand in the table, and throws only for a checkpoint that needs it. */
export const UnsupportedOperation = (): Operation => () => {
  throw new at.NotImplementedError("this checkpoint's tensors need a conversion that is not supported");
};

/** Names from older releases, which any checkpoint may have. */
const OLDER_NAMES = [
  new Rule('LayerNorm.gamma', 'LayerNorm.weight'),
  new Rule('LayerNorm.beta', 'LayerNorm.bias'),
  new Rule('.weight_g$', '.parametrizations.weight.original0'),
  new Rule('.weight_v$', '.parametrizations.weight.original1'),
];

/** The caller's renamings, and then the library's for this model. The translator gives a model those that it needs. */
export function rulesFor(model: Dynamic, renamings: Dict<string, string>): Rule[] {
  const owner = model.modules().find((module: Dynamic) => module._checkpoint_rules);
  const asked = renamings.items().map(([source, target]) => new Rule(source, target));
  return [...asked, ...(owner?._checkpoint_rules(model) ?? []), ...OLDER_NAMES];
}

const inNumericOrder = new Intl.Collator('en', { numeric: true }).compare;

/** The checkpoint under the model's keys. Its keys may have the base model's `prefix`, or lack it. */
export function convert(checkpoint: Weights, rules: readonly Rule[], state: Weights, prefix: string): Weights {
  const converters = rules.filter((rule) => rule.operations.length > 0);
  const renamings = rules.filter((rule) => rule.operations.length === 0);
  const placed = (name: string): string | undefined =>
    [name.startsWith(`${prefix}.`) ? name.slice(prefix.length + 1) : name, `${prefix}.${name}`, name].find(
      (key) => key in state,
    );

  const converted: Weights = Object.create(null);
  const jobs = new Map<string, { rule: Rule; names: string[]; groups: Tensor[][] }>();
  for (const key of Object.keys(checkpoint).sort(inNumericOrder)) {
    const renamed = renamings.reduce((name, rule) => rule.match(name)?.names[0] ?? name, key);
    const rule = converters.find((one) => one.match(renamed));
    const { source = 0, names = [renamed] } = rule?.match(renamed) ?? {};
    const target = placed(names[0]);
    if (rule && target) {
      const job = jobs.get(target) ?? { rule, names: names.map((name) => placed(name) ?? name), groups: [] };
      (job.groups[source] ??= []).push(checkpoint[key]);
      jobs.set(target, job);
    } else {
      // A checkpoint that already has the model's names needs no rule.
      converted[target ?? placed(key) ?? key] = checkpoint[key];
    }
  }
  for (const { rule, names, groups } of jobs.values()) {
    const shapes = names.map((name) => state[name]?.shape);
    const results = rule.operations.reduce((tensors, step) => step(tensors, shapes), groups).flat();
    for (const [i, name] of names.entries()) converted[name] = results[i];
  }
  return converted;
}
