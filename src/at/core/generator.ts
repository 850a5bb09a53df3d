/** A source of random numbers. */
export class Generator {
  readonly device: string = 'cpu';
}
