'use client';

import { Check, Copy } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { Button, type ButtonProps } from './button';
import { toast } from './toast';

/** A plain-HTTP origin has no `navigator.clipboard`. */
export async function copyText(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    const fill = (event: ClipboardEvent): void => {
      event.preventDefault();
      event.clipboardData?.setData('text/plain', text);
    };
    document.addEventListener('copy', fill);
    const copied = document.execCommand('copy');
    document.removeEventListener('copy', fill);
    if (!copied) toast('The browser refused to copy. Select the text instead.', 'bad');
    return copied;
  }
}

type CopyProps = Pick<ButtonProps, 'variant' | 'size' | 'className' | 'children'> & {
  text: string | (() => string);
  /** The name of a button that has no children. */
  label?: string;
};

export function CopyButton({ text, label = 'Copy', children, ...style }: CopyProps): ReactNode {
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    if (!copied) return;
    const timer = setTimeout(() => setCopied(false), 1500);
    return () => clearTimeout(timer);
  }, [copied]);
  return (
    <Button
      {...(children ? {} : { variant: 'ghost', size: 'sm', 'aria-label': copied ? 'Copied' : label })}
      {...style}
      icon={copied ? Check : Copy}
      onClick={async () => setCopied(await copyText(typeof text === 'string' ? text : text()))}
    >
      {children}
    </Button>
  );
}

/** A shell command, wrapped rather than scrolled, so that all of it is read before it is run. */
export function Command({ children }: { children: string }): ReactNode {
  return (
    <div className="flex items-start gap-2 rounded-md bg-sunken py-0.5 pr-0.5 pl-3">
      <code className="min-w-0 flex-1 whitespace-pre-wrap py-1 font-mono text-xs/5 wrap-anywhere">{children}</code>
      <CopyButton text={children} label="Copy command" />
    </div>
  );
}
