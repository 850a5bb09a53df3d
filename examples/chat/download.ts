/** Fetches a model from the Hugging Face Hub, once. */
import { existsSync, mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { type ListFileEntry, listFiles } from '@huggingface/hub';
import { hub } from 'tfjs-aten';

const HUB = process.env.HF_ENDPOINT ?? 'https://huggingface.co';
const NEEDED =
  /^((generation_|tokenizer_)?config\.json|tokenizer\.json|chat_template\.jinja|model[\w.-]*\.safetensors(\.index\.json)?)$/;
const BAR_WIDTH = 30;

function drawProgress({ path, size }: ListFileEntry, received: number): void {
  const bar = '█'.repeat(Math.floor(BAR_WIDTH * Math.min(1, received / size))).padEnd(BAR_WIDTH, '░');
  const megabytes = (bytes: number): string => (bytes / 1e6).toFixed(1);
  process.stderr.write(`\r${bar} ${megabytes(received)} of ${megabytes(size)} MB  ${path}`);
}

async function fetchFile(repo: string, file: ListFileEntry, target: string, accessToken?: string): Promise<void> {
  const headers: HeadersInit = accessToken ? { Authorization: `Bearer ${accessToken}` } : {};
  await hub.download_url_to_file(new Request(`${HUB}/${repo}/resolve/main/${file.path}`, { headers }), target, {
    progress: false,
    on_progress: ({ loaded }) => void (process.stderr.isTTY && drawProgress(file, loaded)),
  });
  drawProgress(file, file.size);
  process.stderr.write('\n');
}

/** The folder of a model that is given as a folder or by its name on the Hub. One in the cache needs no network. */
export async function folderOf(model: string): Promise<string> {
  if (existsSync(model)) return model;
  if (!/^\w[\w.-]*\/\w[\w.-]*$/.test(model))
    throw new Error(`${model} is neither a folder nor a name like owner/model.`);
  const folder = join(hub.get_dir(), 'chat', model);
  if (existsSync(folder)) return folder;

  const accessToken = process.env.HF_TOKEN;
  const files: ListFileEntry[] = [];
  for await (const file of listFiles({ repo: model, hubUrl: HUB, accessToken }))
    if (NEEDED.test(file.path)) files.push(file);
  if (!files.some(({ path }) => path.endsWith('.safetensors'))) throw new Error(`${model} has no safetensors weights.`);
  // The folder gets its name only when it is whole. A second attempt keeps the files that the first one finished.
  const partial = `${folder}.partial`;
  mkdirSync(partial, { recursive: true });
  for (const file of files) {
    const target = join(partial, file.path);
    if (!existsSync(target)) await fetchFile(model, file, target, accessToken);
  }
  renameSync(partial, folder);
  return folder;
}
