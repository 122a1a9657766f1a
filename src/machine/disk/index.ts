export { Disk } from "./disk";
export { FileTable } from "./file-table";
export { HostFiles } from "./host-files";
