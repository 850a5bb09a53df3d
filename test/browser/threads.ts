// A page's script that asks for two threads, and shows how many it got and whether their product is the same.
import { at } from '#at';

const matrix = at.randn([300, 300]);
const want = matrix.mm(matrix);
at.set_num_threads(2);
let isSame = true;
for (let round = 0; round < 20; round++) {
  await new Promise((resolve) => setTimeout(resolve, 50));
  isSame &&= matrix.mm(matrix).equal(want);
}
document.body.textContent = `threads: ${at.get_num_threads()}, same: ${isSame}`;
