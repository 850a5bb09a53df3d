import { at } from 'tfjs-aten';

export async function list(file: File | string, send: (summary: at.FileSummary) => void): Promise<void> {
  send(await at.inspect(file));
}
