import { type ReactNode, useId } from 'react';
import { CopyButton } from '../_ui/copy';
import { Input } from '../_ui/form';

/** A value that is shown once, to be copied. */
export function CopyField({ label, value }: { label: string; value: string }): ReactNode {
  const id = useId();
  return (
    <div className="grid grid-cols-[minmax(0,1fr)_auto] gap-1.5">
      <label htmlFor={id} className="col-span-2 font-medium">
        {label}
      </label>
      <Input id={id} readOnly value={value} onFocus={(event) => event.target.select()} className="font-mono" />
      <CopyButton text={value} label={`Copy: ${label}`} variant="secondary" size="md" />
    </div>
  );
}
