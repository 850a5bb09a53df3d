// Loads a checkpoint through the browser's cache, and shows it.
import { at } from '#at';

const state = await at.hub.load_state_dict_from_url('weights.safetensors');
document.body.textContent = String(state.weight);
