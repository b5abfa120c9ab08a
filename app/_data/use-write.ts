import { type UseMutationOptions, type UseMutationResult, useMutation } from '@tanstack/react-query';
import { useRef } from 'react';

/** Covers the second click of a double click whose first has been answered already. */
const DOUBLE_CLICK_MS = 400;

/** A request that changes something, sent once. `isPending` disables a button only at the next render, which is too late. */
export function useWrite<Result, Input = void>(
  options: UseMutationOptions<Result, Error, Input>,
): UseMutationResult<Result, Error, Input> {
  const mutation = useMutation(options);
  const busyUntil = useRef(0);
  const mutate = (input: Input): void => {
    const now = performance.now();
    if (now < busyUntil.current) return;
    busyUntil.current = Number.POSITIVE_INFINITY;
    mutation.mutateAsync(input).then(
      () => {
        busyUntil.current = now + DOUBLE_CLICK_MS;
      },
      // `mutation.error` shows it.
      () => {
        busyUntil.current = 0;
      },
    );
  };
  return { ...mutation, mutate } as UseMutationResult<Result, Error, Input>;
}
