import XMLBuilder from 'fast-xml-builder';
import { XMLParser } from 'fast-xml-parser';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import type { Call } from '../http.js';

export const xml = (c: Call, document: object, status: ContentfulStatusCode = 200): Response =>
  c.body(`<?xml version="1.0" encoding="UTF-8"?>${new XMLBuilder().build(document)}`, status, {
    'Content-Type': 'application/xml',
  });

export const xmlBody = async (c: Call): Promise<unknown> =>
  new XMLParser({ parseTagValue: false, ignoreDeclaration: true, isArray: (name) => name === 'Object' }).parse(
    await c.req.text(),
  );
