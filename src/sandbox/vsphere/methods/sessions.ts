import { now } from '../../account/identity.js';
import type { Reference } from '../model.js';
import { invalidArgument, raise } from '../soap/faults.js';
import { find, isGranted, type Methods } from '../soap/method.js';
import { rootFolderId } from '../tree.js';
import { mayLogIn } from '../users.js';

/** The ID of each type of which there is one object. */
export const singletons: Record<string, string> = {
  ServiceInstance: 'ServiceInstance',
  PropertyCollector: 'propertyCollector',
  ViewManager: 'ViewManager',
  SessionManager: 'SessionManager',
  AuthorizationManager: 'AuthorizationManager',
  SearchIndex: 'SearchIndex',
  PbmServiceInstance: 'ServiceInstance',
  PbmProfileProfileManager: 'ProfileManager',
  CnsVolumeManager: 'cns-volume-manager',
};
export const theOne = (type: string): Reference => ({ type, value: singletons[type] ?? type.replace(/^Pbm/, '') });

export const instanceUuid = '5a4db0c5-a4db-40c5-a4db-0c5a4db0c5a4';

const about = {
  name: 'VMware vCenter Server',
  fullName: 'VMware vCenter Server 8.0.2 build-22385739',
  vendor: 'VMware, Inc.',
  version: '8.0.2',
  build: '22385739',
  osType: 'linux-x64',
  productLineId: 'vpx',
  apiType: 'VirtualCenter',
  apiVersion: '8.0.2.0',
  instanceUuid,
};

export const sessionMethods: Methods = {
  RetrieveServiceContent: {
    on: 'ServiceInstance',
    open: true,
    reads: true,
    run: () => ({
      rootFolder: { type: 'Folder', value: rootFolderId },
      propertyCollector: theOne('PropertyCollector'),
      viewManager: theOne('ViewManager'),
      about,
      sessionManager: theOne('SessionManager'),
      authorizationManager: theOne('AuthorizationManager'),
      searchIndex: theOne('SearchIndex'),
    }),
  },
  Login: {
    on: 'SessionManager',
    open: true,
    reads: true,
    run({ tables, logIn }, { userName, password }: { userName: string; password: string }) {
      if (!mayLogIn(tables, userName, password)) {
        raise('InvalidLogin', 'Cannot complete login due to an incorrect user name or password.');
      }
      // Single sign-on knows user@domain as DOMAIN\user.
      const [user, domain] = userName.split('@');
      const session = logIn(domain ? `${domain.toUpperCase()}\\${user}` : userName);
      const times = { loginTime: now(), lastActiveTime: now() };
      return { ...session, ...times, fullName: user, locale: 'en', messageLocale: 'en', extensionSession: false };
    },
  },
  Logout: { on: 'SessionManager', reads: true, run: ({ logOut }) => logOut() },
  HasPrivilegeOnEntities: {
    on: 'AuthorizationManager',
    reads: true,
    run({ account, tables, session }, asked: { entity: Reference[]; sessionId: string; privId?: string[] }) {
      if (asked.sessionId !== session().key) invalidArgument('sessionId');
      for (const entity of asked.entity) find(tables, entity);
      const privAvailability = asked.privId?.map((privId) => ({ privId, isGranted: isGranted(account, privId) }));
      return asked.entity.map((entity) => ({ entity, privAvailability }));
    },
  },
};
