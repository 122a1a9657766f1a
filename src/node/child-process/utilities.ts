/** The programs that every machine has. To say that one of them is not installed would be a lie. */

/** POSIX's own, but for its optional tools for development. Without the last three, code would quietly be less safe. */
const ON_EVERY_MACHINE = new Set(
  `[ awk basename bash cat chgrp chmod chown cksum cmp comm cp csplit cut dash date dd df diff dirname du echo env expand expr
  false find fold getconf grep head iconv id join kill link ln locale logger logname ls mkdir mkfifo mv nice nl nohup od paste
  pathchk pr printf ps pwd readlink realpath renice rm rmdir sed sh sleep sort split stty tail tee test timeout touch tput tr
  true tsort tty uname unexpand uniq unlink wc who xargs which hostname nproc whoami flock mktemp sync`.split(/\s+/),
);

export const UTILITIES: readonly string[] = [...ON_EVERY_MACHINE];

export const isUtility = (name: string): boolean => ON_EVERY_MACHINE.has(name);
