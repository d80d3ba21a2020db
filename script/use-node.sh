# Sourced by the other scripts, with $root set.

# Succeeds if a Node that runs TypeScript as it stands is on PATH, or can be put there from .toolchain/.
use_node() {
  is_new_enough node && return
  is_new_enough "$root/.toolchain/node/bin/node" && export PATH="$root/.toolchain/node/bin:$PATH"
}

is_new_enough() {
  case $("$1" --version 2>/dev/null) in
    v22.1[89].* | v22.[2-9][0-9].* | v2[4-9].* | v[3-9][0-9].*) return 0 ;;
    *) return 1 ;;
  esac
}
