import { Editor } from './editor.js';
import { EXAMPLES } from './examples.js';
import { Output } from './output.js';

const output = new Output('snippet', (failure) => {
  editor.markLine(failure.line);
  return failure;
});
const editor: Editor = new Editor({
  name: 'snippet',
  language: 'typescript',
  samples: EXAMPLES,
  output,
  run: (source) => output.run(source),
});
editor.start();
