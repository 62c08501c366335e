import lucene, { type AST, type Node } from 'lucene';
import { messageOf } from '../../../errors.js';
import { refuse } from '../http.js';

export type Fields = Record<string, string | string[] | undefined>;
type Test = (fields: Fields) => boolean;

const unnamed = '<implicit>';
const invalid = (problem: string) => refuse(400, 'invalid_query', problem);
const wildcards: Record<string, string> = { '*': '.*', '?': '.' };

function termTest(node: Node, field: string, known: readonly string[]): Test {
  if (!('term' in node) || node.regex) return invalid('The sandbox does not implement ranges and regular expressions');
  if (field !== unnamed && !known.includes(field)) invalid(`The sandbox cannot search by ${field}`);
  const source = node.term.replace(
    /\\(.)|./gs,
    (char, escaped?: string) => (!node.quoted && wildcards[char]) || RegExp.escape(escaped ?? char),
  );
  const pattern = new RegExp(`^${source}$`, 'is');
  const names = field === unnamed ? known : [field];
  const negated = node.prefix === '-' || node.prefix === '!';
  return (fields) => negated !== names.some((name) => [fields[name] ?? []].flat().some((value) => pattern.test(value)));
}

/** The parser gives a flat chain; here AND binds tighter than OR. */
function testOf(node: AST | Node, outerField: string, known: readonly string[]): Test {
  const field = node.field && node.field !== unnamed ? node.field : outerField;
  if (!('left' in node)) return termTest(node, field, known);
  const alternatives: Test[][] = [];
  let operator = 'start' in node && node.start ? `OR ${node.start}` : 'OR';
  for (let link: AST | Node | undefined = node; link;) {
    const chain: AST | undefined = 'left' in link && (link === node || !link.parenthesized) ? link : undefined;
    const test = testOf(chain ? chain.left : link, field, known);
    if (/^(OR|\|\||<implicit>)/.test(operator)) alternatives.push([]);
    alternatives.at(-1)?.push(operator.endsWith('NOT') ? (fields) => !test(fields) : test);
    if (!chain || !('right' in chain)) break;
    operator = chain.operator;
    link = chain.right;
  }
  return (fields) => alternatives.some((tests) => tests.every((test) => test(fields)));
}

function parse(query: string): AST {
  try {
    return lucene.parse(query);
  } catch (error) {
    return invalid(`The query cannot be parsed: ${messageOf(error)}`);
  }
}

export const compileQuery = (query: string, knownFields: readonly string[]): Test =>
  testOf(parse(query), unnamed, knownFields);
