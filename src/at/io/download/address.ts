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
