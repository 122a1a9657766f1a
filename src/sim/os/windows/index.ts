/** Windows 10 or later on NTFS, as libuv shows it to Node. */
import { DATA_DIR, EXEC_PATH, HOME_DIR, TEMP_DIR, USER } from "../../../types/machine";
import type { OperatingSystem } from "../operating-system";
import { execute, foldName } from "./calls";
import { ERROR_CODES, ERROR_NUMBERS } from "./errors";
import { paths, receive } from "./paths";

const HOME = paths.outward(HOME_DIR);

export const windows = {
  name: "windows",
  title: "Windows",
  platform: "win32",
  facts: {
    type: "Windows_NT",
    release: "10.0.22631",
    version: "Windows 11 Pro",
    EOL: "\r\n",
    devNull: "\\\\.\\nul",
    navigator: "Win32",
  },
  paths,
  dir: paths.outward(DATA_DIR),
  execPath: paths.outward(EXEC_PATH),
  environment: {
    variables: {
      APPDATA: `${HOME}\\AppData\\Roaming`,
      ComSpec: "C:\\Windows\\system32\\cmd.exe",
      HOMEDRIVE: "C:",
      HOMEPATH: HOME.slice("C:".length),
      LOCALAPPDATA: `${HOME}\\AppData\\Local`,
      OS: "Windows_NT",
      Path: `C:\\Windows\\system32;${paths.module.dirname(paths.outward(EXEC_PATH))}`,
      PATHEXT: ".COM;.EXE;.BAT;.CMD",
      SystemDrive: "C:",
      SystemRoot: "C:\\Windows",
      TEMP: paths.outward(TEMP_DIR),
      TMP: paths.outward(TEMP_DIR),
      USERNAME: USER.name,
      USERPROFILE: HOME,
    },
    ignoresCase: true,
    home: "USERPROFILE",
    temp: ["TEMP", "TMP"],
  },
  homeFolders: ["AppData", "AppData/Local", "AppData/Roaming"],
  hasProc: false,
  isPosix: false,
  // NTFS logs its metadata in order, but not the data. A flush of a file forces the log, so it stands in for that of a folder.
  profile: {
    name: "ntfs",
    crash: {
      namesInOrder: true,
      attributesInOrder: true,
      fileSyncKeepsName: true,
      dataBeforeReplace: false,
      dataBeforeSize: false,
      syncWriteKeepsPages: true,
    },
  },
  foldName,
  // UV_FS_O_EXLOCK.
  lockFlags: 0x10000000,
  // NTFS extends a file before it writes to it.
  writesWhole: true,
  errorNumbers: ERROR_NUMBERS,
  errorCodes: ERROR_CODES,
  signals: Object.freeze({
    SIGHUP: 1,
    SIGINT: 2,
    SIGQUIT: 3,
    SIGILL: 4,
    SIGFPE: 8,
    SIGKILL: 9,
    SIGSEGV: 11,
    SIGTERM: 15,
    SIGBREAK: 21,
    SIGABRT: 22,
    SIGWINCH: 28,
  }),
  stopSignal: "SIGINT",
  // `uv_spawn` puts each such child into a job that is closed with the parent.
  endsChildren: true,
  hasScanners: true,
  receive,
  execute,
} as const satisfies OperatingSystem;
