/** The errors of libuv on Windows. */

/** `uv_translate_sys_error` in src/win/error.c gives others in place of these. */
export const ERROR_CODES: Readonly<Record<string, string>> = {
  EACCES: "EPERM",
  ENOTDIR: "ENOENT",
  ENAMETOOLONG: "ENOENT",
  EDQUOT: "ENOSPC",
  ENFILE: "EMFILE",
};

/** From include/uv/errno.h. */
export const ERROR_NUMBERS: Readonly<Record<string, number>> = {
  EACCES: -4092,
  EAGAIN: -4088,
  EBADF: -4083,
  EBUSY: -4082,
  EEXIST: -4075,
  EFBIG: -4036,
  EINVAL: -4071,
  EIO: -4070,
  EISDIR: -4068,
  ELOOP: -4067,
  EMFILE: -4066,
  EMLINK: -4032,
  ENAMETOOLONG: -4064,
  ENOENT: -4058,
  ENOMEM: -4057,
  ENOSPC: -4055,
  ENOSYS: -4054,
  ENOTDIR: -4052,
  ENOTEMPTY: -4051,
  ENOTSUP: -4049,
  EPERM: -4048,
  EPIPE: -4047,
  EROFS: -4043,
  ESRCH: -4040,
  EXDEV: -4037,
};
