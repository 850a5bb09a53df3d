// Loads a checkpoint, whose reader is a chunk of its own, and multiplies on two threads.
import * as torch from 'tfjs-aten';

const problems = [];
torch.set_warning_handler((message) => problems.push(message));
const matrix = await torch.load(await torch.serialize(torch.randn([300, 300])));
const want = matrix.mm(matrix);
torch.set_num_threads(2);
for (let round = 0; round < 20; round++) {
  await new Promise((resolve) => setTimeout(resolve, 50));
  if (!matrix.mm(matrix).equal(want)) problems.push('another product');
}
const result = `threads: ${torch.get_num_threads()}, problems: [${problems}]`;
if (globalThis.document) document.body.textContent = result;
else console.log(result);
