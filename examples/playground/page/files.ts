import type { FileSummary } from 'tfjs-aten';
import { byId, element, failureView, formatBytes, formatCount } from './dom.js';
import { ENDINGS, Runner } from './runner.js';
import { type Table, tableView } from './table.js';

type Program = NonNullable<FileSummary['program']>;

const picker = byId<HTMLInputElement>('picker');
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

const runner = new Runner('list', {
  onUpdate: (summary) => listing.append(figuresView(summary), ...tablesOf(summary).map(tableView)),
  onEnd(outcome) {
    status.textContent = ENDINGS[outcome.kind];
    if (outcome.kind === 'failed') failure.append(failureView(outcome.failure));
    byId('files').scrollIntoView();
  },
});

function open(name: string, file: File | string): void {
  runner.start(file);
  title.textContent = name;
  title.hidden = false;
  status.textContent = 'Reading…';
  for (const old of [failure, listing]) old.replaceChildren();
}

function openFirst(files: FileList | null): void {
  if (!files?.length) return;
  open(files.length > 1 ? `${files[0].name} (the first of ${files.length} files)` : files[0].name, files[0]);
}

/** Dragged text is left to the browser. */
function onFileDrag(type: 'dragover' | 'dragleave' | 'drop', then?: (files: FileList) => void): void {
  addEventListener(type, (event) => {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    document.body.classList.toggle('dragging', type === 'dragover');
    then?.(event.dataTransfer.files);
  });
}

onFileDrag('dragover');
onFileDrag('dragleave');
onFileDrag('drop', openFirst);
byId('choose').addEventListener('click', () => picker.click());
picker.addEventListener('change', () => {
  openFirst(picker.files);
  // So that choosing the same file again counts as a change.
  picker.value = '';
});
byId('sample').addEventListener('click', () => {
  open('model.safetensors', new URL('../../gpt/shakespeare/model.safetensors', import.meta.url).href);
});
