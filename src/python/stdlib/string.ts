/** Python's `string`. */
export const ascii_lowercase = 'abcdefghijklmnopqrstuvwxyz';
export const ascii_uppercase: string = ascii_lowercase.toUpperCase();
export const ascii_letters: string = ascii_lowercase + ascii_uppercase;
export const digits = '0123456789';
export const hexdigits = `${digits}abcdefABCDEF`;
export const punctuation = '!"#$%&\'()*+,-./:;<=>?@[\\]^_`{|}~';
export const whitespace = ' \t\n\r\v\f';
export const printable: string = digits + ascii_letters + punctuation + whitespace;
