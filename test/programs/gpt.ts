// Loads the example GPT from a checkpoint, and generates text.
import { at } from '#at';
import { GPT } from '../../examples/gpt/model.js';
import config from '../../examples/gpt/shakespeare/config.json' with { type: 'json' };

const model = new GPT(config);
model.load_state_dict(await at.load('examples/gpt/shakespeare/model.safetensors'));
at.manual_seed(0);
console.log([...model.generate('The', 20)].join(''));
