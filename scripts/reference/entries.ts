/** Walks what the package exports, with TypeScript's checker. */
import {
  type Checker,
  ModifierFlags,
  type Signature,
  type Symbol,
  SymbolFlags,
  type Type,
  TypeFormatFlags,
} from 'typescript/sync';
import type { Call, Entry } from '../../examples/playground/reference/entry.js';
import type { Calls } from './calls.js';

const has = (symbol: Symbol, flags: SymbolFlags): boolean => (symbol.flags & flags) !== 0;
const isIn = (symbol: Symbol | undefined, folder: RegExp): boolean => folder.test(symbol?.declarations[0]?.path ?? '');
const distinct = (calls: Call[]): Call[] => [...new Map(calls.map((call) => [JSON.stringify(call), call])).values()];

/** What JavaScript gives every object, and the copy of each op's types for `tf.Tensor`. */
const FOREIGN = /node_modules|^bundled:|tfjs\/generated/;

export class Reference {
  private readonly entries = new Map<string, Entry>();
  /** Where each namespace and class was first found. */
  private readonly homes = new Map<Symbol, string>();
  private readonly instances = new Map<string, Type>();
  /** What has members. They are listed last, when it is known which of their classes have an entry. */
  private readonly owners: [Entry, Type[]][] = [];

  constructor(
    private readonly checker: Checker,
    private readonly calls: Calls,
  ) {}

  /** Adds a module's exports, level by level, so that the shortest path to a class is its home. */
  addModule(path: string, doc: string, root: Symbol): void {
    const pending: [string, string, Symbol][] = [[path, doc, root]];
    for (const [prefix, text, module] of pending) {
      const home = this.homes.get(module);
      if (home === path) continue;
      this.entries.set(prefix, { path: prefix, kind: 'namespace', doc: home ? `The same as \`${home}\`.` : text });
      if (home) continue;
      this.homes.set(module, prefix);
      for (const exported of this.checker.getExportsOfModule(module)) {
        const symbol = has(exported, SymbolFlags.Alias) ? this.checker.getAliasedSymbol(exported) : exported;
        const name = `${prefix}.${exported.name}`;
        if (name === 'at.at' || this.isInternal(symbol)) continue;
        if (has(symbol, SymbolFlags.ValueModule)) pending.push([name, this.docOf(exported), symbol]);
        else if (has(symbol, SymbolFlags.Value)) this.addValue(name, symbol);
        else this.addType(name, symbol);
      }
    }
  }

  finish(): Entry[] {
    for (const [owner, types] of this.owners) for (const type of types) this.addMembers(owner, type);
    return [...this.entries.values()];
  }

  private addValue(path: string, symbol: Symbol): void {
    const type = this.checker.getTypeOfSymbol(symbol);
    const constructors = type.getConstructSignatures();
    if (constructors.length === 0) {
      const entry = this.described(path, symbol, type, ['function', 'constant']);
      if (!has(type.getSymbol() ?? symbol, SymbolFlags.ObjectLiteral)) return;
      delete entry.type;
      return void this.owners.push([entry, [type]]);
    }
    const instance = has(symbol, SymbolFlags.Class)
      ? this.checker.getDeclaredTypeOfSymbol(symbol)
      : constructors[0].getReturnType();
    const calls = this.callsOf(constructors).map((call) => ({ ...call, result: '' }));
    const entry: Entry = { path, kind: 'class', doc: this.docOf(symbol), calls };
    this.entries.set(path, entry);
    const home = this.homes.get(symbol);
    if (home) return void (entry.bases = [home]);
    this.homes.set(symbol, path);
    this.instances.set(path, instance);
    this.owners.push([entry, [instance, type]]);
  }

  private addType(path: string, symbol: Symbol): void {
    const type = this.checker.getDeclaredTypeOfSymbol(symbol);
    const entry: Entry = { path, kind: 'type', doc: this.docOf(symbol) };
    this.entries.set(path, entry);
    if (has(symbol, SymbolFlags.TypeAlias))
      entry.type = this.checker.typeToString(type, undefined, TypeFormatFlags.InTypeAlias);
    else this.owners.push([entry, [type]]);
  }

  private addMembers(owner: Entry, type: Type): void {
    const members = type.getProperties();
    const homeOf = (member: Symbol): string => this.homes.get(member.getParent() as Symbol) ?? owner.path;
    const bases = [...new Set([...(owner.bases ?? []), ...members.map(homeOf)])].filter((home) => home !== owner.path);
    if (bases.length > 0) owner.bases = bases;
    const isInherited = (member: Symbol): boolean =>
      homeOf(member) !== owner.path ||
      bases.some((base) => this.instances.get(base)?.getProperty(member.name)?.getParent() === member.getParent());
    for (const member of members) {
      const path = `${owner.path}.${member.name}`;
      if (this.entries.has(path) || isInherited(member) || !this.isPublic(member)) continue;
      this.described(path, member, this.checker.getTypeOfSymbol(member), ['method', 'property']);
    }
  }

  private described(path: string, symbol: Symbol, type: Type, [called, read]: Entry['kind'][]): Entry {
    const signatures =
      has(symbol, SymbolFlags.Property) && type.getProperty('state_dict') ? [] : type.getCallSignatures();
    const entry: Entry = { path, kind: signatures.length > 0 ? called : read, doc: this.docOf(symbol) };
    const declared = type.getSymbol();
    const opName = isIn(declared, /generated\/signatures/)
      ? declared?.name
      : isIn(symbol, /generated\/methods/) && `Tensor.${symbol.name}`;
    if (signatures.length > 0) entry.calls = distinct((opName && this.calls.ofOp(opName)) || this.callsOf(signatures));
    else entry.type = this.calls.text(type);
    this.entries.set(path, entry);
    return entry;
  }

  private callsOf(signatures: readonly Signature[]): Call[] {
    const shown = signatures.filter(
      ({ declaration }) => !/@internal/.test(declaration?.resolve()?.getFullText().split('(')[0] ?? ''),
    );
    return shown.map((signature) => this.calls.of(signature));
  }

  private docOf(symbol: Symbol): string {
    return symbol.getDocumentationComment(this.checker);
  }

  private isInternal(symbol: Symbol): boolean {
    return symbol.getJsDocTags(this.checker).some(({ name }) => name === 'internal');
  }

  private isPublic(member: Symbol): boolean {
    if (
      !/^\w+$/.test(member.name) ||
      isIn(member, FOREIGN) ||
      member.declarations.length === 0 ||
      this.isInternal(member)
    )
      return false;
    const node = member.valueDeclaration?.resolve();
    const modifiers = node && 'modifierFlags' in node ? Number(node.modifierFlags) : 0;
    return (modifiers & ModifierFlags.NonPublicAccessibilityModifier) === 0;
  }
}
