import type { ClassDefinition, FunctionDefinition } from './tree.js';
import { descendants, isName } from './walk.js';

/** A class that has only a `__new__`, which makes an object of another class, is a function. Libraries move classes so. */
export function asFactory(definition: ClassDefinition): FunctionDefinition | undefined {
  const [only, ...others] = definition.body;
  if (only?.type !== 'def' || only.target.id !== '__new__' || others.length > 0) return undefined;
  const [receiver, ...parameters] = only.parameters;
  const ownNames = [receiver?.target.id, definition.target.id, 'super'];
  const imported = only.body.flatMap((one) => (one.type === 'import' ? (one.target?.id ?? []) : []));
  const makesItself = descendants(only.body).some(
    (one) => isName(one) && ownNames.includes(one.id) && !imported.includes(one.id),
  );
  const { line, target, decorators, doc, comments, followsBlankLine } = definition;
  if (makesItself || receiver?.kind === 'var_positional' || decorators.length > 0) return undefined;
  return { ...only, line, target, parameters, doc, comments, followsBlankLine, decorators };
}
