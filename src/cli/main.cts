#!/usr/bin/env node
// npm only warns about `engines`, and an older Node could fail half-way through an install.
const oldestNode = 26;
if (Number.parseInt(process.versions.node, 10) < oldestNode) {
  console.error(`The installer needs Node ${oldestNode} or later, and this is Node ${process.versions.node}.`);
  process.exit(1);
}

// Scripts poll `status`, so the build gives it a bundle of its own: one CommonJS file, which loads in half the time.
if (process.argv[2] === 'status') require('./status.cjs');
else void import('./start.js');
