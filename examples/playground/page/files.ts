import type { FileSummary } from 'tfjs-aten';
import { describeFailure } from '../tasks/failure.js';
import type { Outcome } from '../worker.js';
import type { Folder } from '../tasks/list.js';
import { byId, element, failureView, formatBytes, formatCount } from './dom.js';
import { filesDropped, filesPicked, filesToOffer } from './dropped.js';
import { ENDINGS, Runner } from './runner.js';
import { type Table, tableView } from './table.js';

type Program = NonNullable<FileSummary['program']>;

const choice = byId<HTMLSelectElement>('file-choice');
const [title, status, failure, listing] = ['file-name', 'file-status', 'file-failure', 'listing'].map((id) => byId(id));

const numel = (shape: readonly number[]): number => shape.reduce((count, size) => count * size, 1);
const formatShape = (shape: readonly unknown[]): string => `[${shape.join(', ')}]`;

function figuresView({ format, tensors, nbytes, program }: FileSummary): HTMLElement {
  const figures = [
    ['Format', format],
    ['Tensors', formatCount(tensors.length)],
    ['Elements', formatCount(tensors.reduce((total, { shape }) => total + numel(shape), 0))],
    ['In memory', formatBytes(nbytes)],
  ];
  if (program) figures.push(['Unsupported ops', formatCount(program.unsupported.length)]);
  const views = figures.map(([name, value]) => element('div', '', element('dt', '', name), element('dd', '', value)));
  return element('dl', 'figures', ...views);
}

function programTables({ inputs, outputs, ranges, unsupported }: Program): Table[] {
  const columns = ['Name', 'Dtype', 'Shape or value'];
  const row = ({ name, dtype, shape, value }: Program['inputs'][number]): string[] => [
    name,
    dtype,
    shape ? formatShape(shape) : dtype === 'constant' ? String(value) : '',
  ];
  return [
    { title: 'Unsupported ops', columns: ['Name'], rows: unsupported.map((name) => [name]) },
    { title: 'Inputs', columns, rows: inputs.map(row) },
    { title: 'Outputs', columns, rows: outputs.map(row) },
    {
      title: 'Dynamic sizes',
      columns: ['Name', 'At least', 'At most'],
      rows: Object.entries(ranges).map(([name, { min, max }]) => [name, String(min ?? '-∞'), String(max ?? '∞')]),
    },
  ];
}

function tablesOf({ tensors, metadata = {}, program }: FileSummary): Table[] {
  const rows = tensors.map(({ name, dtype, shape }) => [
    name || '(no name)',
    dtype,
    formatShape(shape),
    formatCount(numel(shape)),
  ]);
  return [
    ...(program ? programTables(program) : []),
    { title: 'Tensors', columns: ['Name', 'Dtype', 'Shape', 'Elements'], rows },
    { title: 'Metadata', columns: ['Name', 'Value'], rows: Object.entries(metadata) },
  ].filter((table) => table.rows.length > 0);
}

function end(outcome: Outcome): void {
  status.textContent = ENDINGS[outcome.kind];
  if (outcome.kind === 'failed') failure.append(failureView(outcome.failure));
  byId('files').scrollIntoView();
}

const runner = new Runner('list', {
  onUpdate: (summary) => listing.append(figuresView(summary), ...tablesOf(summary).map(tableView)),
  onEnd: end,
});

function begin(name: string): void {
  runner.stop();
  title.textContent = name;
  title.hidden = false;
  status.textContent = 'Reading…';
  for (const old of [failure, listing]) old.replaceChildren();
}

let folder: Folder = new Map();

function show(path: string): void {
  begin(path);
  runner.start({ folder, path });
}

async function open(name: string, found: Folder | Promise<Folder>): Promise<void> {
  begin(name);
  choice.hidden = true;
  try {
    folder = await found;
    const paths = filesToOffer(folder);
    choice.replaceChildren(...paths.map((path) => new Option(path, path)));
    choice.hidden = paths.length === 1;
    show(paths[0]);
  } catch (error) {
    end({ kind: 'failed', failure: describeFailure(error) });
  }
}

/** Dragged text is left to the browser. */
function onFileDrag(type: 'dragover' | 'dragleave' | 'drop', then?: (data: DataTransfer) => void): void {
  addEventListener(type, (event) => {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    document.body.classList.toggle('dragging', type === 'dragover');
    then?.(event.dataTransfer);
  });
}

onFileDrag('dragover');
onFileDrag('dragleave');
onFileDrag('drop', (data) => open(data.files[0]?.name ?? '', filesDropped(data)));
for (const [button, input] of Object.entries({ choose: 'picker', 'choose-folder': 'folder-picker' })) {
  const picker = byId<HTMLInputElement>(input);
  byId(button).addEventListener('click', () => picker.click());
  picker.addEventListener('change', () => {
    void open('', filesPicked(picker));
    // So that choosing the same file again counts as a change.
    picker.value = '';
  });
}
choice.addEventListener('change', () => show(choice.value));
byId('sample').addEventListener('click', () => {
  const url = new URL('../../gpt/shakespeare/model.safetensors', import.meta.url).href;
  void open('', new Map([['model.safetensors', url]]));
});
