import { type Dynamic, Dict, setField } from '../../core/index.js';

/** A dict of settings whose entries are attributes too: `config.size` is `config['size']`. */
export class AttributeDict extends Dict<string> {
  [setting: string]: Dynamic;

  override set(key: string, value: unknown): this {
    if (!(key in Dict.prototype)) setField(this, key, value);
    return super.set(key, value);
  }

  to_dict(): Dict<string> {
    return new Dict(this);
  }
}
