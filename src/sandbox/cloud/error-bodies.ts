import { randomUUID } from 'node:crypto';
import { STATUS_CODES } from 'node:http';
import { xml } from './cos/xml.js';
import type { ApiError, Call } from './http.js';

export type ErrorBody = (c: Call, error: ApiError) => Response;

export const platformError: ErrorBody = (c, { status, code, message }) =>
  c.json({ trace: randomUUID(), errors: [{ code, message }] }, status);

export const iamError: ErrorBody = (c, { status, code, message }) =>
  c.req.path === '/identity/token'
    ? c.json({ errorCode: code, errorMessage: message, errorDetails: message }, status)
    : c.json({ trace: randomUUID(), status_code: status, errors: [{ code, message }] }, status);

export const controllerError: ErrorBody = (c, { status, code, message }) =>
  c.json({ message, status_code: status, error_code: code, transaction_id: randomUUID() }, status);

export const powerError: ErrorBody = (c, { status, message }) =>
  c.json({ description: message, error: STATUS_CODES[status]?.toLowerCase() }, status);

export const vpcError: ErrorBody = (c, { status, code, message }) =>
  c.json({ errors: [{ code, message, more_info: 'https://cloud.ibm.com/docs/vpc' }], trace: randomUUID() }, status);

export const cisError: ErrorBody = (c, { status, code, message }) =>
  c.json({ success: false, errors: [{ code: Number(code) || status, message }], messages: [], result: null }, status);

export const s3Error: ErrorBody = (c, { status, code, message }) =>
  xml(c, { Error: { Code: code, Message: message, Resource: c.req.path, RequestId: randomUUID() } }, status);
