/**
 * transformers finds some classes by reflection, or by a name in a string, where reach cannot follow. This writes those
 * links into a module's classes as plain members, which the stand-ins read.
 */
import { type ClassDefinition, type Node, type Parse, descendants, isName, stringIn } from '../parse/index.js';
import type { Module } from './model.js';

/** Gives the text of a module, if it can be found. */
type TextOf = (module: string) => string | undefined;

const MODELS = 'transformers.models';

const namesIn = (nodes: readonly Node[]): string[] => descendants(nodes).flatMap((one) => (isName(one) ? one.id : []));
const stringsIn = (nodes: readonly Node[]): string[] => descendants(nodes).flatMap((one) => stringIn(one) ?? []);

/** The library's tables from a model type, such as `llama`, to its folder and the names of its classes. */
class AutoTables {
  private readonly text: string;
  readonly configs: Map<string, string>;

  constructor(textOf: TextOf) {
    this.text = ['auto_mappings', 'configuration_auto', 'modeling_auto']
      .map((file) => textOf(`${MODELS}.auto.${file}`))
      .join('\n');
    this.configs = this.table('CONFIG_MAPPING_NAMES');
  }

  private table(name: string): Map<string, string> {
    const body = new RegExp(`^${name} = OrderedDict\\b[^]*?^\\)`, 'm').exec(this.text)?.[0] ?? '';
    return new Map(Array.from(body.matchAll(/\(\s*"([\w-]+)",[\s(]*"(\w+)"/g), ([, type, value]) => [type, value]));
  }

  /** The table of a class such as `AutoModel`. */
  classesOf(auto: string): Map<string, string> {
    const mapping = new RegExp(`^class ${auto}\\(.*\\n\\s+_model_mapping = (\\w+)`, 'm').exec(this.text)?.[1];
    return mapping ? this.table(`${mapping}_NAMES`) : new Map();
  }

  importOf(type: string, name: string): string {
    const folder = this.table('SPECIAL_MODEL_TYPE_TO_MODULE_NAME').get(type) ?? type.replaceAll('-', '_');
    return `from ${MODELS}.${folder} import ${name}`;
  }

  /** The model types that some code names, in a string or by their config classes. timm's are not the library's own. */
  typesIn(nodes: readonly Node[]): string[] {
    const words = new Set([...namesIn(nodes), ...stringsIn(nodes)]);
    const named = [...this.configs].filter(([type, config]) => words.has(type) || words.has(config));
    return named.map(([type]) => type).filter((type) => !type.startsWith('timm_'));
  }
}

/** A static method, so that the classes which it names may be defined later. */
const method = (header: string, doc: string, imports: readonly string[], result: string): string =>
  [`@staticmethod\ndef ${header}:`, `"""${doc}"""`, ...imports, `return ${result}`].join('\n    ');

/** The `Auto` classes that a model calls, itself or through the library's helpers. */
function autoClassesIn(definition: ClassDefinition): string[] {
  const autoOf = (name: string): string | never[] => {
    if (name.startsWith('GenericFor')) return 'AutoModel';
    return name === 'load_backbone' ? 'AutoBackbone' : /^Auto(Model|Backbone)/.test(name) ? name : [];
  };
  return [...new Set(namesIn([definition]).flatMap(autoOf))];
}

class Linker {
  private cachedTables?: AutoTables;
  private cachedSettings?: readonly Node[];

  constructor(
    private readonly module: Module,
    private readonly textOf: TextOf,
    private readonly parse: Parse,
  ) {}

  private get tables(): AutoTables {
    return (this.cachedTables ??= new AutoTables(this.textOf));
  }

  /** The statements of the file that holds this model's configs. */
  private get settings(): readonly Node[] {
    const name = this.module.name.replace('.modeling_', '.configuration_');
    return (this.cachedSettings ??= this.parse(this.textOf(name) ?? '', name).body);
  }

  /** Python for the members that a class lacks. */
  membersFor(definition: ClassDefinition): string[] {
    const isPublished = this.module.name.startsWith(`${MODELS}.`);
    const published = isPublished ? [this.ownName, this.innerConfigs, this.innerModels, this.checkpointRules] : [];
    return [this.configClass, ...published].flatMap((link) => link.call(this, definition) ?? []);
  }

  private configClass({ body, bases }: ClassDefinition): string | undefined {
    const members = body.filter((one) => one.type === 'assign');
    const member = (name: string) => members.find(({ targets: [target] }) => isName(target) && target.id === name);
    const annotation = member('config')?.annotation;
    const isModel = namesIn(bases).some((base) => /Model|Base$|For[A-Z]/.test(base));
    return isModel && isName(annotation) && !member('config_class') ? `config_class = ${annotation.id}` : undefined;
  }

  /** A model's loss and its renamed weights go by its class's name, which a minifier would change. */
  private ownName({ target, bases }: ClassDefinition): string | undefined {
    return namesIn(bases).some((base) => /.Pre[Tt]rainedModel$/.test(base))
      ? `_class_name = "${target.id}"`
      : undefined;
  }

  private innerConfigs(definition: ClassDefinition): string | undefined {
    const choosesByName = namesIn([definition]).some((name) => /^(AutoConfig|CONFIG_MAPPING|consolidate_)/.test(name));
    if (!choosesByName) return undefined;
    const { tables } = this;
    const types = tables.typesIn(definition.body).filter((type) => tables.configs.get(type) !== definition.target.id);
    const names = types.map((type) => tables.configs.get(type) as string);
    const imports = types.map((type, i) => tables.importOf(type, names[i]));
    return method('_inner_configs()', 'The configs that this one names by model type.', imports, `[${names}]`);
  }

  private innerModels(definition: ClassDefinition): string | undefined {
    const choices = autoClassesIn(definition).flatMap((auto) => {
      const classes = this.tables.classesOf(auto);
      return this.tables.typesIn(this.settings).flatMap((type) => {
        const name = classes.get(type);
        return name && name !== definition.target.id ? { auto, type, name } : [];
      });
    });
    if (choices.length === 0) return undefined;
    const imports = choices.map(({ type, name }) => this.tables.importOf(type, name));
    const rows = choices.map(({ auto, type, name }) => `("${auto}", "${type}", ${name})`);
    return method('_inner_models()', 'What each Auto class makes for a model type.', imports, `[${rows}]`);
  }

  /** The table of renamed weights is long, so only the models that are in it bring it along. */
  private checkpointRules({ bases }: ClassDefinition): string | undefined {
    if (!namesIn(bases).includes('PreTrainedModel')) return undefined;
    const table = this.textOf('transformers.conversion_mapping') ?? '';
    const classes = this.module.parsed.body.flatMap((one) => (one.type === 'class' ? one.target.id : []));
    if (![...classes, ...this.tables.typesIn(this.settings)].some((key) => table.includes(`"${key}"`)))
      return undefined;
    return method(
      '_checkpoint_rules(model)',
      "How a checkpoint's keys become this model's.",
      ['from transformers.conversion_mapping import get_model_conversion_mapping'],
      'get_model_conversion_mapping(model, add_legacy=False)',
    );
  }
}

/** Adds the links to the tree of a module that has just been read. */
export function link(module: Module, textOf: TextOf, parse: Parse): void {
  if (!/Pre[Tt]rained(Model|Config)/.test(module.text)) return;
  const linker = new Linker(module, textOf, parse);
  for (const definition of module.parsed.body.filter((one) => one.type === 'class')) {
    for (const member of linker.membersFor(definition)) {
      const added = parse(member, module.file).body;
      for (const node of descendants(added)) Object.assign(node, { line: definition.line });
      definition.body.push(...added);
    }
  }
}
