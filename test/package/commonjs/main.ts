import { at } from 'tfjs-aten';
import { rearrange } from 'tfjs-aten/einops';

async function main(): Promise<void> {
  // The types are the same classes too, or this would not compile.
  const imported = await import('tfjs-aten');
  const ones: at.Tensor = imported.ones([1, 2]);
  console.log(ones instanceof at.Tensor, rearrange(ones, 'a b -> (b a)'));
}
void main();
