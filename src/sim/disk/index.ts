export { Disk } from "./disk";
export { FileTable } from "./file-table";
export { HostFiles } from "./host-files";
export { DEFAULT_PROFILE, profileNamed } from "./profiles";
