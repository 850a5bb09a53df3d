import { Refusal } from '../refusal.js';

/** What to ask a server for. */
export interface Address {
  readonly url: string;
  /** A user's `Request`, whose headers and settings apply. */
  readonly request?: Request;
}

/** An address without what may be secret or long: a password, a query, or the contents of a data URL. */
export const publicName = (url: string): string =>
  url.replace(/^(\s*\w+:\/\/)[^/]*@/, '$1').replace(/^(data:[^,]*|[^?#]*).*/is, '$1');

export function parseUrl(url: string): URL {
  const base = globalThis.document?.baseURI ?? globalThis.location?.href;
  if (!URL.canParse(url, base)) throw new Refusal('it is not a valid address.');
  return new URL(url, base);
}

/** A file in the folder that was asked for, wherever a redirect may have led. So its origin is the same too. */
export function addressBeside({ url, request }: Address, name: string): Address {
  const index = parseUrl(url);
  if (!index.pathname.startsWith('/')) throw new Refusal('its address has no folder in which to find its shards.');
  const shard = new URL(name.split('/').map(encodeURIComponent).join('/'), index);
  shard.search = index.search;
  if (request === undefined) return { url: shard.href };
  const { headers, credentials, mode, cache, redirect, referrerPolicy, signal } = request;
  const settings = { headers, credentials, mode, cache, redirect, referrerPolicy, signal };
  return { url: shard.href, request: new Request(shard, settings) };
}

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
