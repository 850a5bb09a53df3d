/** A small character-level GPT: model.py, line for line. It uses nothing from Node. */
import * as torch from 'tfjs-aten';
import { type Tensor, nn } from 'tfjs-aten';
import * as F from 'tfjs-aten/nn/functional';

export interface Config {
  vocabulary: string;
  context: number;
  width: number;
  heads: number;
  layers: number;
}

export const DEFAULTS = { context: 96, width: 96, heads: 4, layers: 4 };

class Attention extends nn.Module {
  heads: number;
  qkv: nn.Linear;
  out: nn.Linear;
  mask: Tensor;

  constructor(config: Config) {
    super();
    this.heads = config.heads;
    this.qkv = new nn.Linear(config.width, 3 * config.width);
    this.out = new nn.Linear(config.width, config.width);
    const future = torch.full([config.context, config.context], -Infinity).triu(1);
    this.mask = new nn.Buffer(future, { persistent: false });
  }

  override forward(x: Tensor, cache: Tensor | null, start: number): Tensor {
    const [B, T, C] = x.size();
    const [H, D, end] = [this.heads, C / this.heads, start + T];
    let [q, k, v] = this.qkv(x)
      .view(B, T, 3, H, D)
      .permute(2, 0, 3, 1, 4)
      .reshape(3, B * H, T, D)
      .unbind();
    if (cache !== null) {
      cache.index_put_(`0, :, ${start}:${end}`, k);
      cache.index_put_(`1, :, ${start}:${end}`, v);
      [k, v] = cache.index`:, :, :${end}`.unbind();
    }
    const mask = this.mask.index`${start}:${end}, :${end}`.expand(B * H, T, end);
    const scores = torch.baddbmm(mask, q, k.transpose(1, 2), { alpha: 1 / Math.sqrt(D) });
    const y = torch.bmm(scores.softmax(-1), v);
    return this.out(y.view(B, H, T, D).transpose(1, 2).reshape(B, T, C));
  }
}

class Block extends nn.Module {
  norm1: nn.LayerNorm;
  attention: Attention;
  norm2: nn.LayerNorm;
  up: nn.Linear;
  down: nn.Linear;

  constructor(config: Config) {
    super();
    this.norm1 = new nn.LayerNorm(config.width);
    this.attention = new Attention(config);
    this.norm2 = new nn.LayerNorm(config.width);
    this.up = new nn.Linear(config.width, 4 * config.width);
    this.down = new nn.Linear(4 * config.width, config.width);
  }

  override forward(x: Tensor, cache: Tensor | null, start: number): Tensor {
    x = x.add(this.attention(this.norm1(x), cache, start));
    return x.add(this.down(F.gelu(this.up(this.norm2(x)))));
  }
}

export class GPT extends nn.Module {
  config: Config;
  tokens: nn.Embedding;
  positions: nn.Embedding;
  blocks: nn.ModuleList<Block>;
  norm: nn.LayerNorm;
  head: nn.Linear;

  constructor(config: Config) {
    super();
    this.config = config;
    this.tokens = new nn.Embedding([...config.vocabulary].length, config.width);
    this.positions = new nn.Embedding(config.context, config.width);
    this.blocks = new nn.ModuleList(Array.from({ length: config.layers }, () => new Block(config)));
    this.norm = new nn.LayerNorm(config.width);
    this.head = new nn.Linear(config.width, [...config.vocabulary].length, { bias: false });
    nn.init.normal_(this.tokens.weight, { std: 0.1 });
    nn.init.normal_(this.positions.weight, { std: 0.1 });
  }

  /** The logits of the character after each of `ids`, which stand at positions `start` and on. */
  override forward(ids: Tensor, cache: Tensor | null = null, start = 0): Tensor {
    let x = this.tokens(ids).add(this.positions(torch.arange(start, start + ids.size(1))));
    for (const [i, block] of this.blocks.entries()) {
      x = block(x, cache === null ? null : cache.index`${i}`, start);
    }
    return this.head(this.norm(x));
  }

  encode(text: string): number[] {
    const ids = new Map(Array.from(this.config.vocabulary, (character, i) => [character, i]));
    return Array.from(text, (character) => {
      const id = ids.get(character);
      if (id === undefined) throw new torch.KeyError(`${JSON.stringify(character)} is not in the model's vocabulary`);
      return id;
    });
  }

  /** Samples `length` characters that follow `prompt`, one at a time. */
  *generate(prompt: string, length: number, temperature = 0.8): Generator<string> {
    const { context, width, heads } = this.config;
    const cache = torch.zeros(this.config.layers, 2, heads, context, width / heads);
    let [ids, cached] = [this.encode(prompt), 0];
    for (let n = 0; n < length; n++) {
      // Positions are absolute, so a full cache is refilled from the newer half.
      if (ids.length > context) [ids, cached] = [ids.slice(-Math.floor(context / 2)), 0];
      const logits = torch.no_grad(() => this.forward(torch.tensor([ids.slice(cached)]), cache, cached));
      const choice = Number(torch.multinomial(logits.index`0, -1`.div(temperature).softmax(-1), 1).item());
      cached = ids.length;
      ids.push(choice);
      yield [...this.config.vocabulary][choice];
    }
  }
}
