'use client';

import clsx from 'clsx';
import { X } from 'lucide-react';
import { type ReactNode, useId, useLayoutEffect, useRef } from 'react';
import { IconButton } from './button';

interface ModalProps {
  onClose(): void;
  label?: string;
  labelledBy?: string;
  className: string;
  children: ReactNode;
}

/** The browser's own modal, open while mounted: it traps focus, closes on Escape and gives focus back. */
export function Modal({ onClose, label, labelledBy, className, children }: ModalProps): ReactNode {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>('[data-autofocus]')?.focus();
    return () => dialog?.close();
  }, []);
  return (
    <dialog
      ref={ref}
      aria-label={label}
      aria-labelledby={labelledBy}
      onCancel={(event) => {
        event.preventDefault();
        event.stopPropagation();
        onClose();
      }}
      onPointerDown={(event) => event.target === event.currentTarget && onClose()}
      className={clsx(
        'whitespace-normal border bg-surface text-left font-normal text-ink text-sm shadow-float backdrop:bg-[#0008]',
        className,
      )}
    >
      {children}
    </dialog>
  );
}

interface DialogProps {
  onClose(): void;
  title: ReactNode;
  description?: ReactNode;
  footer?: ReactNode;
  wide?: boolean;
  children?: ReactNode;
}

/** A sheet within the thumb's reach on a phone. The child with `data-autofocus` takes the focus. */
export function Dialog({ onClose, title, description, footer, wide, children }: DialogProps): ReactNode {
  const id = useId();
  return (
    <Modal
      onClose={onClose}
      labelledBy={id}
      className={clsx(
        'mx-auto mt-auto max-h-[88dvh] w-full max-w-none flex-col rounded-t-xl pb-[env(safe-area-inset-bottom)] open:flex',
        'sm:mt-[10dvh] sm:mb-auto sm:max-h-[80dvh] sm:rounded-xl',
        wide ? 'sm:max-w-[min(48rem,94vw)]' : 'sm:max-w-lg',
      )}
    >
      <div className="flex items-start gap-3 p-4">
        <div className="grid flex-1 grid-cols-1 gap-1">
          <h2 id={id} className="font-semibold text-base/7 tracking-tight wrap-anywhere">
            {title}
          </h2>
          {description && <div className="text-muted wrap-anywhere">{description}</div>}
        </div>
        <IconButton icon={X} label="Close" onClick={onClose} />
      </div>
      {children && <div className="grid min-h-0 grid-cols-1 gap-4 overflow-y-auto px-4 pt-1 pb-4">{children}</div>}
      {footer && <div className="flex flex-wrap justify-end gap-2 border-t px-4 py-3">{footer}</div>}
    </Modal>
  );
}
