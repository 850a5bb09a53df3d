/** The `Auto` classes. They choose among the classes that the program has, since nothing else was translated. */
import {
  type Class,
  type Dynamic,
  type Keywords,
  Dict,
  ValueError,
  def,
  define,
  keywords,
  named,
} from '../../core/index.js';
import { Repository, type RepositoryOptions, splitOptions } from '../common/repository.js';
import { type PreTrainedConfig, configClasses } from './config.js';
import type { PretrainedOptions } from './loading.js';
import { modelClasses } from './model.js';

const REMEDY = 'Translate that class too: import it by name in the Python file, and use it there.';

function configClassOf(type: string): Class {
  const found = configClasses.get(type);
  if (found === undefined)
    throw new ValueError(`This program has no config class for the model type '${type}'. ${REMEDY}`);
  return found;
}

export const CONFIG_MAPPING = {
  __getitem__: configClassOf,
  __contains__: (type: string): boolean => configClasses.has(type),
};

export class AutoConfig {
  static for_model(model_type: string, kwargs: Dict<string>): PreTrainedConfig {
    return new (configClassOf(model_type))(keywords(kwargs));
  }

  static async from_pretrained(
    name: string | URL,
    options: RepositoryOptions & Keywords = {},
  ): Promise<PreTrainedConfig> {
    const saved = await new Repository(name, splitOptions(options)[0]).json('config.json');
    return configClassOf(saved.get('model_type')).from_pretrained(name, options);
  }

  static {
    define(this, { for_model: 'model_type, **kwargs' });
  }
}

/** The class that the library's own table gives. The translator lists, in each model, the rows that it may need. */
function listedClass(auto: string, type: string): Class | undefined {
  const rows: [string, string, Class][] = modelClasses.flatMap((Kind) => Kind._inner_models?.() ?? []);
  return rows.find((row) => row[0] === auto && row[1] === type)?.[2];
}

/** The library names a model's classes by one stem and their task, and its config by the same stem. */
function autoClass(name: string, ...endings: string[]) {
  const classFor = (config: PreTrainedConfig): Class => {
    const listed = listedClass(name, config.model_type);
    if (listed) return listed;
    const fitting = modelClasses.filter(
      (Kind) => Kind.config_class === config.constructor && !/PreTrainedModel$/i.test(Kind.name),
    );
    const byLength = fitting.toSorted((a, b) => a.name.length - b.name.length);
    const [found] = endings.flatMap((ending) =>
      byLength.filter(
        (Kind) => Kind.name.endsWith(ending) && (ending !== 'Model' || !/(Head|Heads)Model$/.test(Kind.name)),
      ),
    );
    if (found === undefined)
      throw new ValueError(
        `This program has no class that ${name} can make from a ${config.constructor.name}. ${REMEDY}`,
      );
    return found;
  };
  return named(
    name,
    class {
      static from_config = def(
        'from_config(config, **kwargs)',
        (config: PreTrainedConfig, kwargs: Dict<string>): Dynamic =>
          classFor(config)._from_config(config, keywords(kwargs)),
      );

      static async from_pretrained(source: string | URL, options: PretrainedOptions & Keywords = {}): Promise<Dynamic> {
        return classFor(
          options.config ?? (await AutoConfig.from_pretrained(source, splitOptions(options)[0])),
        ).from_pretrained(source, options);
      }
    },
  );
}

export const AutoModel = autoClass('AutoModel', 'Model');
export const AutoBackbone = autoClass('AutoBackbone', 'Backbone');
export const AutoModelForCausalLM = autoClass('AutoModelForCausalLM', 'ForCausalLM', 'LMHeadModel');
export const AutoModelForSeq2SeqLM = autoClass('AutoModelForSeq2SeqLM', 'ForConditionalGeneration');
export const AutoModelForMaskedLM = autoClass('AutoModelForMaskedLM', 'ForMaskedLM');
export const AutoModelForSequenceClassification = autoClass(
  'AutoModelForSequenceClassification',
  'ForSequenceClassification',
);
export const AutoModelForTokenClassification = autoClass('AutoModelForTokenClassification', 'ForTokenClassification');
export const AutoModelForQuestionAnswering = autoClass('AutoModelForQuestionAnswering', 'ForQuestionAnswering');
export const AutoModelForImageClassification = autoClass('AutoModelForImageClassification', 'ForImageClassification');
export const AutoModelForImageTextToText = autoClass('AutoModelForImageTextToText', 'ForConditionalGeneration');
export const AutoModelForKeypointDetection = autoClass('AutoModelForKeypointDetection', 'ForKeypointDetection');
export const AutoModelForTextEncoding = autoClass('AutoModelForTextEncoding', 'EncoderModel', 'Model');
