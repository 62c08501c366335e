#!/usr/bin/env node
// Scripts poll `status`, so the build gives it a bundle of its own: one CommonJS file, which loads in half the time.
if (process.argv[2] === 'status') require('./status.cjs');
else void import('./start.js');
