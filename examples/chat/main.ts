/** Chats with a small language model. Answers go to standard output, and everything else to standard error. */
import { createInterface } from 'node:readline';
import * as torch from 'tfjs-aten';
import { folderOf } from './download.js';
import { type Message, Vocabulary, loadModel } from './load.js';
import { readOptions } from './options.js';

const TEMPERATURE = 0.4;

async function chat(): Promise<void> {
  const options = readOptions();
  torch.set_num_threads(options.threads);
  const folder = await folderOf(options.model);
  const vocabulary = new Vocabulary(folder);
  const model = await loadModel(folder, options.format);
  const messages: Message[] = [];

  function answer(question: string, temperature: number): void {
    messages.push({ role: 'user', content: question });
    let prompt = vocabulary.promptFor(messages);
    // The oldest turns make room for the answer.
    while (messages.length > 1 && prompt.length + options.maxTokens > model.context) {
      messages.splice(0, 2);
      prompt = vocabulary.promptFor(messages);
    }
    if (prompt.length >= model.context)
      throw new Error(`That is ${prompt.length} tokens, and the model can read only ${model.context}.`);
    let content = '';
    for (const piece of vocabulary.textOf(model.generate(prompt, temperature), options.maxTokens)) {
      process.stdout.write(piece);
      content += piece;
    }
    process.stdout.write('\n');
    messages.push({ role: 'assistant', content });
  }

  if (options.prompt !== undefined) return answer(options.prompt, 0);
  console.error(`${options.model} in ${options.format}. Ask something, or press Ctrl+C to leave.`);
  // The terminal keeps its own line editing, so that Ctrl+C also stops an answer.
  process.stderr.write('> ');
  for await (const line of createInterface({ input: process.stdin, terminal: false })) {
    if (line.trim() !== '') answer(line, TEMPERATURE);
    process.stderr.write('> ');
  }
}

await chat().catch(({ message, cause }: Error) => {
  console.error(cause instanceof Error ? `${message}: ${cause.message}` : message);
  process.exitCode = 1;
});
