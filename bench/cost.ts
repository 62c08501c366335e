import { Command } from 'commander';
import { costOfCommands } from './cost/commands.js';
import { costBesidePeers } from './cost/peers.js';
import { costOfStartUp } from './cost/start-up.js';
import { printMachine, select } from './support/report.js';

const parts = {
  'start-up': costOfStartUp,
  peers: costBesidePeers,
  small: () => costOfCommands('powervs', 'small'),
  large: () => costOfCommands('powervs', 'large'),
  'vsphere-small': () => costOfCommands('vsphere', 'small'),
  'vsphere-large': () => costOfCommands('vsphere', 'large'),
};

const { args } = new Command('npm run bench:cost --')
  .argument('[parts...]', `some of: ${Object.keys(parts).join(', ')}`)
  .parse();
const chosen = select(parts, args);
await printMachine();
for (const part of chosen) await part();
