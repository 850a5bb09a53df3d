import { Refusal } from '../refusal.js';
import { type Address, parseUrl } from './address.js';

const REDIRECTS = [301, 302, 303, 307, 308];
const MAX_REDIRECTS = 20;

const percentDecoded = (text: string): string =>
  text.replace(/%([\da-f]{2})/gi, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));

/** Asks for a file from its byte `start` on. */
export async function ask({ url: given, request }: Address, start: number, signal: AbortSignal): Promise<Response> {
  let url = parseUrl(given);
  let headers = new Headers(request?.headers);
  // fetch refuses an address with a password, and prints it.
  if (url.username || url.password) {
    headers.set('authorization', `Basic ${btoa(percentDecoded(`${url.username}:${url.password}`))}`);
    url.username = url.password = '';
  }
  // fetch passes headers on to any origin. In a page that origin must ask for them, and redirects cannot be read.
  const followsHere = request?.method === 'GET' && request.redirect === 'follow' && globalThis.location === undefined;
  for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
    if (start > 0) headers.set('range', `bytes=${start}-`);
    const settings: RequestInit = { headers, signal, ...(followsHere && { redirect: 'manual' }) };
    const response = await fetch(request && hops === 0 ? request : url, settings);
    const location = response.headers.get('location');
    if (!followsHere || location === null || !REDIRECTS.includes(response.status)) return response;
    await response.body?.cancel();
    const next = new URL(location, url);
    if (next.origin !== url.origin) headers = new Headers();
    url = next;
    if (!/^https?:$/.test(url.protocol) || url.username || url.password) break;
  }
  throw new Refusal("the server's redirects lead to no file.");
}
