/** Drops photos on a page that runs a translated, pretrained ResNet-18, and compares with PyTorch. See docs/pretrained.md. */
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import type { Page } from 'playwright-core';
import { bundle, dropPaths, launch, serve, visit } from '../../test/browser/chromium.js';
import { write } from '../entries.js';

interface Answers {
  /** The folder that holds timm. */
  sources: string;
  weights: string;
  labels: string[];
  /** For each photo. */
  logits: number[][];
}

const TOLERANCE = 0.1;
const FOLDER = '.pretrained/photo';

function askPyTorch(photos: string[]): Answers {
  const path = `${FOLDER}/answers.json`;
  execFileSync(process.env.TORCH_PYTHON ?? 'python3', ['-B', 'scripts/record/photos.py', path, ...photos], {
    stdio: 'inherit',
  });
  return JSON.parse(readFileSync(path, 'utf8'));
}

async function siteFiles({ sources, weights, labels }: Answers): Promise<Record<string, string | Uint8Array>> {
  const options = ['--only', 'resnet18', '--path', sources, '-o', FOLDER, '--force'];
  execFileSync(process.execPath, ['dist/cli.js', 'port', `${sources}/timm/models/resnet.py`, ...options], {
    stdio: 'pipe',
  });
  write(
    `${FOLDER}/main.ts`,
    `import { labelDroppedPhotos } from '../../scripts/photo/page.js';
     import { resnet18 } from './timm/models/resnet.js';
     await labelDroppedPhotos(resnet18());`,
  );
  return {
    'index.html': '<!doctype html><script type="module" src="main.js"></script>',
    'main.js': await bundle(`${FOLDER}/main.ts`),
    'labels.json': JSON.stringify(labels),
    'model.safetensors': readFileSync(weights),
  };
}

/** Drops the photos in turn, and says for each whether the page agrees with PyTorch. */
async function compare(page: Page, photos: string[], { labels, logits }: Answers): Promise<boolean[]> {
  await page.getByText('Drop a photo').waitFor();
  const verdicts: boolean[] = [];
  for (const [i, photo] of photos.entries()) {
    await dropPaths(page, photo);
    const answer = page.locator('output').nth(i);
    const [label, wanted] = [await answer.textContent(), labels[logits[i].indexOf(Math.max(...logits[i]))]];
    const got: number[] = JSON.parse((await answer.getAttribute('data-logits')) as string);
    const error = Math.max(...logits[i].map((logit, k) => Math.abs(logit - got[k])));
    verdicts.push(label === wanted && error <= TOLERANCE);
    console.log(
      `${verdicts[i] ? 'ok    ' : 'FAILED'} ${basename(photo)}: "${label}", PyTorch "${wanted}", error ${error.toExponential(1)}`,
    );
  }
  return verdicts;
}

const photos = process.argv.slice(2).map((photo) => resolve(photo));
if (photos.length === 0) {
  console.error('Usage: npm run test:photo -- PHOTO...');
  process.exit(2);
}
mkdirSync(FOLDER, { recursive: true });
const answers = askPyTorch(photos);
const [site, browser] = [await serve(await siteFiles(answers)), await launch()];
const { page, complaints } = await visit(browser, site.url);
try {
  page.setDefaultTimeout(120_000);
  const verdicts = await compare(page, photos, answers);
  process.exitCode = verdicts.every(Boolean) && complaints.length === 0 ? 0 : 1;
} finally {
  for (const complaint of complaints) console.error(complaint);
  site.close();
  await browser.close();
}
