#!/usr/bin/env node
import { setFlagsFromString } from 'node:v8';

// On a large machine V8 lets the heap grow to four times what is in use before it collects.
setFlagsFromString('--heap-growing-percent=50');

await import(new URL('../dist/main.js', import.meta.url).href);
