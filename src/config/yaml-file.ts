import {
  type Document,
  type ErrorCode,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  type Pair,
  parseAllDocuments,
  visit,
} from 'yaml';
import { ExitCode, InstallerError } from '../errors.js';
import { type Path, Problems } from './problems.js';

const mostBytes = 1024 * 1024;
const mostAliases = 100;
/** A hundred times what a config has. The parser takes seconds over the million that fit in the size limit. */
const mostTokens = 50_000;

// The parser's own messages quote the source, which holds secrets.
const indentation = 'the indentation is wrong. Line up the keys of a section, and quote a value that contains ": "';
const syntaxMessages: Partial<Record<ErrorCode, string>> = {
  BAD_INDENT: indentation,
  BLOCK_AS_IMPLICIT_KEY: indentation,
  MULTILINE_IMPLICIT_KEY: 'a key runs over several lines. Write "key: value", and start text of several lines with "|"',
  TAB_AS_INDENT: 'a tab is used to indent. Use spaces',
  MISSING_CHAR: 'a quote, bracket, comma, colon or dash is missing. Add it on this line or an earlier one',
  BAD_DQ_ESCAPE: 'a backslash in double quotes starts no valid escape. Use single quotes',
  BAD_SCALAR_START: 'a value starts with a reserved character. Put it in quotes',
  TAG_RESOLVE_FAILED: 'a value starts with "!", which marks a YAML tag. Put it in quotes',
  RESOURCE_EXHAUSTION: 'the nesting is too deep. Flatten it',
};

function syntaxMessage(code: ErrorCode, line: string): string {
  if (line.includes('\u00a0'))
    return 'the line has a no-break space, as text copied from a web page can. Use plain spaces';
  return syntaxMessages[code] ?? 'this is not valid YAML. Check the quotes and the indentation';
}

export function refuseOversized(bytes: number, file: string): void {
  if (bytes > mostBytes) {
    throw new InstallerError(
      ExitCode.config,
      `${file} is larger than the limit of 1 MiB. Check that it is the right file`,
    );
  }
}

export function decodeText(bytes: Uint8Array, file: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new InstallerError(ExitCode.config, `${file} is not UTF-8 text. Save it as UTF-8`);
  }
}

function refuseTooManyTokens(source: string, file: string): void {
  let count = 0;
  for (const _ of new Lexer().lex(source)) {
    if (++count <= mostTokens) continue;
    throw new InstallerError(
      ExitCode.config,
      `${file} has more than the limit of ${mostTokens} YAML tokens. Check that it is the right file`,
    );
  }
}

/** Reads YAML or JSON into plain data, which is null for an empty file. Throws if no data can be had. */
export function parseYamlFile(bytes: Uint8Array, file: string): { data: unknown; problems: Problems } {
  refuseOversized(bytes.length, file);
  // YAML counts a lone CR as a line break, but the parser does not.
  const source = decodeText(bytes, file).replace(/\r\n?/g, '\n');
  refuseTooManyTokens(source, file);
  const lineCounter = new LineCounter();
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line;
  const lineOf = (node: unknown): number => (isNode(node) && node.range ? lineAt(node.range[0]) : 1);
  const all = parseAllDocuments(source, {
    lineCounter,
    merge: true,
    uniqueKeys: false,
    prettyErrors: false,
    logLevel: 'error',
  });
  const [document, second] = all.filter(({ contents }) => !(isScalar(contents) && contents.value === null));
  const problems = new Problems(file, (path) => lineOf(document && nodeAt(document, path)));

  const faults = all.flatMap(({ errors, warnings }) => [
    ...errors,
    ...warnings.filter(({ code }) => code === 'TAG_RESOLVE_FAILED'),
  ]);
  const lines = source.split('\n');
  for (const [line, code] of new Map(faults.toReversed().map(({ pos, code }) => [lineAt(pos[0]), code]))) {
    problems.add([], syntaxMessage(code, lines[line - 1] ?? ''), line);
  }
  if (second) problems.add([], 'a second YAML document starts here. Keep one', lineOf(second.contents));
  if (document && !problems.found) checkAliases(document, problems, lineOf);
  if (problems.found) throw problems.toError();
  if (!document) return { data: null, problems };

  const data = expand(document, problems);
  checkRepeatedKeys(document.contents, [], problems, lineOf);
  return { data, problems };
}

function checkAliases(document: Document, problems: Problems, lineOf: (node: unknown) => number): void {
  let count = 0;
  visit(document, {
    Alias(_key, alias, ancestors) {
      if (++count > mostAliases) {
        problems.add([], `there are more than ${mostAliases} aliases. Write the values out`, lineOf(alias));
        return visit.BREAK;
      }
      const target = alias.resolve(document);
      if (!target || ancestors.includes(target)) {
        problems.add(
          [],
          'an alias has no finished anchor before it. Define one, or quote a value that starts with "*"',
          lineOf(alias),
        );
      }
      return undefined;
    },
  });
}

function expand(document: Document, problems: Problems): unknown {
  let message = 'its aliases expand to too much data. Write the values out';
  try {
    const data: unknown = document.toJS({ maxAliasCount: mostAliases });
    if (JSON.stringify(data).length <= 4 * mostBytes) return data;
  } catch (error) {
    if (!(error instanceof ReferenceError)) message = 'a merge key "<<" is not given a section. Point it at one';
  }
  problems.add([], message);
  throw problems.toError();
}

function checkRepeatedKeys(node: unknown, path: Path, problems: Problems, lineOf: (node: unknown) => number): void {
  if (isSeq(node)) {
    for (const [index, item] of node.items.entries()) checkRepeatedKeys(item, [...path, index], problems, lineOf);
  }
  if (!isMap(node)) return;
  const seen = new Map<string, number>();
  for (const pair of node.items) {
    const key = keyOf(pair);
    const first = seen.get(key);
    if (first && key !== '<<')
      problems.add([...path, key], `is already set on line ${first}. Keep one`, lineOf(pair.key));
    else seen.set(key, lineOf(pair.key));
    checkRepeatedKeys(pair.value, [...path, key], problems, lineOf);
  }
}

const keyOf = ({ key }: Pair): string => (isScalar(key) ? (key.source ?? '') : String(key));

/** The key or list item at `path`, or the nearest one around it. */
function nodeAt(document: Document, path: Path): unknown {
  const resolved = (node: unknown): unknown => (isAlias(node) ? node.resolve(document) : node);
  const pairsOf = (node: unknown): Pair[] => {
    const target = resolved(node);
    if (isSeq(target)) return target.items.flatMap(pairsOf);
    if (!isMap(target)) return [];
    const merged = target.items.filter((pair) => keyOf(pair) === '<<').flatMap((pair) => pairsOf(pair.value));
    return [...target.items, ...merged];
  };
  let found: unknown;
  let value: unknown = document.contents;
  for (const part of path) {
    if (typeof part === 'number') {
      const list = resolved(value);
      value = isSeq(list) ? list.items[part] : undefined;
      found = value ?? found;
    } else {
      const pairs = pairsOf(value);
      const pair =
        pairs.find((p) => keyOf(p) === part) ?? pairs.find((p) => keyOf(p).toLowerCase() === part.toLowerCase());
      value = pair?.value;
      found = pair?.key ?? found;
    }
  }
  return found;
}
